from decimal import Decimal

import pytest

from orders.models import Order
from orders.payments import paid_by_item
from orders.records import OrderRecord
from orders.stores.shopify import payloads as shopify
from orders.stores.shopify.rest_shape import as_rest
from orders.stores.woocommerce import payloads as woocommerce
from tests.orders.stores.fake_shopify import FakeShopify
from tests.support.shop import NOW, add_order, ask

pytestmark = pytest.mark.usefixtures("shop")

SOCKS = {"name": "Socks", "quantity": 2, "unit_price": "15"}
SCARF = {"name": "Scarf", "unit_price": "70"}


def paid(**fields):
    add_order("900", currency="USD", **fields)
    return [amount and str(amount) for _, amount in paid_by_item(Order.objects.get(key="900"))]


@pytest.mark.parametrize(
    ("items", "discount", "expected"),
    [
        ([SOCKS, SCARF], "10", ["27.00", "63.00"]),
        ([SOCKS, SCARF], "-10", ["27.00", "63.00"]),
        ([SOCKS, SCARF], "0", ["30.00", "70.00"]),
        ([SOCKS, SCARF], "500", [0, 0]),
        ([SOCKS, SCARF], None, [None, None]),
        ([SOCKS | {"paid": "24"}, SCARF], "10", ["24.00", "66.00"]),
        ([SOCKS, {"name": "Gift"}], "10", [None, None]),
        ([SCARF] * 3, "10", ["66.67", "66.66", "66.67"]),
    ],
)
def test_items_share_the_discount_by_price(items, discount, expected):
    assert paid(items=items, discount_amount=discount) == expected


@pytest.mark.parametrize(
    ("fields", "value"),
    [
        ({"items": [SOCKS, SCARF], "discount_amount": "25", "total": "105"}, "52.50"),
        ({"items": [SOCKS, SCARF | {"paid": "41.30"}], "total": "71.30"}, "41.30"),
        ({"items": [SOCKS, SCARF], "shipping_cost": "20", "total": "100"}, "56.00"),
    ],
)
def test_a_return_is_worth_what_was_paid(fields, value):
    add_order("900", status="delivered", placed_at=NOW, currency="USD", **fields)
    assert f"Value: ${value}" in ask("Return the scarf from order 900, it's too small")["reply"]


def test_what_was_paid_is_exported_and_outlasts_a_record_that_omits_it():
    charges = {"discount_code": "WARM", "discount_amount": "7.00", "tax": "0.00"}
    add_order("900", currency="USD", items=[SCARF | {"paid": "63"}], **charges)
    add_order("900", shipping_cost="4")
    exported = OrderRecord.of(Order.objects.get(key="900")).model_dump(mode="json")
    assert exported.items() >= (charges | {"shipping_cost": "4.00"}).items()
    assert Decimal(exported["items"][0]["paid"]) == 63


def test_shopify_s_discounts_are_taken_off_each_line():
    def amount(value):
        return {"presentmentMoney": {"amount": value}}

    with FakeShopify() as store:
        store.add(1)
    node = store.orders[1] | {"discountCodes": ["WARM"], "totalDiscountsSet": amount("6.00")}
    line = node["lineItems"][0] | {"discountAllocations": [{"allocatedAmountSet": amount("6.00")}]}
    record = shopify.order(as_rest(node | {"lineItems": {"nodes": [line]}})).record
    assert (record.items[0].paid, record.discount_code, record.discount_amount) == (34, "WARM", 6)


def test_woocommerce_s_tax_is_part_of_what_was_paid():
    line = {"name": "Mug", "quantity": 2, "price": 9, "total": "18.00", "total_tax": "3.60"}
    order = {"id": 1, "status": "completed", "date_modified_gmt": "2026-12-01T10:00:00"}
    record = woocommerce.order_record(order | {"line_items": [line]}, {})
    assert record.items[0].paid == Decimal("21.60")
