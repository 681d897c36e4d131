"""Pays the refunds that staff have issued, through the order's store and exactly once.

A refund carries its change's id. Every attempt looks for that id in the store first, which also
covers a job that a restored backup brings back, or that staff issue a second time.
"""

from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal

from django.db import transaction

from config.lib import jobs
from config.lib.http import RemoteError
from orders.changes import progress
from orders.models import StoreRefund
from orders.statuses import Progress
from orders.stores import fields, sending
from orders.stores.platform import (
    Ignored,
    InDoubt,
    NotTaken,
    Platform,
    RefundReport,
    Refunds,
    Refused,
)
from orders.stores.registry import platform_of

UNCONFIRMED = "It was sent, and the store does not show it."
UNPAID = "The store has recorded the refund, but does not show the money as sent."


def pay_due() -> None:
    jobs.run_due(StoreRefund.objects.all(), _attempt)


def _attempt(job: StoreRefund) -> None:
    store = job.change.its_order.store
    if store is None or not store.has_credentials:
        job.give_up(error=sending.NOT_CONNECTED)
        return
    platform = platform_of(store)
    try:
        with fields.readable():
            ours = _find_or_send(platform, job)
    except (RemoteError, NotTaken, Ignored) as fault:
        job.renew(due_at=job.due_at, error=platform.describe(fault)[: jobs.ERROR_CHARACTERS])
        if isinstance(fault, Refused | NotTaken | InDoubt):
            job.give_up()
        return
    if ours is None:
        job.fail(job.error or UNCONFIRMED)  # why the sending failed says more
    elif not ours.is_paid:
        job.fail(UNPAID, sent_at=job.sent_at or ours.at)
    else:
        _finish(platform, job, ours)


def _find_or_send(platform: Platform, job: StoreRefund) -> RefundReport | None:
    """Return the change's refund as the store shows it, after sending it if it never was sent."""
    order, key = job.change.its_order, str(job.change_id)
    if not job.sent_at:
        sending.read_back(platform, order)
        refunds = platform.refunds(order.external_id)
        if ours := _with_key(refunds, key):
            return ours
        _check(platform, job, refunds)
        with sending.at_most_once(job):
            platform.refund(order.external_id, job.amount, order.currency, key)
    return _with_key(platform.refunds(order.external_id), key)


def _with_key(refunds: Refunds, key: str) -> RefundReport | None:
    return next((each for each in refunds.made if key in each.note), None)


def _check(platform: Platform, job: StoreRefund, refunds: Refunds) -> None:
    """Raise `Refused` if the customer may have the money already, or the store cannot pay it."""
    order = job.change.its_order
    job.change.refresh_from_db(fields=["progress"])
    if not platform.store.writes_back:
        raise Refused("Making changes in the store was switched off.")
    if other := next(_unseen(job, refunds), None):
        raise Refused(
            f"The store shows another refund, of {order.money(other.amount)} {order.currency}, "
            "that Deskhand did not show when this one was issued. Check what it was for."
        )
    if job.change.progress == Progress.REFUNDED:
        raise Refused("It has been marked as refunded in the meantime.")
    if job.amount <= 0:
        raise Refused("A refund must be above zero.")
    if refunds.refundable < job.amount:
        left = order.money(max(refunds.refundable, Decimal()))
        raise Refused(f"The store has only {left} {order.currency} left to refund on this order.")


def _unseen(job: StoreRefund, refunds: Refunds) -> Iterator[RefundReport]:
    """Yield the refunds that someone else made since the confirmation, and that staff did not see.

    Staff saw the oldest refunds, up to the sum that the order had when they clicked.
    """
    since = (job.change.confirmed_at or job.created_at) - progress.CLOCK_ERROR
    keys = [str(key) for key in job.change.its_order.changes.values_list("pk", flat=True)]
    seen = job.refunded_before or Decimal()
    for each in sorted(refunds.made, key=lambda each: each.at):
        seen -= each.amount
        if seen < 0 and each.at >= since and not any(key in each.note for key in keys):
            yield each


def _finish(platform: Platform, job: StoreRefund, ours: RefundReport) -> None:
    # The money has moved, so a failure here must not hide it. The next sync reads the order.
    with suppress(RemoteError, NotTaken, Ignored), fields.readable():
        sending.read_back(platform, job.change.its_order)
    with transaction.atomic():
        job.finish(amount=ours.amount, sent_at=job.sent_at or ours.at)
        progress.refund_paid(job)  # which does nothing a second time
