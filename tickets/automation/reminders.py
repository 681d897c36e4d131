"""Reminds staff of overdue tickets, and customers of tickets that wait for their answer."""

from collections import defaultdict
from datetime import datetime, timedelta
from functools import partial

from django.db import transaction
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from tickets import ticketing
from tickets.automation import batches, notices, rules
from tickets.inbox.staff import colleagues
from tickets.models import Ticket, TicketEvent, TicketSettings


def sweep() -> None:
    """Run the automation that depends on time: escalations, reminders and timed rules."""
    now = timezone.now()
    escalate_overdue(now)
    remind_or_close_waiting(now)
    rules.apply_timed(now)


def escalate_overdue(now: datetime) -> None:
    """Escalate each overdue ticket once. Each person gets one mail, however many there are."""
    overdue = Ticket.objects.filter(due_at__lt=now, is_escalated=False)
    if not overdue.exists():
        return
    readers: defaultdict[str, list[Ticket]] = defaultdict(list)
    with transaction.atomic():
        alerted = _alert_addresses()
        for ticket in overdue.select_for_update(skip_locked=True).order_by("pk")[: batches.BATCH]:
            with batches.skip_on_failure(ticket), transaction.atomic():
                for address in _escalate(ticket, alerted, now):
                    readers[address].append(ticket)
        for address, tickets in readers.items():
            what = f"Ticket {tickets[0]} is" if len(tickets) == 1 else f"{len(tickets)} tickets are"
            notices.tell_staff(address, f"{what} overdue", tickets)


def remind_or_close_waiting(now: datetime) -> None:
    desk = TicketSettings.current()
    waiting = Ticket.objects.filter(status=Ticket.Status.WAITING)
    quiet = waiting.filter(status_since__lt=now - timedelta(desk.remind_after_days))
    batches.for_each(quiet.filter(reminded_at=None), partial(_remind, now=now))
    reminded = waiting.filter(reminded_at__lt=now - timedelta(desk.close_after_days))
    batches.for_each(reminded, partial(_close, now=now))


def _escalate(locked: Ticket, alerted: list[str], now: datetime) -> list[str]:
    """Raise the ticket's priority, and return the addresses to alert."""
    higher = min(locked.priority + 1, Ticket.Priority.URGENT)
    ticketing.change(locked, "overdue", now, priority=higher, is_escalated=True)
    owner = colleagues("tickets.change_ticket").filter(pk=locked.owner_id or 0)
    addresses = sorted({*alerted, *owner.values_list("email", flat=True)} - {""})
    told = ", ".join(addresses) or "Nobody was mailed: no address is set for alerts."
    ticketing.note(locked, "overdue", TicketEvent.Kind.ESCALATED, text=told)
    return addresses


def _remind(locked: Ticket, now: datetime) -> None:
    with translation.override(locked.language or "en"):
        text = _(
            "We are still waiting for your answer about ticket %(ticket)s. If you need nothing "
            "more, there is no need to write: we will close it, and a reply opens it again."
        )
    notices.tell_customer(locked, text % {"ticket": locked.number}, "no answer yet")
    ticketing.change(locked, "no answer yet", now, reminded_at=now)


def _close(locked: Ticket, now: datetime) -> None:
    ticketing.close(locked, "no answer to the reminder", Ticket.ClosedFor.SILENCE, now)


def _alert_addresses() -> list[str]:
    if address := TicketSettings.current().alert_email:
        return [address]
    return list(colleagues("tickets.change_ticketsettings").values_list("email", flat=True))
