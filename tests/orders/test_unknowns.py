"""What the records do not say is not told as fact, and staff decide what depends on it."""

from datetime import timedelta

import pytest

from orders.changes.kinds import get_kind
from orders.models import Order, OrderChange, ShopPolicy
from tests.support.shop import NOW, Chat, add_order, ask
from tickets import approvals

pytestmark = pytest.mark.usefixtures("shop")

LAMP = {"sku": "L", "name": "Lamp", "unit_price": "30"}
RUG = {"sku": "R", "name": "Rug", "unit_price": "50"}
LONG_AGO = NOW - timedelta(days=90)


def parcel(number, status, *skus, days_ago=2):
    scan = {"at": NOW - timedelta(days=days_ago), "status": status}
    items = [{"sku": sku} for sku in skus]
    return {"tracking_number": number, "status": status, "events": [scan], "items": items}


def confirmed(text):
    customer = Chat()
    customer.say(text)
    return customer.say("yes")["outcome"]


def test_an_unknown_status_is_told_as_unknown_and_staff_decide_a_cancellation(admin_user):
    add_order("900", total="10", items=[LAMP])
    assert "no record of whether it has shipped" in ask("Where is order 900?")["reply"]
    assert confirmed("Cancel order 900") == "awaiting_approval"
    assert Order.objects.get(key="900").status == "unknown"
    change = OrderChange.objects.get()
    assert "status is unknown" in approvals.details(change)
    approvals.decide(change, admin_user, approved=True)
    assert Order.objects.get(key="900").status == "cancelled"


@pytest.mark.parametrize(
    ("stored", "later", "status"),
    [
        ("processing", "unknown", "unknown"),
        ("shipped", "unknown", "shipped"),
        (None, "pending", "pending"),
    ],
)
def test_unknown_replaces_only_a_status_that_allows_changes(stored, later, status):
    add_order("900", status=stored)
    add_order("900", status=later)
    assert Order.objects.get(key="900").status == status


@pytest.mark.parametrize(
    "fields",
    [
        {"status": "delivered"},
        {"status": "shipped"},
        {"status": "shipped", "shipments": [{"tracking_number": "A1"}]},
        {"shipments": [parcel("A1", "delivered"), parcel("A2", "in_transit")]},
        {"shipments": [parcel("A1", "delivered")], "items": [LAMP | {"quantity": None}]},
        {"shipments": [parcel("A1", "delivered", "L, X"), parcel("A2", "in_transit", "R")]},
    ],
    ids=["no date", "only fulfilled", "no scans", "either parcel", "no quantity", "odd SKU"],
)
def test_staff_decide_a_return_that_the_records_cannot(fields):
    add_order("900", placed_at=LONG_AGO, total="80", **{"items": [LAMP, RUG]} | fields)
    assert confirmed("Return the lamp from order 900, it's too small") == "awaiting_approval"


def test_the_delivered_part_of_a_split_order_can_be_returned():
    parcels = [parcel("A1", "delivered", "L"), parcel("A2", "in_transit", "R")]
    add_order("900", placed_at=LONG_AGO, items=[LAMP, RUG], shipments=parcels)
    too_early = ask("Return the rug from order 900, it's too small")["reply"]
    assert "isn't recorded as delivered yet" in too_early
    confirmed("Return the lamp from order 900, it's too small")
    assert OrderChange.objects.values_list("status", "amount").get() == ("done", 30)


def test_a_parts_window_runs_from_its_own_parcel():
    parcels = [parcel("A1", "delivered", "L", days_ago=40), parcel("A2", "in_transit", "R")]
    add_order("900", items=[LAMP, RUG], shipments=parcels)
    assert "30 days closed" in ask("Return the lamp from order 900, it's too small")["reply"]


def test_an_unknown_quantity_is_not_told():
    add_order("900", status="processing", items=[LAMP | {"quantity": None}])
    assert "holds Lamp." in ask("What's in order 900?")["reply"]


@pytest.mark.parametrize(
    ("saved", "amount", "currency", "waits"),
    [
        (None, 450_000, "IDR", False),
        (None, 9_000_000, "VND", True),
        (None, 150, "KWD", True),
        (None, 201, "USD", True),
        (None, 200, "", False),
        (200, 450_000, "IDR", True),
        (0, 1, "USD", True),
    ],
)
def test_the_approval_limit_suits_the_currency_until_a_shop_saves_one(
    saved, amount, currency, waits
):
    change = OrderChange(order=Order(currency=currency), kind="cancellation", amount=amount)
    assert get_kind(change.kind).needs_approval(change, ShopPolicy(approve_above=saved)) is waits
