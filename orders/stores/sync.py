"""Syncs a store: reads every order once, and then those that changed, since webhooks get lost."""

import hashlib
import time
from collections.abc import Callable
from datetime import datetime, timedelta
from typing import TypeVar

from django.db import transaction
from django.utils import timezone

from config.lib import jobs
from config.lib.http import RemoteError
from orders.models import Outage, Store, StoreSync
from orders.models.stores import Sync
from orders.stores import fields, intake
from orders.stores.platform import Ignored, NotTaken, Payload, Platform, Throttled
from orders.stores.registry import platform_of

EVERY = timedelta(minutes=15)
AFTER_A_FAULT = timedelta(minutes=2)
OVERLAP = timedelta(minutes=5)  # for the store's clock, and for orders that it indexes late
TURN_SECONDS = 45  # then the worker is free for other tasks

S = TypeVar("S", bound=Sync)


def sync_due() -> None:
    jobs.run_due(StoreSync.objects.all(), lambda sync: take_a_turn(sync, _read_pages))


def take_a_turn(sync: S, read: Callable[[Platform, S], timedelta]) -> None:
    """Run `read`, which returns the wait until the next turn, and report its fault to staff."""
    if not sync.store.has_credentials:
        sync.renew(due_at=None, done_at=timezone.now(), error="")  # new credentials restart it
        return
    platform = platform_of(sync.store)
    try:
        sync.end_turn(read(platform, sync))
    except jobs.ClaimLost:
        raise
    except (RemoteError, NotTaken) as fault:
        _report(sync, platform.describe(fault))
    except Exception as error:
        _report(sync, jobs.describe_crash(error))
        raise


def wait_out(throttled: Throttled, until: float) -> bool:
    """Sleep as long as the store asks, or return False if the turn would be over by then."""
    if time.monotonic() + throttled.seconds > until:
        return False
    time.sleep(max(throttled.seconds, 0.05))
    return True


def _report(sync: Sync, cause: str) -> None:
    Outage.report(sync.source, cause)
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
            if not wait_out(throttled, until):
                return timedelta(seconds=throttled.seconds)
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
        list_skipped(platform.store, f"Order id {fields.text(order.get('id'))}. {reason}")
        intake.count_refusal(platform.store, reason)


def list_skipped(store: Store, reason: str) -> None:
    """List an order or a product that could not be saved under Store updates, once."""
    digest = hashlib.sha256(reason.encode()).hexdigest()
    update, _ = store.updates.get_or_create(
        digest=digest, defaults={"topic": "sync", "due_at": None}
    )
    update.close(f"Not taken: {reason}")
