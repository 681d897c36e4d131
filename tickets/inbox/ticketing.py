"""What staff do to a ticket. Each change leaves a line in its history."""

from django.contrib.auth.models import User
from django.db import IntegrityError, transaction

from tickets.inbox.actions import Refused
from tickets.models import Ticket, TicketEvent


@transaction.atomic
def create(ticket: Ticket, staff: User) -> None:
    if ticket.order and not ticket.customer:
        ticket.customer = ticket.order.customer
    _save(ticket)
    ticket.history.create(kind=TicketEvent.Kind.OPENED, staff=staff)


@transaction.atomic
def change(ticket: Ticket, staff: User, **fields: object) -> None:
    """Only these fields, so that what a colleague did to the others meanwhile stays."""
    locked = Ticket.objects.select_for_update().get(pk=ticket.pk)
    for name, value in fields.items():
        if getattr(locked, name) != value:
            old = _shown(locked, name)
            setattr(locked, name, value)
            new = _shown(locked, name)
            locked.history.create(
                kind=TicketEvent.Kind.CHANGED, staff=staff, field=name, old=old, new=new
            )
    _save(locked)


def comment(ticket: Ticket, staff: User, text: str) -> None:
    ticket.history.create(kind=TicketEvent.Kind.COMMENTED, staff=staff, text=text)


def _save(ticket: Ticket) -> None:
    try:
        with transaction.atomic():
            ticket.save()
    except IntegrityError as error:  # the agent opened one after the form was checked
        raise Refused(f"{ticket.order} already has an open ticket in this category.") from error


def _shown(ticket: Ticket, name: str) -> str:
    label = getattr(ticket, f"get_{name}_display", None)
    return str(label() if label else getattr(ticket, name) or "")
