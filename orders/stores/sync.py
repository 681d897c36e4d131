"""Reads every order once, and then what has changed, since webhooks get lost."""

import logging
import time
from datetime import datetime, timedelta

from django.utils import timezone

from config.lib import hold
from config.lib.http import RemoteError
from orders.models import Outage, Store
from orders.stores import fields, intake, webhooks
from orders.stores.platform import Ignored, NotTaken, Payload, Platform, Throttled, own_fault
from orders.stores.registry import platform_of

log = logging.getLogger(__name__)

EVERY = timedelta(minutes=15)
AFTER_A_FAULT = timedelta(minutes=2)
OVERLAP = timedelta(minutes=5)  # for the store's clock, and for orders that it indexes late
LEASE = timedelta(minutes=5)
TURN_SECONDS = 45  # then the worker is free for other tasks


def sync_due() -> None:
    now = timezone.now()
    due = Store.objects.filter(sync_due_at__lte=now, sync_lease_until__lte=now).exclude(secret="")
    for store in due.order_by("sync_due_at"):
        if not hold.is_held() and _lease(store, LEASE):
            _take_a_turn(store)


def _lease(store: Store, lease: timedelta, **progress: object) -> bool:
    """Take or renew the lease, saving progress with it. False if it has passed to someone else."""
    progress["sync_lease_until"] = timezone.now() + lease
    ours = Store.objects.filter(pk=store.pk, sync_lease_until=store.sync_lease_until)
    if not ours.update(**progress):
        return False
    vars(store).update(progress)
    return True


def _take_a_turn(store: Store) -> None:
    platform = platform_of(store)
    try:
        wait = _read_pages(platform)
    except (RemoteError, NotTaken) as fault:
        Outage.report(store.api_source, platform.describe(fault))
        wait = AFTER_A_FAULT
    except Exception as error:
        log.exception("The sync of store %s failed. It will be tried again.", store.pk)
        Outage.report(store.api_source, own_fault(error))
        wait = AFTER_A_FAULT
    _lease(store, timedelta(), sync_due_at=timezone.now() + wait)


def _read_pages(platform: Platform) -> timedelta:
    """Returns the wait until the next turn."""
    store, until = platform.store, time.monotonic() + TURN_SECONDS
    while True:
        read_at = timezone.now()
        try:
            with fields.readable():
                page = platform.page(
                    store.synced_at - OVERLAP if store.synced_at else None, store.sync_cursor
                )
        except Throttled as throttled:
            if time.monotonic() + throttled.seconds > until:
                return timedelta(seconds=throttled.seconds)
            time.sleep(max(throttled.seconds, 0.05))
            continue
        for order in page.orders:
            _take(platform, order, read_at)
        Outage.clear(store.api_source)
        began_at = store.sync_began_at if store.sync_cursor else read_at
        if not page.cursor:
            _lease(store, LEASE, sync_cursor="", synced_at=began_at)
            return EVERY
        is_ours = _lease(store, LEASE, sync_cursor=page.cursor, sync_began_at=began_at)
        if not is_ours or time.monotonic() > until:
            return timedelta()


def _take(platform: Platform, order: Payload, read_at: datetime) -> None:
    try:
        with fields.readable():
            report = platform.read(order)
        intake.take_order(platform.store, report, read_at)
    except Ignored:
        pass  # a draft, or a webhook came first
    except NotTaken as reason:
        webhooks.note_skipped(platform.store, f"Order id {fields.text(order.get('id'))}. {reason}")
        intake.count_refusal(platform.store, reason)
