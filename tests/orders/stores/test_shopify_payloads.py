"""What a Shopify webhook says of an order's payment, parcels and edits."""

from decimal import Decimal

import pytest

from orders.models import Order
from orders.stores.shopify import payloads
from tests.orders.stores.acting import shopify_only, sync
from tests.orders.stores.fake_shopify_money import transaction
from tests.orders.stores.test_webhooks import FULFILMENT, MONDAY, ORDER, SECRET, TUESDAY, deliver


def both(amount):
    return {"shop_money": {"amount": "999"}, "presentment_money": {"amount": amount}}


def item(number, sku, quantity):
    off = [{"amount_set": both(str(2 * quantity))}]
    priced = {"price_set": both("20.00"), "discount_allocations": off}
    return {"id": number, "sku": sku, "name": sku.title(), "quantity": quantity, **priced}


def refund(number=1, how="cancel", at=MONDAY, **fields):
    amounts = {"subtotal_set": both("18.00"), "total_tax_set": both("1.80")}
    line = {"line_item_id": number, "quantity": 1, "restock_type": how, **amounts}
    return {"created_at": at, "transactions": [], "refund_line_items": [line], **fields}


# Two mugs and a cup at 20.00, with 10% off, 5.00 for shipping and 10% tax on the goods.
PRICED = ORDER | {
    "presentment_currency": "EUR",
    "line_items": [item(1, "MUG", 2), item(2, "CUP", 1)],
    "total_price_set": both("64.40"),
    "total_discounts_set": both("6.00"),
    "total_shipping_price_set": both("5.00"),
    "total_tax_set": both("5.40"),
}
MONEY = [{"kind": "refund", "status": "success", "amount": "19.80"}]
SHIPPED = [FULFILMENT | {"line_items": PRICED["line_items"]}]
AS_ORDERED = "MUG 2 36, CUP 1 18; 64.4 6 5.4"


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"refunds": [refund()]}, "MUG 1 18, CUP 1 18; 44.6 4 3.6"),
        ({"refunds": [refund(2, "no_restock")]}, "MUG 2 36; 44.6 4 3.6"),
        ({"refunds": [refund(2)], "taxes_included": True}, "MUG 2 36; 46.4 4 3.6"),
        ({"refunds": [refund(2)], "cancelled_at": TUESDAY}, "MUG 2 36; 44.6 4 3.6"),
        ({"refunds": [refund(2)], "cancelled_at": MONDAY}, AS_ORDERED),
        ({"refunds": [refund(transactions=MONEY)]}, AS_ORDERED),
        ({"refunds": [refund(how="no_restock")], "fulfillments": SHIPPED}, AS_ORDERED),
        ({"refunds": [refund(), refund(), refund(2)]}, AS_ORDERED),
    ],
)
def test_only_an_edit_takes_units_off_an_order(fields, expected):
    def short(*amounts):
        return " ".join(f"{Decimal(each).normalize():f}" for each in amounts)

    record = payloads.order(PRICED | fields).record
    lines = ", ".join(f"{each.sku} {short(each.quantity, each.paid)}" for each in record.items)
    assert f"{lines}; {short(record.total, record.discount_amount, record.tax)}" == expected


def test_a_parcel_lists_its_items_only_where_shopify_says_which_they_are():
    def contents(*fulfilments):
        report = payloads.order(PRICED | {"fulfillments": fulfilments})
        return [[i.sku for i in p.items] for each in report.fulfilments for p in each.parcels]

    mugs, cup = (FULFILMENT | {"line_items": [each]} for each in PRICED["line_items"])
    assert contents(mugs, cup | {"tracking_numbers": ["1ZB"]}) == [["MUG"], ["CUP"]]
    assert contents(mugs, cup) == [["MUG", "CUP"]] * 2
    assert contents(mugs | {"tracking_numbers": ["1ZA", "1ZB"]}) == [[], []]


@shopify_only
def test_a_sync_names_the_card_that_paid_and_a_webhook_keeps_it(fake, store):
    def method_after_webhook(at, *gateways):
        body = ORDER | {"id": 1001, "updated_at": at, "payment_gateway_names": gateways}
        deliver(store, "orders/updated", body)
        return Order.objects.get().payment_method

    store.set(webhook_secret=SECRET)
    assert method_after_webhook(MONDAY, "paypal", "shopify_payments") == ""
    assert method_after_webhook(TUESDAY, "shopify_payments") == "Shopify Payments"
    fake.add(1001, lines=7)
    fake.ship(1001)
    whole_number = {"company": "Visa", "number": "4111111111111111"}
    payments = [
        transaction(40, status="FAILURE", gateway="paypal"),
        transaction(10, gateway="gift_card"),
        *(transaction(30, k, paymentDetails=whole_number) for k in ("AUTHORIZATION", "CAPTURE")),
    ]
    fake.edit(1001, transactions=payments, note="Leave it next door")
    sync()
    order = Order.objects.get()
    assert (order.payment_method, order.note) == ("Gift Card, Visa 1111", "Leave it next door")
    assert order.shipments.get().items == [{"sku": "MUG", "quantity": 2}] * 7
    assert method_after_webhook("2999-01-01T00:00:00Z", "bogus") == "Gift Card, Visa 1111"
