import json

import pytest
from django.urls import reverse

from orders.models import Order, Outage, Store, StoreUpdate
from orders.records import OrderRecord
from orders.stores import webhooks
from orders.stores.platform import Page, Platform, Report, require_token
from orders.stores.registry import PLATFORMS, platform_of
from orders.stores.sync import sync_orders


class Stall(Platform):
    """A store with no webhooks."""

    name = "Stall"
    orders = []
    check = fetch = cancel = set_address = None

    def page(self, since, cursor):
        return Page(self.orders, "")

    def read(self, order):
        return Report(OrderRecord(number=order["id"], external_id=order["id"]))


class TokenStall(Stall):
    """Its webhooks carry a token in a header and their topic in the body, and hold no order."""

    def verify_webhook(self, request):
        require_token(request, "X-Token", self.store.webhook_secret, "Copy the stall's token.")
        return json.loads(request.body)["event"]

    def handle(self, topic, payload):
        self.store.sync.start_soon()
        return "The order will be read."


@pytest.fixture
def stall(db):
    return Store.objects.create(name="Stall", platform="stall", secret="s", webhook_secret="token")


def post(client, store, token):
    url, body = reverse("store_webhook", args=[store.webhook_id]), {"event": "sold", "id": "7"}
    return client.post(url, body, "application/json", headers={"X-Token": token}).status_code


def test_a_store_with_its_own_kind_of_webhook_is_one_class_and_one_line(stall, client, monkeypatch):
    monkeypatch.setitem(PLATFORMS, "stall", TokenStall)
    sync_orders()
    monkeypatch.setattr(Stall, "orders", [{"id": "7"}])
    assert post(client, stall, "mistyped") == 401
    assert Outage.objects.get().cause.endswith("Copy the stall's token.")
    assert post(client, stall, "token") == 200
    webhooks.process_due()
    sync_orders()
    assert (StoreUpdate.objects.get().topic, Order.objects.get().number) == ("sold", "7")
    assert not Outage.objects.exists()


def test_a_store_with_no_token_accepts_no_webhook(stall, client, monkeypatch):
    monkeypatch.setitem(PLATFORMS, "stall", TokenStall)
    Store.objects.update(webhook_secret="")
    assert post(client, stall, "") == 401
    assert not Outage.objects.exists()  # a stranger's request is no fault of the store's
    assert post(client, stall, "guess") == 401


def test_a_store_that_verifies_no_webhook_accepts_none(stall, client, monkeypatch):
    monkeypatch.setitem(PLATFORMS, "stall", Stall)
    assert post(client, stall, "token") == 401
    assert not StoreUpdate.objects.exists()


def test_a_secret_is_hidden_and_a_mistyped_short_one_leaves_the_message_readable():
    def described(secret, text):
        return platform_of(Store(platform="woocommerce", secret=secret)).describe(OSError(text))

    assert described("cs_0123456789", "Bad key cs_0123456789.") == "Bad key [hidden]."
    assert described("s", "Check this address.") == "Check this address."
