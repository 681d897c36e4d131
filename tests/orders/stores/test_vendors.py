"""What Shopify and WooCommerce do at the edges, and faults that staff must see."""

import pytest
from django.urls import reverse

from orders.models import Order, OrderChange, Outage, Store
from orders.stores import connection, write_back
from tests.orders.stores.acting import shopify_only, sync, woocommerce_only
from tests.support.shop import Chat

MOVE = "Change the address of order 1001 to 22 New Street, Dayton, OH 45403"


@shopify_only
@pytest.mark.parametrize(
    ("status", "asked"), [("IN_PROGRESS", MOVE), ("PENDING_FULFILLMENT", "Cancel order 1001")]
)
def test_an_order_that_the_warehouse_has_begun_is_left_to_staff(fake, store, status, asked):
    fake.add(1001)
    store.set(writes_back=True)
    sync()
    customer = Chat()
    customer.say(asked)
    assert "is requested." in customer.say("yes")["reply"]
    fake.edit(1001, displayFulfillmentStatus=status)
    write_back.send_due()
    change = OrderChange.objects.get()
    assert (fake.writes, change.status) == (0, "to_make")
    assert "warehouse is already working" in change.trouble


@shopify_only
def test_an_order_with_nothing_to_ship_is_not_being_prepared(fake, store):
    fake.add(1001)
    fake.edit(1001, displayFulfillmentStatus="FULFILLMENT_NOT_REQUIRED")
    sync()
    assert Order.objects.get().status == "unknown"


@shopify_only
def test_a_refund_counts_only_once_it_is_paid(fake, store):
    def after(status, financial_status):
        fake.refund(1001, "40.00", "2026-03-02T09:00:00", status)
        fake.edit(1001, displayFinancialStatus=financial_status)
        sync()
        order = Order.objects.get()
        return order.status, [each.amount for each in order.refunds.all()]

    fake.add(1001)
    fake.ship(1001)
    assert after("FAILURE", "PAID") == after("PENDING", "REFUNDED") == ("shipped", [])
    assert after("SUCCESS", "REFUNDED") == ("refunded", [40])


@woocommerce_only
def test_an_order_with_no_delivery_is_looked_up_by_its_billing_postcode(fake, store):
    for number in (1001, 1002):
        fake.add(number)
        fake.orders[number]["billing"] |= {"address_1": "9 Bill Street", "postcode": "10001"}
    fake.edit(1001, shipping=dict.fromkeys(fake.orders[1001]["shipping"], ""))
    sync()
    assert "can't find" not in Chat("").say("Where is order 1001? zip 10001")["reply"]
    stored = Order.objects.order_by("key").values_list("ship_line1", "ship_postal_code")
    assert list(stored) == [("", "10001"), ("1 Old Road", "45402")]


@woocommerce_only
def test_the_login_goes_in_the_address_only_where_the_header_is_stripped(fake, store):
    fake.add(1001)
    store.set(writes_back=True)
    fake.may_write = False
    assert (connection.test(store)[0], fake.logins_in_urls) == (False, 0)
    fake.may_write = fake.strips_header = True
    assert connection.test(store)[0]
    sync()
    assert (Order.objects.count(), Outage.objects.count()) == (1, 0)


def test_a_store_whose_orders_are_all_refused_has_a_fault_until_one_is_taken(fake, store):
    fake.add(1, total="1e20")
    sync()
    sync()  # which finds nothing new
    assert connection.test(store)[0]
    assert "orders are not being taken" in connection.faults(store)[0].cause
    fake.add(2)
    fake.edit(2)
    sync()
    assert connection.faults(store) == []
    for number, faults in {3: 0, 4: 1}.items():
        fake.add(number, total="1e20")
        fake.edit(number)
        fake.orders.pop(2, None)
        sync()
        assert len(connection.faults(store)) == faults


@woocommerce_only
def test_a_failed_test_is_recorded_and_outlasts_a_new_name(fake, store, admin_client):
    fake.faults.append("broken")
    admin_client.post(reverse("admin:orders_store_press", args=[store.pk, "test"]))
    page = reverse("admin:orders_store_change", args=[store.pk])
    form = {"name": "Renamed", "address": fake.url, "key": fake.KEY}
    admin_client.post(page, form)
    [fault] = connection.faults(Store.objects.get())
    assert (fault.source, "status 503" in fault.cause) == ("Store Renamed", True)
    admin_client.post(page, form | {"new_secret": "a-new-one"})
    assert not Outage.objects.exists()
