"""Works out what a ticket is about, as the goal of its triage run."""

from dataclasses import replace

from agent.core.facts import Principal, TicketFact
from agent.core.goal import Claim, Goal, Intent, Request
from agent.deciders.language import choose_language
from agent.deciders.parsing.mentions import find_mentions
from agent.deciders.parsing.requests import SMALL_TALK, RequestParser, first_mail
from agent.models import Run
from agent.runtime.goals import parser_for
from orders.statuses import OrderStatus
from tickets.conversations.services import MAX_MESSAGE_CHARACTERS
from tickets.models import Conversation, Message, Ticket, TicketEvent

MESSAGES_READ = 3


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
