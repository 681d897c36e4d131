"""Records answers to proposed changes, and opens the task that each one leaves for staff."""

from contextlib import suppress
from datetime import datetime
from uuid import UUID

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from orders import changes
from orders.changes import progress
from orders.models import OrderChange, ShopPolicy
from orders.statuses import ChangeStatus, Progress
from tickets import due_times, from_conversations, packing_tasks, ticketing
from tickets.models import Conversation, Ticket, TicketEvent

FOR_STAFF = (ChangeStatus.REQUESTED, ChangeStatus.TO_MAKE)


def answer(locked: Conversation, key: UUID, *, agreed: bool, now: datetime) -> OrderChange:
    change, leaves_work = changes.answer(key, agreed=agreed, now=now)
    if leaves_work:
        _follow_up(locked, change)
    return change


@transaction.atomic
def decide(
    change: OrderChange, staff: User, *, approved: bool, note: str = "", remedy: str = ""
) -> OrderChange:
    locked = lock_origin(change)  # before the order's lock, as a run takes them
    change, leaves_work = changes.decide(
        change.pk, staff, approved=approved, note=note, now=timezone.now(), remedy=remedy
    )
    if leaves_work:
        _follow_up(locked, change)
    return change


@transaction.atomic
def follow_up(key: str) -> None:
    """Opens the task for a change whose store or call made, refused or contradicted it."""
    change = OrderChange.objects.get(pk=key)
    locked = lock_origin(change)
    change = changes.lock(change.pk)
    if change.its_kind.needs_follow_up(change, has_task=ticket_of(change) is not None):
        _follow_up(locked, change, change.its_kind.staff_wording.sender)


def lock_origin(change: OrderChange) -> Conversation | None:
    """Locks the change's conversation, unless it had none or the retention period has taken it."""
    if change.origin is None:
        return None
    return Conversation.objects.select_for_update().filter(pk=change.origin).first()


def make_for_staff(locked: Conversation | None, change: OrderChange, now: datetime) -> None:
    """Carries out a change that staff made, and opens the task that it leaves."""
    assert change.made_by
    change.origin = locked.pk if locked else None
    if changes.make_for_staff(change, now):
        _follow_up(locked, change, change.made_by)


def follow_progress(change: OrderChange) -> None:
    """Starts a task's clock when its return has come back, and resolves it when all is done."""
    _end_packing_tasks(change)
    if (ticket := ticket_of(change)) is None:
        return
    if change.progress == Progress.RECEIVED:
        ticketing.await_staff(ticket, "the return came back")
    if (outcome := change.its_kind.outcome(change)) and not _has_other_work(ticket):
        ticketing.change(ticket, f"{change} is {outcome}", status=Ticket.Status.RESOLVED)


def ticket_of(change: OrderChange) -> Ticket | None:
    """Returns a change's task, or the ticket on which a claim was reported."""
    return Ticket.objects.filter(Q(task_for=change) | Q(claims=change)).order_by("pk").last()


def changes_on(ticket: Ticket) -> QuerySet[OrderChange]:
    own = Q(pk=ticket.task_for_id) | Q(pk__in=ticket.claims.all())
    return OrderChange.objects.filter(own).select_related("order__store")


def task(change: OrderChange) -> str:
    """Returns what staff have to do about an agreed change."""
    if change.status == ChangeStatus.TO_MAKE:
        return change.its_kind.task_to_make(change)
    if (job := progress.store_refund(change)) and not (job.due_at or job.done_at):
        doubt = "Check in the store whether it was paid" if job.sent_at else "Nothing was paid"
        return f"{change}: its refund did not go through. {job.error} {doubt}."
    if change.trouble:
        return (
            f"{change}: the customer was told that this is done. {change.trouble} "
            "Put it right, or tell them."
        )
    return f"{change} is agreed. {change.its_kind.task_for(change, ShopPolicy.current())}"


def details(change: OrderChange) -> str:
    """Describes a change, with what to check first if it waits for approval."""
    is_requested = change.status == ChangeStatus.REQUESTED
    check = change.its_kind.to_check(change, ShopPolicy.current()) if is_requested else ""
    return f"{summary(change)} {check and check.rstrip('.') + '.'}".strip()


def summary(change: OrderChange) -> str:
    """Describes a change and its amounts, with no query."""
    parts = list(filter(None, change.its_kind.describe(change)))
    if change.is_before_tax and change.amount and change.difference != 0:
        parts.append("That is before tax")
    return " ".join(part if part.endswith((".", "”")) else f"{part}." for part in parts)


def _follow_up(
    locked: Conversation | None, change: OrderChange, cause: ticketing.Cause = "an agreed change"
) -> None:
    """Opens the change's one task, or reopens it if the change needs more work."""
    _end_packing_tasks(change)
    issue = f"{task(change)} {details(change)}".strip()
    facts = {"category": Ticket.Category.TASK, "order": change.order, "task_for": change}
    if ticket := ticket_of(change):
        with suppress(ticketing.AlreadyOpen):  # a claim's ticket has a successor, so it gets a task
            _reopen(ticket, issue, cause)
            return
    if locked:
        ticket = from_conversations.new_ticket(
            locked, {"issue": issue, **facts}, cause, timezone.now()
        )
    else:
        ticket = ticketing.create(Ticket(issue=issue, customer=change.customer, **facts), cause)
    if Progress.RECEIVED in progress.next_stages(change) and ShopPolicy.current().explains_returns:
        due_times.stop(ticket)  # staff have nothing to do until it is back
        ticket.save()


@transaction.atomic
def _end_packing_tasks(change: OrderChange) -> None:
    """Acts at once on a cancellation. The parcel watch finds those that a store or file reports."""
    if change.its_kind.ends_order:
        for task in packing_tasks.of_closed_orders().filter(task_for__order=change.order):
            packing_tasks.end(ticketing.lock(task.pk), timezone.now())


@transaction.atomic
def _reopen(ticket: Ticket, issue: str, cause: ticketing.Cause) -> None:
    ticketing.await_staff(ticket, cause)
    if not ticket.is_task:
        ticketing.note(ticket, cause, TicketEvent.Kind.COMMENTED, text=issue)
    elif issue not in ticket.issue:
        ticketing.change(ticket, cause, issue=f"{issue}\n\nEarlier: {ticket.issue}")


def _has_other_work(ticket: Ticket) -> bool:
    """A claim's ticket may also hold another claim, or a problem that the carrier reported."""
    undecided = Q(status=ChangeStatus.REQUESTED) | Q(progress=Progress.APPROVED)
    has_claims = ticket.claims.filter(undecided).exists()
    return bool(ticket.trouble) or has_claims or ticket.holds_other_matters()
