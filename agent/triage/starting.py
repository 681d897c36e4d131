"""Starts a ticket's triage run, and works out whose orders it may see and what it is about."""

from dataclasses import replace
from datetime import datetime

from django.conf import settings
from django.utils import timezone

from agent.core.codec import dump
from agent.core.facts import Principal, TicketFact
from agent.core.goal import Claim, Goal, Intent, Request
from agent.core.steps import Outcome
from agent.deciders.language import choose_language
from agent.deciders.parsing.mentions import OwnRecords, find_mentions
from agent.deciders.parsing.requests import SMALL_TALK, RequestParser, first_mail
from agent.models import Run
from agent.runtime.goals import parser_for
from agent.runtime.runs import principal_of
from orders.models import Order
from orders.numbers import order_key, tracking_key
from orders.statuses import OrderStatus
from tickets import ticketing
from tickets.conversations.services import MAX_MESSAGE_CHARACTERS
from tickets.models import Conversation, Message, Ticket, TicketEvent

NEW_TICKET, PARCEL_CHANGED = "new ticket", "parcel changed"
MESSAGES_READ = 3


def start(ticket_id: int, trigger: str, now: datetime | None = None) -> Run | None:
    """Start a run. It replaces one that is under way, and keeps its trigger for the rules."""
    if not Ticket.objects.filter(pk=ticket_id).exists():
        return None
    ticket = ticketing.lock(ticket_id)
    running = ticket.runs.filter(outcome=Outcome.RUNNING)
    trigger = running.values_list("trigger", flat=True).first() or trigger
    running.update(outcome=Outcome.SUPERSEDED, finished_at=timezone.now())
    return ticket.runs.create(
        trigger=trigger,
        principal=dump(_requester(ticket)),
        toolset="triage",
        clock=now or timezone.now(),
        playbooks=settings.DESKHAND_PLAYBOOKS,
    )


def read_goal(run: Run, principal: Principal, _model: object) -> Goal:
    assert run.ticket
    ticket, written = run.ticket, _written(run.ticket)
    text = written or ticket.issue
    order = ticket.order.number if ticket.order else ""
    language = choose_language(written, ticket.language or _usual_language(ticket))
    if order and ticket.category != Ticket.Category.OTHER:
        requests = [_about_order(ticket, text, order, principal)]
    else:
        requests = _asked_in(text, _subject(ticket), order, parser_for(principal, language))
    known = TicketFact(number=ticket.number, category=ticket.category, order=order, is_new=False)
    return Goal(
        text=text,
        requests=tuple(requests),
        language=language,
        draft=True,
        inherited=(known,),
    )


def _requester(ticket: Ticket) -> Principal:
    """The run sees only what the ticket's customer could see for themselves."""
    if ticket.source in (Ticket.Source.CHAT, Ticket.Source.EMAIL):
        return principal_of(ticket.origin) if ticket.origin else Principal()
    return Principal(customer_id=ticket.customer_id or _customer_named(ticket.issue))


def _customer_named(issue: str) -> int | None:
    found = find_mentions(issue, OwnRecords({}, {}))
    named = Order.objects.filter(key__in=map(order_key, found.labelled)) | Order.objects.filter(
        shipments__key__in=map(tracking_key, found.parcels)
    )
    customers = set(named.values_list("customer", flat=True))
    return customers.pop() if len(customers) == 1 else None


def _written(ticket: Ticket) -> str:
    if ticket.origin is None:
        return ""
    messages = ticket.origin.messages.filter(author=Message.Author.CUSTOMER, is_aside=False)
    opened = ticket.history.filter(kind=TicketEvent.Kind.OPENED).last() or ticket
    newest = messages.filter(created_at__lte=opened.created_at).reverse()[:MESSAGES_READ]
    lines = [_subject(ticket), *(each.text_for_agent for each in list(newest)[::-1])]
    return "\n".join(lines).strip()[-MAX_MESSAGE_CHARACTERS:]


def _subject(ticket: Ticket) -> str:
    return ticket.origin.subject if ticket.origin and ticket.source == Ticket.Source.EMAIL else ""


def _asked_in(text: str, subject: str, order: str, parser: RequestParser) -> list[Request]:
    named = (order,) if order else find_mentions(text, parser.own).labelled
    read = first_mail(subject, text.removeprefix(subject).strip(), parser)
    asked = [each for each in read if each.intent not in SMALL_TALK]
    return [
        replace(request, orders=request.orders or named)
        for request in asked or [Request(Intent.HUMAN, text)]
    ]


def _about_order(ticket: Ticket, text: str, order: str, principal: Principal) -> Request:
    is_about_money = principal.verified and _may_await_refund(ticket)
    claims = (Claim.DISPUTES_DELIVERY,) if ticket.is_disputed else ()
    intent = Intent.REFUND_STATUS if is_about_money else Intent.ORDER_STATUS
    return Request(intent, text, (order,), claims=claims)


def _may_await_refund(ticket: Ticket) -> bool:
    """A new address, or other items for an order that has yet to ship, leaves none to ask about."""
    if change := ticket.task_for:
        kind = change.its_kind
        return kind.involves_refund or kind.refund_due(change) != 0
    is_unshipped = ticket.order and OrderStatus(ticket.order.status).unshipped
    return ticket.is_task or (ticket.category == Ticket.Category.CHANGE and not is_unshipped)


def _usual_language(ticket: Ticket) -> str:
    theirs = Conversation.objects.filter(customer=ticket.customer_id).exclude(customer=None)
    spoken = theirs.exclude(language="").order_by("last_message_at")
    return spoken.values_list("language", flat=True).last() or ""
