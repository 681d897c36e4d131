from datetime import timedelta

import pytest

from orders.delivery import judge_parcel
from orders.models import Shipment, ShopPolicy, TrackingEvent
from tests.support.shop import NOW


@pytest.mark.parametrize(
    ("status", "scanned_days_ago", "due_in_days", "trouble"),
    [
        ("in_transit", 6, 0, None),
        ("in_transit", 7, 5, "stalled"),
        ("in_transit", 1, -1, "late"),
        ("label_created", 9, None, "stalled"),
        ("out_for_delivery", 0, -1, None),
        ("out_for_delivery", 2, -2, "late"),
        ("ready_for_pickup", 9, -9, None),
        ("delivered", 40, -40, None),
    ],
)
def test_parcels_are_judged_against_the_policy(status, scanned_days_ago, due_in_days, trouble):
    due = None if due_in_days is None else NOW.date() + timedelta(due_in_days)
    scan = TrackingEvent(at=NOW - timedelta(scanned_days_ago), status=status)
    shipment = Shipment(status=status, estimated_delivery=due)
    assert judge_parcel(shipment, scan, ShopPolicy(), NOW).trouble == trouble


def test_a_parcel_with_no_status_takes_that_of_its_last_scan():
    scan = TrackingEvent(at=NOW - timedelta(30), status="delivered")
    assert judge_parcel(Shipment(), scan, ShopPolicy(), NOW).status == "delivered"
