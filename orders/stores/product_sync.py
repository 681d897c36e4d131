"""Keeps a store's products current. It is a job of its own, so it never holds up orders.

A webhook only names a product, which is then read from the store, so the order in which webhooks
arrive does not matter. A pass over the changed products makes up for lost webhooks. A pass over
all of them finds what that one cannot: deletions, and stock that moved with no new updated time.
"""

import time
from collections.abc import Sequence
from datetime import timedelta

from django.utils import timezone

from config.lib import jobs
from orders.catalogue.saving import save_products, take_off_sale
from orders.models import Outage, ProductSync, StaleProduct
from orders.stores import fields, sync
from orders.stores.platform import Ignored, NotTaken, Payload, Platform, Throttled

WHOLE_PASS_EVERY = timedelta(hours=1)
REST_FACTOR = 10  # after a long whole pass, the next waits this many times as long as it took
STALE_BATCH = 20  # read between two pages, so that neither kind of work starves the other


def sync_due() -> None:
    jobs.run_due(ProductSync.objects.all(), lambda job: sync.take_a_turn(job, _read))


def _read(platform: Platform, job: ProductSync) -> timedelta:
    """Read products until the turn is over, and return the wait until the next turn."""
    store, until = platform.store, time.monotonic() + sync.TURN_SECONDS
    while True:
        try:
            if not _wait_for_pass(job):
                _read_page(platform, job)
            for stale in store.stale_products.order_by("asked_at", "pk")[:STALE_BATCH]:
                _read_stale(platform, stale)
                job.renew()
        except Throttled as throttled:
            if not sync.wait_out(throttled, until):
                return timedelta(seconds=throttled.seconds)
            continue
        Outage.clear(job.source)
        if not store.stale_products.exists() and (wait := _wait_for_pass(job)):
            return wait
        if time.monotonic() > until:
            return timedelta()


def _wait_for_pass(job: ProductSync) -> timedelta:
    if job.cursor or not (job.synced_at and job.ended_at and job.whole_due_at):
        return timedelta()
    return max(min(job.ended_at + sync.EVERY, job.whole_due_at) - timezone.now(), timedelta())


def _read_page(platform: Platform, job: ProductSync) -> None:
    if not job.cursor:
        now = timezone.now()
        job.renew(began_at=now, is_whole=not job.whole_due_at or job.whole_due_at <= now)
    since = job.synced_at - sync.OVERLAP if job.synced_at and not job.is_whole else None
    with fields.readable():
        page = platform.product_page(since, job.cursor)
    _save(platform, page.products)
    if page.cursor:
        job.renew(cursor=page.cursor)
    else:
        _end_pass(job)


def _end_pass(job: ProductSync) -> None:
    assert job.began_at
    now, whole_due_at = timezone.now(), job.whole_due_at
    if job.is_whole:
        # Each is asked for by its id, since pages that shift can hide a product that still exists.
        unseen = job.store.products.exclude(external_id="").exclude(read_at__gte=job.began_at)
        ids = unseen.values_list("external_id", flat=True)
        stale = [StaleProduct(store=job.store, reference=each) for each in ids]
        StaleProduct.objects.bulk_create(stale, ignore_conflicts=True)
        whole_due_at = now + max(WHOLE_PASS_EVERY, (now - job.began_at) * REST_FACTOR)
        whole_due_at = min(whole_due_at, now + timedelta(days=1))
    job.renew(cursor="", synced_at=job.began_at, ended_at=now, whole_due_at=whole_due_at)


def _read_stale(platform: Platform, stale: StaleProduct) -> None:
    try:
        with fields.readable():
            products = platform.fetch_products(stale.reference)
    except NotTaken as reason:
        sync.list_skipped(platform.store, f"Product id {stale.reference}. {reason}")
    else:
        _save(platform, products)
        if not products:
            take_off_sale(platform.store, [stale.reference])
    # The row stays if another webhook has come since it was loaded.
    StaleProduct.objects.filter(pk=stale.pk, asked_at=stale.asked_at).delete()


def _save(platform: Platform, products: Sequence[Payload]) -> None:
    store, records = platform.store, []
    for product in products:
        try:
            with fields.readable():
                records.append(platform.read_product(product))
        except Ignored:
            pass
        except NotTaken as reason:
            sync.list_skipped(store, f"Product id {fields.text(product.get('id'))}. {reason}")
    save_products(records, store)
    saved = store.products.filter(external_id__in=[each.external_id for each in records])
    saved.update(read_at=timezone.now())
