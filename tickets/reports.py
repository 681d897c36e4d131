"""What a conversation does to tickets: it opens or joins them, and its messages move them on."""

from contextlib import suppress
from datetime import datetime, timedelta
from uuid import UUID

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from orders.models import Event, Order
from orders.numbers import order_key
from orders.statements import statement
from tickets import ticketing
from tickets.models import Conversation, Message, Ticket, TicketEvent

REOPENS_WITHIN = timedelta(days=30)  # of Deskhand's closing it. What staff resolved stays resolved
WROTE = "the customer wrote"


@transaction.atomic
def open_ticket(
    locked: Conversation,
    issue: str,
    category: Ticket.Category,
    order: Order | None,
    now: datetime | None = None,
    trouble: str = "",
) -> tuple[Ticket, bool]:
    """Open a ticket, or join the one for this order and problem. True if it is new."""
    now = now or timezone.now()
    known = _known(locked, category, order, now)
    if known is None:
        source = Ticket.Source.EMAIL if locked.channel == "email" else Ticket.Source.CHAT
        ticket = Ticket(issue=issue, category=category, order=order, trouble=trouble)
        ticket.source, ticket.origin, ticket.language = source, locked, locked.language
        ticket.customer = order.customer if order else locked.customer
        try:
            ticketing.create(ticket, WROTE, now).conversations.add(locked)
        except ticketing.AlreadyOpen:  # by another conversation or the watch, this very moment
            return open_ticket(locked, issue, category, order, now, trouble)
        return ticket, True
    is_news = issue != known.issue and not known.history.filter(text=issue).exists()
    if is_news or not known.conversations.contains(locked):
        ticketing.note(known, WROTE, TicketEvent.Kind.JOINED, text=issue if is_news else "")
    known.conversations.add(locked)
    ticketing.change(known, WROTE, now, trouble=trouble or known.trouble)
    ticketing.await_staff(known, WROTE, now)
    return known, False


def join_delivery_tickets(locked: Conversation, numbers: list[str]) -> None:
    """A question about a parcel belongs with its ticket, even if nothing more is wrong."""
    for ticket in _about_deliveries(tuple(map(order_key, numbers))).all():
        if not ticket.conversations.contains(locked):
            ticket.conversations.add(locked)
            ticketing.note(ticket, WROTE, TicketEvent.Kind.JOINED)


def follow_message(locked: Conversation, message: Message) -> None:
    if message.staff_id:
        for ticket in locked.tickets.unresolved().order_by("pk"):
            ticketing.mark_answered(ticket)
    elif message.author == Message.Author.CUSTOMER:
        for ticket in _listening(locked.pk).all():
            with suppress(ticketing.AlreadyOpen):  # a newer ticket has taken its place
                ticketing.await_staff(ticket, WROTE)
                Event.objects.create(kind=Event.Kind.CUSTOMER_REPLIED, subject=str(ticket.pk))


@statement
def _about_deliveries(order_keys: tuple[str, ...]) -> QuerySet[Ticket]:
    unresolved = Ticket.objects.unresolved()
    return unresolved.filter(order__key__in=order_keys, category=Ticket.Category.DELIVERY)


@statement
def _listening(conversation_id: UUID) -> QuerySet[Ticket]:
    # After a delivery they may only be saying thanks. A dispute goes through `open_ticket`.
    lapsed = Q(closed_for__in=[Ticket.ClosedFor.SILENCE, Ticket.ClosedFor.RULE])
    linked = Ticket.objects.filter(conversations=conversation_id)
    return linked.filter(Ticket.UNRESOLVED | lapsed).order_by("pk")


def _known(
    locked: Conversation, category: Ticket.Category, order: Order | None, now: datetime
) -> Ticket | None:
    # Triage may have filed this conversation's own ticket under another category or order.
    own = (
        Q(origin=locked, trouble="", is_refiled=True) if category == Ticket.Category.OTHER else Q()
    )
    same = Q(order=order, category=category) & (Q() if order else Q(conversations=locked))
    lapsed = ~Q(closed_for="") & Q(status_since__gt=now - REOPENS_WITHIN)
    found = list(Ticket.objects.filter(same | own, Ticket.UNRESOLVED | lapsed).order_by("-pk"))
    return min(found, key=lambda ticket: ticket.status == Ticket.Status.RESOLVED, default=None)
