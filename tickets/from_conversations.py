"""Opens, joins and updates tickets as a conversation goes on."""

from collections.abc import Collection
from contextlib import suppress
from datetime import datetime, timedelta

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from orders.models import Event, Order
from orders.numbers import order_key
from tickets import ticketing
from tickets.models import Conversation, IncomingMail, Ticket, TicketEvent

REOPENS_WITHIN = timedelta(days=30)  # applies only to tickets that were resolved automatically
WROTE = "the customer wrote"

Facts = dict[str, object]


@transaction.atomic
def open_ticket(
    locked: Conversation,
    issue: str,
    category: Ticket.Category,
    order: Order | None,
    now: datetime | None = None,
    trouble: str = "",
) -> tuple[Ticket, bool]:
    """Open a ticket, or join the one for this order and problem. Return it and if it is new."""
    now = now or timezone.now()
    known, placeholder = _existing_ticket(locked, category, order, now), placeholder_ticket(locked)
    if known is None and placeholder is None:
        known = _same_matter(locked, category, order, now)
    if known in (None, placeholder):
        facts: Facts = {"issue": issue, "category": category, "order": order, "trouble": trouble}
        try:
            if placeholder:
                return _reuse_placeholder(placeholder, facts, now), True
            return new_ticket(locked, facts, WROTE, now), True
        except ticketing.AlreadyOpen:  # by another conversation or the watch, this very moment
            return open_ticket(locked, issue, category, order, now, trouble)
    assert known
    known = _lock_standing(known)
    is_news = issue != known.issue and not known.history.filter(text=issue).exists()
    if is_news or not known.conversations.contains(locked):
        ticketing.note(known, WROTE, TicketEvent.Kind.JOINED, text=issue if is_news else "")
    known.conversations.add(locked)
    is_refiled = known.is_refiled and category == Ticket.Category.OTHER
    ticketing.change(known, WROTE, now, trouble=trouble or known.trouble, is_refiled=is_refiled)
    ticketing.await_staff(known, WROTE, now)
    return known, False


def placeholder_ticket(conversation: Conversation) -> Ticket | None:
    """Return the ticket that a mail thread got by default, if no report or staff added to it."""
    if not conversation.subject:
        return None
    added = TicketEvent.objects.filter(Q(kind=TicketEvent.Kind.JOINED) | Q(staff__isnull=False))
    own = Ticket.objects.filter(opened_for_mail__message__conversation=conversation).first()
    return None if own is None or added.filter(ticket=own).exists() else own


def join_delivery_tickets(locked: Conversation, numbers: list[str]) -> None:
    """Link the conversation to these orders' open delivery tickets."""
    theirs = Ticket.objects.unresolved().filter(order__key__in=[*map(order_key, numbers)])
    if not theirs.exists():  # as for most orders
        return
    for ticket in theirs.filter(Ticket.about(category=Ticket.Category.DELIVERY)).order_by("pk"):
        if not ticket.conversations.contains(locked):
            standing = _lock_standing(ticket)
            standing.conversations.add(locked)
            ticketing.note(standing, WROTE, TicketEvent.Kind.JOINED)


def _lock_standing(ticket: Ticket) -> Ticket:
    """Lock the ticket or, if staff have merged it since it was found, the one that stays."""
    locked = ticketing.lock(ticket.pk)
    return ticketing.lock(locked.merged_into_id) if locked.merged_into_id else locked


def follow_customer(locked: Conversation) -> None:
    """Reopen the conversation's tickets, because the customer has written."""
    if locked.sequence == 1:  # its first message, so it has no tickets yet
        return
    # After a delivery they may only be saying thanks. A dispute goes through `open_ticket`.
    lapsed = Q(closed_for__in=[Ticket.ClosedFor.SILENCE, Ticket.ClosedFor.RULE])
    linked = locked.tickets.filter(Ticket.UNRESOLVED | lapsed).order_by("pk")
    tickets = list(linked.exclude(category=Ticket.Category.TASK, status=Ticket.Status.OPEN))
    if locked.owner_id:  # no run will read whether this disputes a delivery, so a person must
        tickets += locked.tickets.filter(
            closed_for=Ticket.ClosedFor.DELIVERY, status_since__gt=timezone.now() - REOPENS_WITHIN
        )
    for ticket in tickets:
        with suppress(ticketing.AlreadyOpen):  # a newer ticket has taken its place
            ticketing.await_staff(ticket, WROTE)
            Event.objects.create(kind=Event.Kind.CUSTOMER_REPLIED, subject=str(ticket.pk))


def follow_reply(locked: Conversation, chosen: Collection[int]) -> None:
    """Mark the conversation's only ticket as answered, or those that staff chose."""
    tickets = list(locked.tickets.unresolved().without_tasks().order_by("pk"))
    for ticket in tickets:
        if len(tickets) == 1 or ticket.pk in chosen:
            ticketing.mark_answered(ticket)


def follow_resolution(locked: Conversation, staff: User) -> None:
    """Resolve the ticket that only asked for a person, if the conversation has exactly one."""
    asked = Q(category=Ticket.Category.OTHER) | Q(is_refiled=True)
    stands_for_it = Q(pk__in=locked.handoff_tickets.all()) | Q(source=Ticket.Source.EMAIL)
    own = locked.tickets.unresolved().without_tasks().filter(origin=locked, trouble="")
    tickets = list(own.filter(asked, stands_for_it))
    if len(tickets) == 1 and tickets[0].conversations.count() == 1:
        ticketing.change(tickets[0], staff, status=Ticket.Status.RESOLVED)


def new_ticket(locked: Conversation, facts: Facts, cause: ticketing.Cause, now: datetime) -> Ticket:
    ticket = Ticket(origin=locked, language=locked.language, **facts)
    ticket.source = locked.origin_channel.ticket_source
    ticket.customer = ticket.order.customer if ticket.order else locked.customer
    ticketing.create(ticket, cause, now).conversations.add(locked)
    return ticket


def _reuse_placeholder(placeholder: Ticket, facts: Facts, now: datetime) -> Ticket:
    """Put a real problem on a thread's placeholder ticket, which keeps its number."""
    afresh = {"status": Ticket.Status.OPEN, "parcel": None, "summary": "", "is_refiled": False}
    ticketing.change(placeholder, WROTE, now, **facts, **afresh)
    ticketing.await_staff(placeholder, WROTE, now)
    ticketing.note(placeholder, WROTE, TicketEvent.Kind.OPENED, text=placeholder.issue)
    IncomingMail.objects.filter(opened_ticket=placeholder).update(opened_ticket=None)
    Event.objects.create(kind=Event.Kind.TICKET_OPENED, subject=str(placeholder.pk))
    return placeholder


def _existing_ticket(
    locked: Conversation, category: Ticket.Category, order: Order | None, now: datetime
) -> Ticket | None:
    # Triage may have filed this conversation's own ticket under another category or order.
    own = (
        Q(origin=locked, trouble="", is_refiled=True) if category == Ticket.Category.OTHER else Q()
    )
    same = Ticket.about(order=order, category=category)
    same &= Q(order=order) if order else Q(conversations=locked)
    lapsed = ~Q(closed_for="") & Q(status_since__gt=now - REOPENS_WITHIN)
    reported = Ticket.objects.without_tasks().order_by("-pk")
    found = list(reported.filter(same | own, Ticket.UNRESOLVED | lapsed))
    return min(found, key=lambda ticket: ticket.status == Ticket.Status.RESOLVED, default=None)


def _same_matter(
    locked: Conversation, category: Ticket.Category, order: Order | None, now: datetime
) -> Ticket | None:
    """Find the conversation's ticket that a handoff, a follow-up or a new problem should join."""
    own = locked.tickets.unresolved().without_tasks().order_by("-pk")
    if category == Ticket.Category.OTHER:
        return own.filter(Q(order=order) | Q(order=None) if order else Q()).first()
    bare = own.filter(origin=locked, handoffs=locked, category=Ticket.Category.OTHER, order=None)
    if (handoff := bare.first()) is None or handoff.was_chosen("category"):
        return None
    with suppress(ticketing.AlreadyOpen):
        customer = order.customer if order else handoff.customer
        ticketing.change(handoff, WROTE, now, category=category, order=order, customer=customer)
        return handoff
    return None
