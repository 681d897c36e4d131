"""A store and a carrier both report on one parcel."""

import pytest

from orders.carriers.following import follow_parcels
from orders.models import Shipment, Store
from orders.stores.registry import platform_of
from tests.support.easypost import BUYER, NUMBER, ago, scan
from tests.support.shop import ask
from tickets.models import Ticket


@pytest.fixture
def shopify(easypost):
    platform = platform_of(Store.objects.create(name="Main", platform="shopify"))
    platform.handle("orders/create", order(ago(days=12)))
    return platform


def order(updated_at, parcel_status=None):
    fulfilment = {"id": 7, "status": "success", "shipment_status": parcel_status}
    return {
        "id": 1,
        "name": "1001",
        "email": BUYER,
        "created_at": ago(days=15),
        "updated_at": updated_at,
        "fulfillment_status": "fulfilled",
        "fulfillments": [fulfilment | {"updated_at": updated_at, "tracking_numbers": [NUMBER]}],
    }


def report(shopify, status, at):
    event = {"order_id": 1, "fulfillment_id": 7, "status": status, "happened_at": at}
    shopify.handle("fulfillment_events/create", event)


def test_a_stores_late_copy_of_a_scan_does_not_undo_a_delivery(easypost, shopify):
    easypost.news = {"status": "delivered", "tracking_details": [scan(ago(days=1), "delivered")]}
    follow_parcels()
    report(shopify, "in_transit", ago(hours=1))
    assert Shipment.objects.get().status == "delivered"


def test_a_number_entered_late_does_not_hide_the_carriers_scans(easypost, shopify):
    report(shopify, "confirmed", ago(hours=1))
    easypost.news = {"status": "delivered", "tracking_details": [scan(ago(days=1), "delivered")]}
    follow_parcels()
    assert Shipment.objects.get().status == "delivered"


def test_a_stores_scans_count_where_the_carrier_gives_none(easypost, shopify):
    easypost.news = {"status": "unknown", "tracking_details": []}
    follow_parcels()
    report(shopify, "in_transit", ago(days=2))
    report(shopify, "in_transit", ago(days=1))
    assert Shipment.objects.get().events.count() == 2


def test_an_order_that_the_store_has_since_marked_delivered_has_not_stalled(shopify):
    report(shopify, "in_transit", ago(days=10))
    shopify.handle("orders/updated", order(ago(days=9), "delivered"))
    assert "is recorded as delivered" in ask("Where is order 1001?", BUYER)["reply"]
    assert not Ticket.objects.exists()
    report(shopify, "in_transit", ago(days=1))
    assert "is on its way" in ask("Where is order 1001?", BUYER)["reply"]
