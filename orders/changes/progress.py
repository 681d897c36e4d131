"""Follows an agreed change to its end: a return comes back, and a refund is paid.

Deskhand moves no money by itself. `issue_refund` is the only way to a store's refund, and it needs
a member of staff.
"""

from collections.abc import Sequence
from datetime import datetime, timedelta
from decimal import Decimal
from uuid import UUID

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from orders.changes import lock
from orders.models import Event, OrderChange, StoreRefund
from orders.money import rounded
from orders.payments import added_tax
from orders.records import OrderRecord, RefundRecord
from orders.statuses import ChangeStatus, OrderStatus, Progress
from orders.webhooks import announce_change

ZERO = Decimal(0)
CLOCK_ERROR = timedelta(minutes=5)  # between a store's clock and ours


class NotPossible(Exception):
    """Nothing was done. The message tells staff or the shop's program why."""


def next_stages(change: OrderChange) -> Sequence[Progress]:
    """Returns the stages that the change has yet to reach. Any of them may be skipped."""
    stages = change.its_kind.stages(change) if change.status == ChangeStatus.DONE else ()
    reached = stages.index(Progress(change.progress)) if change.progress in stages else 0
    return stages[reached + 1 :]


@transaction.atomic
def move(key: UUID, stage: Progress) -> bool:
    """Moves a change on. Returns False if it is at that stage already, as after a double click."""
    change = lock(key)
    if change.progress == stage:
        return False
    if stage not in next_stages(change):
        now = change.get_progress_display() or change.get_status_display()
        raise NotPossible(f"{change} cannot go from “{now}” to “{stage.label}”.")
    if stage is Progress.REFUNDED and (job := store_refund(change)) and job.due_at:
        raise NotPossible("Its refund is being issued in the store. Wait for the result.")
    _reach(change, stage, timezone.now())
    return True


def follow_record(agreed: Sequence[OrderChange], record: OrderRecord) -> None:
    """Moves on the changes whose return or refund a store, a file or the API now reports."""
    unmatched = [each for each in agreed if each.its_kind.refund_due(each) != 0]
    refunds = list(record.refunds)
    # A refund that staff issued here is settled by its job, which knows it by its change's id.
    for job in StoreRefund.objects.filter(change__in=unmatched) if refunds else ():
        if job.due_at or job.done_at:
            unmatched.remove(job.change)
            if issued := _issued_by(job, refunds):
                refunds.remove(issued)
    for refund in refunds:
        fitting = [each for each in unmatched if _pays(each, refund.amount, refund.at)]
        # A refund that is known stays with its change, so that it cannot settle a second one.
        fitting.sort(
            key=lambda c: (c.progress_at == refund.at, _due(c), c.progress == Progress.REFUNDED)
        )
        if fitting and refund.at:
            unmatched.remove(paid := fitting[-1])
            _follow(paid, Progress.REFUNDED, refund.at)
    ended = {OrderStatus.RETURNED: Progress.RECEIVED, OrderStatus.REFUNDED: Progress.REFUNDED}
    for change in agreed if record.status in ended else ():
        _follow(change, ended[record.status], timezone.now())


def suggested_refund(change: OrderChange) -> Decimal | None:
    """Returns the refund that is due, with its share of any tax that was added to the prices."""
    kind, order = change.its_kind, change.its_order
    due = kind.refund_due(change)
    if due and change.items and (tax := added_tax(order)) and order.total:
        due += rounded((due + (change.fee or ZERO)) * tax / (order.total - tax), order.currency)
    return order.money(due)


def largest_refund(change: OrderChange) -> Decimal | None:
    """Returns the most that staff may enter, since they may waive a fee or add tax and shipping."""
    due, order = change.its_kind.refund_due(change), change.its_order
    if due is None:
        return order.money(order.total)
    tax = order.tax or change.former_tax
    extras = (change.fee, tax, order.shipping_cost) if change.items else ()
    return order.money(sum(filter(None, extras), due))


def store_refund(change: OrderChange) -> StoreRefund | None:
    return StoreRefund.objects.filter(change=change).select_related("issued_by").first()


def may_issue_refund(change: OrderChange) -> bool:
    """Returns whether staff may pay the change's refund through its store now."""
    store, job = change.order.store if change.order else None, store_refund(change)
    is_owed = change.its_kind.refund_due(change) != 0 and change.progress != Progress.REFUNDED
    never_sent = job is None or not (job.due_at or job.sent_at or job.done_at)
    is_connected = store is not None and store.has_credentials and store.writes_back
    return change.status == ChangeStatus.DONE and is_owed and is_connected and never_sent


@transaction.atomic
def issue_refund(key: UUID, staff: User, amount: Decimal) -> None:
    """Stores the job that pays a refund through the order's store. A change only ever has one."""
    change = lock(key)
    if not may_issue_refund(change):
        raise NotPossible("Its refund has been issued already, or none is due in a store.")
    most = largest_refund(change)
    if amount <= 0 or amount != rounded(amount, change.its_order.currency):
        raise NotPossible(
            "Enter an amount above zero, with no more decimals than its currency has."
        )
    if most is not None and amount > most:
        raise NotPossible(f"The refund cannot be more than {change.money(most)}.")
    StoreRefund.objects.filter(change=change).delete()  # one that the store surely never paid
    StoreRefund.objects.create(change=change, amount=amount, issued_by=staff)


@transaction.atomic
def refund_paid(job: StoreRefund) -> None:
    _reach(lock(job.change_id), Progress.REFUNDED, timezone.now())


def _issued_by(job: StoreRefund, refunds: Sequence[RefundRecord]) -> RefundRecord | None:
    """Returns the refund of the job's amount that is nearest in time to its sending."""
    sent_at = job.sent_at or job.created_at
    gaps = {
        abs(each.at - sent_at): each
        for each in refunds
        if each.amount == job.amount and each.at and each.at >= sent_at - CLOCK_ERROR
    }
    return gaps[min(gaps)] if gaps else None


def _pays(change: OrderChange, amount: Decimal, at: datetime | None) -> bool:
    """Returns whether a refund is this change's. A smaller one may be for something else."""
    is_later = at and change.confirmed_at and at >= change.confirmed_at.replace(microsecond=0)
    return bool(is_later) and ZERO < _due(change) <= amount <= (largest_refund(change) or ZERO)


def _due(change: OrderChange) -> Decimal:
    return change.its_kind.refund_due(change) or ZERO


def _follow(locked: OrderChange, stage: Progress, at: datetime) -> None:
    """A change from before returns were followed may be long over, so nobody is told of it."""
    _reach(locked, stage, at, is_news=bool(locked.progress))


def _reach(locked: OrderChange, stage: Progress, at: datetime, *, is_news: bool = True) -> None:
    if stage not in next_stages(locked):
        return
    locked.progress, locked.progress_at = stage, at
    locked.save(update_fields=["progress", "progress_at"])
    announce_change(locked, stage)
    if is_news and stage is not Progress.ON_ITS_WAY:  # they know that they have posted it
        Event.objects.create(kind=Event.Kind.CHANGE_DECIDED, subject=str(locked.pk))
