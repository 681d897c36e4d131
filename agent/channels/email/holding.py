"""Mail that staff answer: the agent is not on, or the shop keeps its category for them."""

from dataclasses import dataclass

from agent.core.steps import Outcome
from agent.deciders.language import choose_language
from agent.deciders.parsing.requests import first_mail
from agent.runtime.goals import parser_for, said
from agent.runtime.runs import principal_of
from agent.triage.filing import category_of
from orders.numbers import order_key
from tickets import from_conversations
from tickets.conversations import services
from tickets.models import Conversation, Message, Ticket, TicketSettings


@dataclass(frozen=True)
class Matter:
    text: str
    category: Ticket.Category
    orders: list[str]


def is_held(locked: Conversation, message: Message) -> bool:
    held = TicketSettings.current().hold_mail
    if not held:
        return False
    if locked.needs_person and locked.tickets.unresolved().filter(category__in=held).exists():
        return True
    if (last := locked.runs.order_by("sequence").last()) and last.outcome == Outcome.NEEDS_INPUT:
        return False  # it answers the agent's question
    category = _matter(locked, message).category
    # Later in a thread, a "thanks" is no new matter.
    return category in held and (message.sequence == 1 or category != Ticket.Category.OTHER)


def file_for_staff(locked: Conversation, message: Message) -> None:
    """What a run would have seen to: the thread's language, and joining its parcel's ticket."""
    matter = _matter(locked, message)
    services.keep_language(locked, choose_language(matter.text, locked.language))
    if locked.customer is None or matter.category != Ticket.Category.DELIVERY:
        return
    about = locked.customer.tickets.filter(order__key__in=map(order_key, matter.orders))
    for ticket in about.filter(Ticket.UNRESOLVED, category=matter.category).order_by("pk"):
        from_conversations.open_ticket(locked, matter.text, matter.category, ticket.order)


def _matter(locked: Conversation, message: Message) -> Matter:
    subject = locked.subject if message.sequence == 1 else ""
    text = f"{subject}\n{said(message)}".strip()
    parser = parser_for(principal_of(locked), choose_language(text, locked.language))
    requests = first_mail(subject, said(message), parser)
    orders = [number for request in requests for number in request.orders]
    return Matter(text, category_of(text, requests, parser.language), orders)
