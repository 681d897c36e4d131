"""Syncs a store: reads every order once, and then those that changed, since webhooks get lost."""

import hashlib
import time
from datetime import datetime, timedelta

from django.db import transaction
from django.utils import timezone

from config.lib import jobs
from config.lib.http import RemoteError
from orders.models import Outage, Store, StoreSync
from orders.stores import fields, intake
from orders.stores.platform import Ignored, NotTaken, Payload, Platform, Throttled
from orders.stores.registry import platform_of

EVERY = timedelta(minutes=15)
AFTER_A_FAULT = timedelta(minutes=2)
OVERLAP = timedelta(minutes=5)  # for the store's clock, and for orders that it indexes late
TURN_SECONDS = 45  # then the worker is free for other tasks


def sync_due() -> None:
    jobs.run_due(StoreSync.objects.all(), _take_a_turn)


def _take_a_turn(sync: StoreSync) -> None:
    if not sync.store.has_credentials:
        sync.renew(due_at=None, done_at=timezone.now(), error="")  # new credentials restart it
        return
    platform = platform_of(sync.store)
    try:
        sync.end_turn(_read_pages(platform, sync))
    except jobs.ClaimLost:
        raise
    except (RemoteError, NotTaken) as fault:
        _report(sync, platform.describe(fault))
    except Exception as error:
        _report(sync, jobs.describe_crash(error))
        raise


def _report(sync: StoreSync, cause: str) -> None:
    Outage.report(sync.store.api_source, cause)
    sync.end_turn(AFTER_A_FAULT, cause)


def _read_pages(platform: Platform, sync: StoreSync) -> timedelta:
    """Read pages of orders until the turn is over, and return the wait until the next turn."""
    store, until = platform.store, time.monotonic() + TURN_SECONDS
    since = store.synced_at - OVERLAP if store.synced_at else None
    while True:
        read_at = timezone.now()
        try:
            with fields.readable():
                page = platform.page(since, sync.cursor)
        except Throttled as throttled:
            if time.monotonic() + throttled.seconds > until:
                return timedelta(seconds=throttled.seconds)
            time.sleep(max(throttled.seconds, 0.05))
            continue
        for order in page.orders:
            _save(platform, order, read_at)
        Outage.clear(store.api_source)
        began_at = sync.began_at if sync.cursor else read_at
        with transaction.atomic():  # a lost claim must not leave the store marked as synced
            if not page.cursor:
                store.set(synced_at=began_at)
            sync.renew(cursor=page.cursor, began_at=began_at)
        if not page.cursor:
            return EVERY
        if time.monotonic() > until:
            return timedelta()


def _save(platform: Platform, order: Payload, read_at: datetime) -> None:
    try:
        with fields.readable():
            report = platform.read(order)
        intake.take_order(platform.store, report, read_at)
    except Ignored:
        pass  # a draft, or a webhook came first
    except NotTaken as reason:
        _list_skipped(platform.store, f"Order id {fields.text(order.get('id'))}. {reason}")
        intake.count_refusal(platform.store, reason)


def _list_skipped(store: Store, reason: str) -> None:
    """List an order that could not be saved under Store updates, once."""
    digest = hashlib.sha256(reason.encode()).hexdigest()
    update, _ = store.updates.get_or_create(
        digest=digest, defaults={"topic": "sync", "due_at": None}
    )
    update.close(f"Not taken: {reason}")
