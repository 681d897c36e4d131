"""The steps that every job which writes to a store shares: send at most once, and read back."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction
from django.utils import timezone

from config.lib.http import RemoteError, Unreachable
from config.lib.jobs import ClaimLost
from orders.models import Order, StoreRefund, WriteBack
from orders.stores import fields, intake
from orders.stores.platform import NotTaken, Platform, Refused, Report, Throttled

NOT_CONNECTED = "The store is no longer connected."


@contextmanager
def at_most_once(job: WriteBack | StoreRefund) -> Iterator[None]:
    """Mark the job as sent before the block sends it, and undo that if the store did nothing.

    A worker that has lost its claim sends nothing, since the job may have gone to staff meanwhile.
    """
    row, now = type(job).objects.filter(pk=job.pk), timezone.now()
    with transaction.atomic():
        if not row.filter(sent_at=None).update(sent_at=now):
            raise ClaimLost
        job.renew(sent_at=now, error="")  # an earlier attempt's error says nothing of this one
    try:
        yield
    except (Unreachable, Throttled, Refused):
        row.update(sent_at=None)
        job.sent_at = None
        raise


@contextmanager
def preparing() -> Iterator[None]:
    """Wrap the reads that a store's class makes before it writes, since they change nothing."""
    try:
        with fields.readable():
            yield
    except (Throttled, Refused):
        raise
    except NotTaken as fault:
        raise Refused(str(fault)) from fault
    except RemoteError as fault:
        raise Unreachable(str(fault)) from fault


def read_back(platform: Platform, order: Order) -> Report:
    """Fetch the order from its store, and save it."""
    read_at = timezone.now()
    report = platform.read(platform.fetch(order.external_id))
    intake.take_order(platform.store, report, read_at)
    return report
