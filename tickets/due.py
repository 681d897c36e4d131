"""A ticket's clock. It runs while staff owe an answer, and counts only opening hours."""

from datetime import datetime, timedelta

from django.utils.timezone import localtime

from tickets.hours import Calendar
from tickets.models import OpeningHours, Ticket, TicketSettings


def start(ticket: Ticket, now: datetime) -> None:
    """From where it was paused, or afresh. A clock that is running is left alone."""
    if ticket.due_at is None and ticket.status == Ticket.Status.OPEN:
        ticket.due_at = _after(ticket.time_left or _target(ticket), now)
        ticket.time_left, ticket.is_escalated = None, False


def pause(ticket: Ticket, now: datetime) -> None:
    if ticket.due_at:
        ticket.time_left, ticket.due_at = Calendar.current().open_time(now, ticket.due_at), None


def stop(ticket: Ticket) -> None:
    ticket.due_at = ticket.time_left = None


def follow_priority(ticket: Ticket, former: int, now: datetime) -> None:
    """A due time that the customer may have been promised only ever comes forward."""
    extra = _target(ticket) - TicketSettings.current().target(former)
    if ticket.due_at and extra > timedelta() and _may_move_back(ticket):
        ticket.due_at = _after(extra, ticket.due_at)
    elif ticket.due_at:
        ticket.due_at = min(ticket.due_at, _after(_target(ticket), now))
    elif ticket.time_left:
        ticket.time_left = min(ticket.time_left, _target(ticket))


def promised(ticket: Ticket, now: datetime) -> datetime | None:
    """The time to tell a customer. A shop that has not said when it is there promises none."""
    is_ahead = ticket.due_at and ticket.due_at > now
    return localtime(ticket.due_at) if is_ahead and OpeningHours.objects.exists() else None


def _may_move_back(ticket: Ticket) -> bool:
    may_be_promised = ticket.conversations.exists() and OpeningHours.objects.exists()
    return not (may_be_promised or ticket.is_escalated)


def _target(ticket: Ticket) -> timedelta:
    return TicketSettings.current().target(ticket.priority)


def _after(open_time: timedelta, now: datetime) -> datetime:
    """To the minute, as a customer is told it."""
    return Calendar.current().after(now.replace(second=0, microsecond=0), open_time)
