import base64
import hmac
import itertools
import json
from datetime import timedelta

import pytest
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from config.lib import jobs
from orders.models import Event, Order, Outage, Shipment, Store, StoreUpdate
from orders.stores import webhooks
from tests.orders.stores.acting import make_due
from tests.orders.stores.fake_woocommerce import tracking, woo_order
from tests.support.shop import ALEX, add_order

SECRET = "signing42"
HEADERS = {
    "shopify": ("X-Shopify-Topic", "X-Shopify-Hmac-SHA256"),
    "woocommerce": ("X-WC-Webhook-Topic", "X-WC-Webhook-Signature"),
}
ID = 2**62 + 1
MONDAY, TUESDAY = "2026-03-02T09:00:00-05:00", "2026-03-03T09:00:00-05:00"
ORDER = {
    "id": ID,
    "name": "#1001",
    "email": ALEX,
    "updated_at": MONDAY,
    "financial_status": "paid",
    "currency": "USD",
    "total_price": "40.00",
    "shipping_address": None,
    "order_status_url": "https://shop.example/orders/1/authenticate?key=opensesame",
    "line_items": [{"name": "Mug", "sku": None, "quantity": 2, "price": "20.00"}],
    "fulfillments": [],
}
FULFILMENT = {
    "id": 7,
    "order_id": ID,
    "status": "success",
    "shipment_status": None,
    "updated_at": MONDAY,
    "tracking_company": "UPS",
    "tracking_numbers": ["1ZTYPO"],
    "tracking_urls": ["javascript:alert(1)"],
}
CORRECTED = FULFILMENT | {"updated_at": TUESDAY, "tracking_numbers": ["1ZRIGHT"]}
SCAN = {"order_id": ID, "fulfillment_id": 7, "status": "delivered", "happened_at": TUESDAY}


def connect(platform):
    return Store.objects.create(name=platform, platform=platform, webhook_secret=SECRET)


@pytest.fixture
def shopify(db):
    return connect("shopify")


@pytest.fixture
def woocommerce(db):
    return connect("woocommerce")


def post(store, topic, body, key=SECRET, signed=None, suffix=""):
    body = body if isinstance(body, bytes) else json.dumps(body).encode()
    signature = key and base64.b64encode(hmac.digest(key.encode(), signed or body, "sha256"))
    headers = dict(
        zip(HEADERS[store.platform], [topic, signature and signature.decode()], strict=True)
    )
    url = reverse("store_webhook", args=[store.webhook_id]) + suffix
    client = Client(enforce_csrf_checks=True)
    return client.post(url, body, "application/json", headers=headers).status_code


def deliver(store, topic, body):
    assert post(store, topic, body) == 200
    while StoreUpdate.objects.filter(due_at__lte=timezone.now()).exists():
        webhooks.process_due()
    return StoreUpdate.objects.latest("pk").outcome


def test_the_signature_is_of_the_raw_bytes(woocommerce):
    body = json.dumps(woo_order(1) | {"total": 136.0}, indent=3).encode() + b"\r\n "
    assert post(woocommerce, "order.created", body.replace(b"136", b"137"), signed=body) == 401
    assert not StoreUpdate.objects.exists()
    assert post(woocommerce, "order.created", body, suffix="/") == 200
    assert not Order.objects.exists()
    webhooks.process_due()
    assert Order.objects.get().total == 136


def test_the_unsigned_ping_is_answered_and_unsigned_orders_are_not(woocommerce):
    assert post(woocommerce, "", b"webhook_id=12", key="") == 200
    assert post(woocommerce, "order.created", woo_order(1), key="") == 401
    assert not StoreUpdate.objects.exists()


def test_a_store_with_no_secret_accepts_nothing(shopify):
    shopify.set(webhook_secret="")
    assert post(shopify, "orders/create", ORDER, key="\0") == 401  # HMAC pads a key with NULs


def test_staff_are_told_which_secret_shopify_signed_with(shopify, admin_client):
    shopify.set(secret="the-apps", webhook_secret="")
    assert post(shopify, "orders/create", ORDER) == 401
    page = admin_client.get(reverse("admin:orders_store_change", args=[shopify.pk])).text
    assert "made in the Shopify admin are signed with the key shown under" in page
    assert post(shopify, "orders/create", ORDER, key="the-apps") == 200
    assert not Outage.objects.exists()


def test_a_body_over_the_limit_is_refused(shopify):
    assert post(shopify, "orders/create", b" " * 2_700_000) == 413


@pytest.mark.both_databases
def test_a_repeat_is_stored_once_and_no_body_is_kept(shopify):
    deliver(shopify, "orders/create", ORDER | {"line_items": [{"name": "M\0ug" * 300}]})
    deliver(shopify, "orders/updated", ORDER)
    assert deliver(shopify, "orders/updated", ORDER) == "Taken: Order #1001 updated."
    assert [bytes(update.body) for update in StoreUpdate.objects.all()] == [b"", b""]
    assert Order.objects.get().external_id == str(ID)


def test_the_order_of_arrival_does_not_matter(shopify):
    deliveries = [
        ("orders/create", ORDER),
        ("orders/updated", ORDER | {"updated_at": TUESDAY, "fulfillment_status": "fulfilled"}),
        ("fulfillments/create", FULFILMENT),
        ("fulfillments/update", CORRECTED),
    ]
    for arrival in list(itertools.permutations(deliveries))[::5]:
        for topic, body in arrival:
            deliver(shopify, topic, body)
        parcel = Shipment.objects.get()
        assert (parcel.order.status, parcel.key, parcel.tracking_url) == ("shipped", "1ZRIGHT", "")
        Order.objects.all().delete()
        StoreUpdate.objects.all().delete()


def test_a_scan_waits_for_its_fulfilment_which_waits_for_its_order(shopify):
    deliver(shopify, "fulfillment_events/create", SCAN)
    deliver(shopify, "fulfillments/create", FULFILMENT)
    deliver(shopify, "orders/create", ORDER)
    assert Shipment.objects.get().status == "delivered"


def test_a_cancelled_fulfilment_takes_only_its_own_parcel_away(shopify):
    add_order("#1001", shipments=[{"tracking_number": "FROMAFILE"}, {"status": "in_transit"}])
    deliver(shopify, "orders/create", ORDER | {"fulfillments": [FULFILMENT]})
    assert Shipment.objects.count() == 2
    deliver(shopify, "fulfillments/update", CORRECTED | {"status": "cancelled"})
    assert Shipment.objects.get().key == "FROMAFILE"


def test_a_fulfilment_whose_order_never_comes_is_given_up_and_then_forgotten(shopify, admin_client):
    deliver(shopify, "fulfillments/create", FULFILMENT)
    for _ in StoreUpdate.RETRY_MINUTES:
        make_due(StoreUpdate)
        webhooks.process_due()
    page = admin_client.get(reverse("admin:orders_storeupdate_changelist")).text
    assert "Given up: Its order has not arrived." in page
    assert not StoreUpdate.objects.get().body
    StoreUpdate.objects.update(created_at=timezone.now() - timedelta(days=31))
    jobs.delete_expired()
    assert not StoreUpdate.objects.exists()


def test_amounts_are_in_the_currency_that_was_paid(shopify):
    sent = {"kind": "refund", "status": "success", "amount": "600"}
    abroad = {
        "presentment_currency": "JPY",
        "total_price_set": {"presentment_money": {"amount": "6000"}},
        "line_items": [],
        "refunds": [{"created_at": MONDAY, "transactions": [sent, sent | {"status": "failure"}]}],
    }
    deliver(shopify, "orders/updated", ORDER | abroad)
    order = Order.objects.get()
    assert (order.currency, order.total, order.refunds.get().amount) == ("JPY", 6000, 600)


def test_what_is_not_used_says_why(shopify):
    for topic, body, outcome in [
        ("refunds/create", {"order_id": ID}, "Ignored: Refunds are read from the order"),
        ("orders/delete", {"id": ID}, "Ignored: Deskhand keeps a deleted order"),
        ("themes/update", {"id": 1}, "Ignored: Deskhand has no use for this topic."),
        ("orders/create", b"<order/>", "Not taken: The body is not JSON."),
        ("orders/create", [], "Not taken: The store's data is not in the shape"),
        ("orders/create", {"id": 1}, "Not taken: The store's data has no 'name' field."),
        ("shop/redact", ORDER, "Not taken: The body is not that of shop/redact."),
    ]:
        assert deliver(shopify, topic, body).startswith(outcome)
    assert not Order.objects.exists()


@pytest.mark.parametrize(
    ("topic", "field", "kind"),
    [
        ("customers/data_request", "orders_requested", "export_customer"),
        ("customers/redact", "orders_to_redact", "erase_customer"),
    ],
)
def test_a_privacy_request_names_the_customer_by_email_and_by_order(shopify, topic, field, kind):
    deliver(shopify, "orders/create", ORDER | {"email": None})
    add_order("2")
    add_order("3", email="blake@demo.example")
    deliver(shopify, topic, {"customer": {"email": ALEX.upper()}, field: [ID]})
    theirs = {(kind, str(order.customer_id)) for order in Order.objects.exclude(key="3")}
    assert set(Event.objects.values_list("kind", "subject")) == theirs


def test_shop_redact_erases_the_credentials_and_tells_staff(shopify):
    shopify.set(key="k", secret="s", token="t")
    deliver(shopify, "shop/redact", {"shop_id": 1, "shop_domain": "demo.myshopify.com"})
    assert Store.objects.values_list("key", "secret", "token", "webhook_secret").get() == ("",) * 4
    assert "uninstalled" in Outage.objects.get().cause


def test_woocommerce_orders_are_read_as_plugins_leave_them(woocommerce):
    item = {"name": "Mug &ndash; blue", "quantity": 3, "price": 3.3333333}
    first = woo_order(1) | {"line_items": [item], "refunds": [{"total": "-2.00"}]}
    deliver(woocommerce, "order.created", first | {"meta_data": tracking("A1", "a 1", "")})
    later = {"number": "WEB-77", "status": "packed", "date_modified_gmt": "2026-04-01T00:00:00"}
    deliver(woocommerce, "order.updated", first | later)
    assert "has changed since" in deliver(woocommerce, "order.updated", first)
    assert "checkout-draft" in deliver(
        woocommerce, "order.created", woo_order(2) | {"status": "checkout-draft"}
    )
    order = Order.objects.get()
    assert (order.number, order.status, order.shipments.get().key) == ("WEB-77", "processing", "A1")
    assert (order.items.get().name, order.refunds.get().at.month) == ("Mug – blue", 3)
