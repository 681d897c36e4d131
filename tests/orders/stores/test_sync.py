import re
from datetime import UTC, datetime, timedelta

import pytest
from django.utils import timezone

from orders.models import Customer, Event, Order, Outage, Store, StoreSync, StoreUpdate, Webhook
from orders.stores import sync as syncing
from orders.stores.registry import platform_of
from orders.stores.sync import sync_orders
from tests.orders.stores.acting import shopify_only, sync, woocommerce_only
from tests.support.races import together
from tests.support.shop import add_order
from tickets.automation import watch
from tickets.models import Mail, Ticket

pytestmark = pytest.mark.usefixtures("store")


def fill(fake, count=12):
    for number in range(1, count + 1):
        fake.add(number)


@pytest.mark.both_databases
def test_the_first_sync_reads_every_page_and_the_next_only_what_changed(fake, store):
    fill(fake)
    sync_orders()
    sync_orders()
    assert store.orders.count() == len(fake.served) == 12
    fake.ship(3)
    fake.refund(3, "5.50", "2026-03-04T10:00:00")
    sync()
    assert fake.served[12:] == [3]
    order = Order.objects.get(key="3")
    assert (order.status, order.total, order.ship_region) == ("shipped", 40, "OH")
    assert (str(order.items.get()), str(order.shipments.get())) == ("2 × Mug", "UPS 1ZTEST1")
    refund = order.refunds.get()
    assert (refund.amount, refund.at) == (5.5, datetime(2026, 3, 4, 10, tzinfo=UTC))


@woocommerce_only
def test_a_sync_dates_the_refund_that_a_webhook_brought(fake, store):
    fake.add(1)
    fake.refund(1, "5.50", "2026-03-04T10:00:00")
    platform_of(store).handle("order.updated", fake.orders[1])
    sync()
    assert Order.objects.get().refunds.get().at == datetime(2026, 3, 4, 10, tzinfo=UTC)


@pytest.mark.parametrize(
    ("fault", "cause"), [("broken", "failed, with status 503"), ("firewall", "status 403|denies")]
)
def test_a_sync_that_breaks_off_is_reported_and_resumes(fake, store, fault, cause):
    fill(fake)
    answered = 2 if fake.platform == "shopify" else 1  # its token takes a request
    fake.faults.extend([None] * answered + [fault])
    sync()
    assert (store.orders.count(), Store.objects.get().synced_at) == (10, None)
    assert re.search(cause, Outage.objects.get(source="Store Main").cause)
    sync()
    assert fake.served == list(range(1, 13))
    assert Store.objects.get().synced_at
    assert not Outage.objects.exists()


@woocommerce_only
def test_a_sync_waits_for_a_live_lease_and_outlives_a_dead_one(fake, store):
    fill(fake, 1)
    assert store.sync.claim()
    sync()
    assert not fake.served
    StoreSync.objects.update(due_at=timezone.now())
    sync()
    assert fake.served == [1]


@woocommerce_only
@pytest.mark.both_databases
@pytest.mark.django_db(transaction=True)
def test_schedulers_that_start_together_read_each_order_once(fake):
    fill(fake)
    together(*[sync_orders] * 3)
    assert fake.served == list(range(1, 13))
    assert not Outage.objects.exists()


@shopify_only
def test_a_cursor_that_shopify_no_longer_takes_starts_the_sync_over(fake, store):
    fill(fake, 1)
    StoreSync.objects.update(cursor="stale", began_at=timezone.now())
    sync()
    assert (store.orders.count(), Outage.objects.count()) == (1, 0)


@woocommerce_only
def test_a_short_page_is_not_taken_for_the_last(fake, store):
    fill(fake)
    fake.unreadable = [4]
    sync()
    assert store.orders.count() == 11


@woocommerce_only
def test_an_order_deleted_between_pages_hides_no_other(fake, store, monkeypatch):
    monkeypatch.setattr(syncing, "TURN_SECONDS", 0)
    fill(fake)
    sync()
    del fake.orders[2]
    while not Store.objects.get().synced_at:
        sync()
    assert store.orders.count() == 12


@woocommerce_only
def test_too_many_requests_puts_the_sync_off_as_long_as_asked(fake):
    fake.faults.append("busy")
    sync()
    wait = StoreSync.objects.get().due_at - timezone.now()
    assert 110 < wait.total_seconds() <= 120
    assert not Outage.objects.exists()


@shopify_only
def test_a_throttled_query_waits_for_the_bucket_to_refill(fake, store):
    fill(fake, 1)
    fake.throttles, fake.restore_rate = 1, 5.0
    sync()
    assert 130 < (StoreSync.objects.get().due_at - timezone.now()).total_seconds() <= 140
    fake.throttles, fake.restore_rate = 1, 50_000.0
    sync()
    assert store.orders.count() == 1


@shopify_only
def test_a_token_is_kept_until_it_expires_or_is_revoked(fake):
    sync()
    sync()
    assert fake.grants == 1
    Store.objects.update(token_expires_at=timezone.now())
    sync()
    fake.tokens.clear()
    sync()
    assert fake.grants == 3
    assert not Outage.objects.exists()


@shopify_only
def test_a_long_order_has_all_its_items_and_a_parcel_its_scans(fake):
    fake.add(1, lines=75)
    fake.ship(1)
    sync()
    order = Order.objects.get()
    assert order.items.count() == 75
    assert order.shipments.get().events.get().location == "Troy"


def test_one_bad_order_is_listed_and_stops_no_other(fake, store):
    fake.add(1, total="1e20")
    fake.add(2, email="not an address")
    sync()
    assert store.orders.get().customer.email == ""
    assert StoreUpdate.objects.get().outcome.startswith("Not taken: Order id 1. total: ")


@woocommerce_only
def test_two_stores_orders_with_one_number_never_merge(fake, store):
    fake.add(1)
    sync()
    store.set(secret="")
    Store.objects.create(
        name="Other", platform=fake.platform, address=fake.url, key=fake.KEY, secret=fake.SECRET
    )
    fake.add(1, email="blake@demo.example")
    sync()
    assert Order.objects.get().customer.email == "alex@demo.example"
    assert "Another order, from Main, has the number 1." in StoreUpdate.objects.get().outcome


@woocommerce_only
@pytest.mark.parametrize(
    ("email", "placed_at", "is_taken"),
    [
        ("alex@demo.example", "2025-07-07T09:00:00Z", True),
        ("corrected@example.com", "2026-03-01T00:00:00Z", True),
        ("", None, True),
        ("stranger@example.com", "2025-07-07T09:00:00Z", False),
        ("stranger@example.com", None, False),
    ],
)
def test_a_files_order_is_taken_over_unless_it_is_a_strangers(fake, email, placed_at, is_taken):
    add_order("1", email, placed_at=placed_at, shipments=[{"tracking_number": "THEIRS"}])
    fake.add(1)
    sync()
    assert Order.objects.get().customer.email == ("alex@demo.example" if is_taken else email)
    assert StoreUpdate.objects.filter(outcome__contains="from a file").exists() != is_taken


@woocommerce_only
def test_a_real_order_never_becomes_a_demo_customers(fake):
    add_order("1", placed_at="2026-03-01T09:00:00Z")
    Customer.objects.update(is_demo=True)
    fake.add(1, email="")
    sync()
    assert Order.objects.get().ship_line1 == ""
    assert "from the demo" in StoreUpdate.objects.get().outcome


@woocommerce_only
def test_a_first_sync_full_of_old_trouble_sets_off_no_flood(fake, settings):
    settings.DESKHAND_WEBHOOK_URL = fake.url
    fill(fake, 25)
    for number in fake.orders:
        fake.edit(number, date_created_gmt=f"{timezone.now() - timedelta(20):%Y-%m-%dT%H:%M:%S}")
    sync()
    assert (Event.objects.count(), Webhook.objects.count()) == (0, 0)
    watch.sweep()
    watch.sweep()
    assert (Ticket.objects.count(), Webhook.objects.count(), Mail.objects.count()) == (20, 20, 0)
