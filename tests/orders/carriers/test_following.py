from datetime import timedelta

import pytest

from config.lib import jobs
from orders.carriers.following import follow_parcels
from orders.models import Customer, Outage, Shipment, Watch
from tests.support.easypost import NUMBER, ago, scan, ship


@pytest.mark.both_databases
def test_a_parcel_is_registered_once_however_many_orders_and_imports_hold_it(easypost):
    ship("1001")
    ship("1002", number="1z 999 aa1 0123456784")
    ship("1003")
    follow_parcels()
    Shipment.objects.filter(order__number="1001").delete()
    ship("1001")
    follow_parcels()
    assert easypost.orders == [{"tracking_code": NUMBER, "carrier": "UPS"}]
    parcel = Shipment.objects.get(order__number="1002")
    assert (parcel.status, parcel.tracker_id) == ("in_transit", f"trk_{NUMBER}")
    assert [event.location for event in parcel.events.all()] == ["Memphis, TN"]


def test_only_recent_parcels_that_may_still_move_are_paid_for(easypost):
    ship("1", "OLD", days_old=31)
    ship("2", "UNDATED", days_old=None)
    ship("3", "ARRIVED", parcel_status="delivered")
    ship("4", "CANCELLED", status="cancelled")
    ship("5", "HANDEDOVER", status="delivered")
    ship("6", "")
    ship("7", "PREORDER", days_old=200, events=[{"at": ago(days=2)}])
    ship("8", "WAITING", parcel_status="ready_for_pickup")
    follow_parcels()
    assert {each["tracking_code"] for each in easypost.orders} == {"PREORDER", "WAITING"}


def test_demo_parcels_are_never_paid_for(easypost):
    ship()
    Customer.objects.update(is_demo=True)
    follow_parcels()
    assert not easypost.calls


def test_a_large_import_is_held_to_the_daily_limit_newest_first(easypost, settings, clock):
    settings.DESKHAND_TRACKERS_A_DAY = 2
    for age in (3, 1, 2):
        ship(str(age), f"AGE{age}", days_old=age)
    follow_parcels()
    follow_parcels()
    assert {each["tracking_code"] for each in easypost.orders} == {"AGE1", "AGE2"}
    clock.shift(timedelta(hours=25))
    follow_parcels()
    assert len(easypost.orders) == 3


def test_a_refused_number_backs_off_and_is_given_up_until_it_is_corrected(easypost, clock):
    easypost.refused = {"TYPO"}
    ship(number="TYPO")
    follow_parcels()
    follow_parcels()
    assert len(easypost.orders) == 1
    for _ in range(7):
        clock.shift(timedelta(days=2))
        follow_parcels()
    assert [each.get("carrier") for each in easypost.orders] == ["UPS", None, "UPS", None, "UPS"]
    watch = Watch.objects.get()
    assert (watch.state, "No carrier knows this code" in watch.error) == ("Given up", True)
    assert not Outage.objects.exists()
    parcel = Shipment.objects.get()
    parcel.tracking_number = NUMBER
    parcel.save()
    follow_parcels()
    assert Shipment.objects.get().status == "in_transit"


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (401, "does not accept DESKHAND_EASYPOST_KEY"),
        (402, "needs payment"),
        (429, "limiting"),
        (503, "status 503"),
        ("html", "not JSON"),
        ("cut", "connection broke"),
    ],
)
def test_a_failing_service_stops_the_batch_and_is_reported(easypost, clock, fault, cause):
    ship("1", "A1")
    ship("2", "B2")
    easypost.fault = fault
    follow_parcels()
    assert (len(easypost.calls), cause in Outage.objects.get().cause) == (1, True)
    assert [watch.attempts for watch in Watch.objects.all()] == [0, 0]
    easypost.fault = None
    clock.shift(Watch.PAUSE)
    follow_parcels()
    assert Shipment.objects.filter(status="in_transit").count() == 2
    assert not Outage.objects.exists()


@pytest.mark.parametrize("status", [400, 404, 409])
def test_any_other_complaint_holds_up_only_its_own_parcel(easypost, status):
    ship("1", "A1")
    ship("2", "B2")
    easypost.fault = status
    follow_parcels()
    assert [watch.attempts for watch in Watch.objects.all()] == [1, 1]
    assert not Outage.objects.exists()


def test_a_missed_webhook_is_made_up_for_and_polling_ends_on_arrival(easypost, clock):
    ship()
    follow_parcels()
    clock.shift(Watch.POLL)
    easypost.news = {"status": "delivered", "tracking_details": [scan(ago(hours=1), "delivered")]}
    follow_parcels()
    assert Shipment.objects.get().status == "delivered"
    clock.shift(timedelta(days=91))
    follow_parcels()
    assert [call.method for call in easypost.calls] == ["POST", "GET"]
    jobs.delete_expired()
    assert not Watch.objects.exists()


def test_a_tracker_of_another_account_is_made_anew(easypost, clock):
    ship()
    follow_parcels()
    easypost.trackers.clear()
    clock.shift(Watch.POLL)
    follow_parcels()
    follow_parcels()
    assert [call.method for call in easypost.calls] == ["POST", "GET", "POST"]
    assert Watch.objects.get().error == ""


def test_an_idle_task_only_reads(easypost, settings, django_assert_num_queries):
    ship()
    follow_parcels()
    with django_assert_num_queries(4):
        follow_parcels()
    settings.DESKHAND_EASYPOST_KEY = ""
    with django_assert_num_queries(0):
        follow_parcels()
