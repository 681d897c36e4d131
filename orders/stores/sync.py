"""Keeps a store's orders and products current, since webhooks get lost.

The order sync reads every order once, and then those that changed.

Products have a job of their own, so they never hold up orders. A product's webhook only names it,
and it is then read from the store, so the order in which webhooks arrive does not matter. A pass
over the changed products makes up for lost webhooks. A pass over all of them finds what that one
cannot: deletions, and stock that moved with no new updated time.
"""

import hashlib
import time
from collections.abc import Callable, Sequence
from datetime import datetime, timedelta
from typing import TypeVar

from django.db import transaction
from django.utils import timezone

from config.lib import jobs
from config.lib.http import RemoteError
from orders.catalogue.saving import save_products, take_off_sale
from orders.models import Outage, ProductSync, StaleProduct, Store, StoreSync
from orders.models.stores import Sync
from orders.stores import fields, intake
from orders.stores.platform import Ignored, NotTaken, Payload, Platform, Throttled
from orders.stores.registry import platform_of

EVERY = timedelta(minutes=15)
AFTER_A_FAULT = timedelta(minutes=2)
OVERLAP = timedelta(minutes=5)  # for the store's clock, and for orders that it indexes late
TURN_SECONDS = 45  # then the worker is free for other tasks
WHOLE_PASS_EVERY = timedelta(hours=1)
REST_FACTOR = 10  # after a long whole pass, the next waits this many times as long as it took
STALE_BATCH = 20  # read between two pages, so that neither kind of work starves the other

S = TypeVar("S", bound=Sync)
Step = Callable[[Platform, S], timedelta]  # reads a little, and returns the wait until the next


def sync_orders() -> None:
    jobs.run_due(StoreSync.objects.all(), lambda sync: _attempt(sync, _read_orders))


def sync_products() -> None:
    jobs.run_due(ProductSync.objects.all(), lambda sync: _attempt(sync, _read_products))


def _attempt(sync: S, step: Step[S]) -> None:
    """Give the sync one turn, book its next, and report any fault to staff."""
    if not sync.store.has_credentials:
        sync.renew(due_at=None, done_at=timezone.now(), error="")  # new credentials restart it
        return
    platform = platform_of(sync.store)
    try:
        sync.end_turn(_repeat(step, platform, sync))
    except jobs.ClaimLost:
        raise
    except (RemoteError, NotTaken) as fault:
        _report(sync, platform.describe(fault))
    except Exception as error:
        _report(sync, jobs.describe_crash(error))
        raise


def _repeat(step: Step[S], platform: Platform, sync: S) -> timedelta:
    """Take steps until nothing is left or the turn is over. Return the wait until the next turn."""
    until = time.monotonic() + TURN_SECONDS
    while True:
        try:
            wait = step(platform, sync)
        except Throttled as throttled:
            if time.monotonic() + throttled.seconds > until:
                return timedelta(seconds=throttled.seconds)
            time.sleep(max(throttled.seconds, 0.05))
            continue
        Outage.clear(sync.source)
        if wait or time.monotonic() > until:
            return wait


def _report(sync: Sync, cause: str) -> None:
    Outage.report(sync.source, cause)
    sync.end_turn(AFTER_A_FAULT, cause)


def _list_skipped(store: Store, reason: str) -> None:
    """List an order or a product that could not be saved under Store updates, once."""
    digest = hashlib.sha256(reason.encode()).hexdigest()
    update, _ = store.updates.get_or_create(
        digest=digest, defaults={"topic": "sync", "due_at": None}
    )
    update.close(f"Not taken: {reason}")


def _read_orders(platform: Platform, sync: StoreSync) -> timedelta:
    store, read_at = platform.store, timezone.now()
    since = store.synced_at - OVERLAP if store.synced_at else None
    with fields.readable():
        page = platform.page(since, sync.cursor)
    for order in page.rows:
        _save_order(platform, order, read_at)
    began_at = sync.began_at if sync.cursor else read_at
    with transaction.atomic():  # a lost claim must not leave the store marked as synced
        if not page.cursor:
            store.set(synced_at=began_at)
        sync.renew(cursor=page.cursor, began_at=began_at)
    return timedelta() if page.cursor else EVERY


def _save_order(platform: Platform, order: Payload, read_at: datetime) -> None:
    try:
        with fields.readable():
            report = platform.read(order)
        intake.take_order(platform.store, report, read_at)
    except Ignored:
        pass  # a draft, or a webhook came first
    except NotTaken as reason:
        _list_skipped(platform.store, f"Order id {fields.text(order.get('id'))}. {reason}")
        intake.count_refusal(platform.store, reason)


def _read_products(platform: Platform, sync: ProductSync) -> timedelta:
    stale_products = platform.store.stale_products
    if not _wait_for_pass(sync):
        _read_product_page(platform, sync)
    for stale in stale_products.order_by("asked_at", "pk")[:STALE_BATCH]:
        _read_stale(platform, stale)
        sync.renew()
    return timedelta() if stale_products.exists() else _wait_for_pass(sync)


def _wait_for_pass(sync: ProductSync) -> timedelta:
    if sync.cursor or not (sync.synced_at and sync.ended_at and sync.whole_due_at):
        return timedelta()
    return max(min(sync.ended_at + EVERY, sync.whole_due_at) - timezone.now(), timedelta())


def _read_product_page(platform: Platform, sync: ProductSync) -> None:
    if not sync.cursor:
        now = timezone.now()
        sync.renew(began_at=now, is_whole=not sync.whole_due_at or sync.whole_due_at <= now)
    since = sync.synced_at - OVERLAP if sync.synced_at and not sync.is_whole else None
    with fields.readable():
        page = platform.product_page(since, sync.cursor)
    _save_products(platform, page.rows)
    if page.cursor:
        sync.renew(cursor=page.cursor)
    else:
        _end_pass(sync)


def _end_pass(sync: ProductSync) -> None:
    assert sync.began_at
    now, whole_due_at = timezone.now(), sync.whole_due_at
    if sync.is_whole:
        # Each is asked for by its id, since pages that shift can hide a product that still exists.
        unseen = sync.store.products.exclude(external_id="").exclude(read_at__gte=sync.began_at)
        ids = unseen.values_list("external_id", flat=True)
        stale = [StaleProduct(store=sync.store, reference=each) for each in ids]
        StaleProduct.objects.bulk_create(stale, ignore_conflicts=True)
        whole_due_at = now + max(WHOLE_PASS_EVERY, (now - sync.began_at) * REST_FACTOR)
        whole_due_at = min(whole_due_at, now + timedelta(days=1))
    sync.renew(cursor="", synced_at=sync.began_at, ended_at=now, whole_due_at=whole_due_at)


def _read_stale(platform: Platform, stale: StaleProduct) -> None:
    try:
        with fields.readable():
            products = platform.fetch_products(stale.reference)
    except NotTaken as reason:
        _list_skipped(platform.store, f"Product id {stale.reference}. {reason}")
    else:
        _save_products(platform, products)
        if not products:
            take_off_sale(platform.store, [stale.reference])
    # The row stays if another webhook has come since it was loaded.
    StaleProduct.objects.filter(pk=stale.pk, asked_at=stale.asked_at).delete()


def _save_products(platform: Platform, products: Sequence[Payload]) -> None:
    store, records = platform.store, []
    for product in products:
        try:
            with fields.readable():
                records.append(platform.read_product(product))
        except Ignored:
            pass
        except NotTaken as reason:
            _list_skipped(store, f"Product id {fields.text(product.get('id'))}. {reason}")
    save_products(records, store)
    saved = store.products.filter(external_id__in=[each.external_id for each in records])
    saved.update(read_at=timezone.now())
