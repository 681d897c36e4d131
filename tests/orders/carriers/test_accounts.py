from datetime import timedelta

from orders.carriers.following import follow_parcels
from orders.models import Outage, Shipment
from tests.support.easypost import ship


def test_a_missing_carrier_account_is_reported_and_its_parcels_wait_for_it(easypost, clock):
    ship("1001", "381000000001", carrier="FedEx")
    ship("1002")
    easypost.without_account.add("381000000001")
    for _ in range(7):  # more than a refused number gets
        follow_parcels()
        assert "Add your account with FedEx" in Outage.objects.get().cause
        clock.shift(timedelta(days=2))
    assert Shipment.objects.get(status="in_transit").carrier == "UPS"
    easypost.without_account.clear()
    follow_parcels()
    assert (Shipment.objects.filter(status="in_transit").count(), Outage.objects.count()) == (2, 0)
