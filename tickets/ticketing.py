"""Creates and changes tickets, and records each change and its cause in the ticket's history."""

from collections.abc import Iterable
from datetime import datetime

from django.contrib.auth.models import User
from django.db import IntegrityError, transaction
from django.utils import timezone

from orders.delivery import whereabouts
from orders.models import Event
from orders.webhooks import announce
from tickets import due_times
from tickets.models import Tag, Ticket, TicketEvent

Cause = User | str  # a member of staff, or what made Deskhand act


class AlreadyOpen(Exception):
    """The order has another open ticket in this category, or this one was merged into another.

    Nothing was saved.
    """


def lock(ticket_id: int) -> Ticket:
    return Ticket.objects.select_for_update().get(pk=ticket_id)


@transaction.atomic
def create(ticket: Ticket, by: Cause, now: datetime | None = None) -> Ticket:
    ticket.status_since = now = now or timezone.now()
    if ticket.order:
        ticket.customer = ticket.customer or ticket.order.customer
        ticket.whereabouts = whereabouts(ticket.order)
    due_times.start(ticket, now)
    _save(ticket)
    note(ticket, by, TicketEvent.Kind.OPENED)
    Event.objects.create(kind=Event.Kind.TICKET_OPENED, subject=str(ticket.pk))
    _announce("ticket.opened", ticket)
    return ticket


@transaction.atomic
def change(ticket: Ticket, by: Cause, now: datetime | None = None, **fields: object) -> None:
    """Save only these fields, so that other people's edits to the rest are kept."""
    locked, now = lock(ticket.pk), now or timezone.now()
    changed = [name for name, value in fields.items() if getattr(locked, name) != value]
    if locked.merged_into_id and "status" in changed:
        raise AlreadyOpen(f"{locked} was merged into {locked.merged_into}. Carry on there.")
    former_priority = locked.priority
    for name in changed:
        old = _shown(locked, name)
        setattr(locked, name, fields[name])
        if name in Ticket.IN_HISTORY:
            note(
                locked, by, TicketEvent.Kind.CHANGED, field=name, old=old, new=_shown(locked, name)
            )
    if "order" in changed and locked.order:
        locked.whereabouts = whereabouts(locked.order)
    if "customer" in changed or "origin" in changed:
        locked.draft = ""  # it was written for another reader
    if "priority" in changed:
        due_times.follow_priority(locked, former_priority, now)
    if "category" in changed and locked.is_task:
        due_times.start(locked, now)
    if "status" in changed:
        locked.status_since, locked.reminded_at = now, None
        locked.closed_for = str(fields.get("closed_for", ""))
        _follow_status(locked, now)
    if changed:
        _save(locked)
    if set(changed).intersection(Ticket.IN_HISTORY):
        _announce("ticket.updated", locked)
    ticket.refresh_from_db()


def close(ticket: Ticket, cause: str, reason: Ticket.ClosedFor, now: datetime) -> None:
    """Resolve a ticket automatically. The customer can reopen such a ticket."""
    change(ticket, cause, now, status=Ticket.Status.RESOLVED, closed_for=reason)


def set_tags(ticket: Ticket, by: Cause, tags: Iterable[Tag]) -> None:
    old = ", ".join(map(str, ticket.tags.all()))
    ticket.tags.set(tags)
    if (new := ", ".join(map(str, ticket.tags.all()))) != old:
        note(ticket, by, TicketEvent.Kind.CHANGED, field="tags", old=old, new=new)


def note(ticket: Ticket, by: Cause, kind: TicketEvent.Kind, **fields: str) -> None:
    who = {"cause": by[:200]} if isinstance(by, str) else {"staff": by}
    ticket.history.create(kind=kind, **who, **fields)


@transaction.atomic
def await_staff(ticket: Ticket, by: Cause, now: datetime | None = None) -> None:
    """Reopen the ticket and start its clock, because staff owe an answer again."""
    change(ticket, by, now, status=Ticket.Status.OPEN)
    due_times.start(ticket, now or timezone.now())
    ticket.save()


@transaction.atomic
def mark_answered(ticket: Ticket) -> None:
    """Stop the clock and drop the draft. A task's clock runs on, since a reply does not do it."""
    locked = lock(ticket.pk)
    if not locked.is_task:
        due_times.stop(locked)
    locked.draft = ""
    locked.save()


def _follow_status(ticket: Ticket, now: datetime) -> None:
    match ticket.status:
        case Ticket.Status.OPEN:
            due_times.start(ticket, now)
        case Ticket.Status.WAITING:
            due_times.pause(ticket, now)
        case Ticket.Status.RESOLVED:
            due_times.stop(ticket)
            ticket.draft = ""


def _save(ticket: Ticket) -> None:
    try:
        with transaction.atomic():
            ticket.save()
    except IntegrityError as error:
        raise AlreadyOpen(f"{ticket.order} already has an open ticket in this category.") from error


def _announce(event: str, ticket: Ticket) -> None:
    announce(event, as_json(ticket))


def as_json(ticket: Ticket) -> dict[str, object]:
    """Returns what other programs are told of a ticket."""
    return {
        "number": ticket.number,
        "status": ticket.status,
        "priority": ticket.get_priority_display().lower(),
        "category": ticket.category,
        "order": ticket.order.number if ticket.order else None,
        "customer_email": ticket.customer.email if ticket.customer else None,
        "issue": ticket.issue,
        "due_at": ticket.due_at,
    }


def _shown(ticket: Ticket, name: str) -> str:
    label = getattr(ticket, f"get_{name}_display", None)
    return str(label() if label else getattr(ticket, name) or "")
