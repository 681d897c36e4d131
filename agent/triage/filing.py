"""Chooses a ticket's category, priority and summary from what its run found, with no model."""

from collections.abc import Iterable

from django.utils.text import Truncator

from agent.core.facts import OrderFact, ParcelFact
from agent.core.goal import CHANGES, Intent, Request
from agent.core.problems import problems
from agent.core.state import State
from agent.core.steps import Action, Kind
from agent.deciders.parsing.requests import raises_topic
from agent.languages.phrases import says
from orders.models import ShopPolicy
from orders.statuses import Trouble
from tickets.models import Ticket

GRAVE = (Trouble.LOST, Trouble.DAMAGED, Trouble.NOT_RECEIVED, Trouble.RETURNED_TO_SENDER)
SUMMARY_CHARACTERS = 1000


def filing(ticket: Ticket, state: State) -> tuple[Action, str]:
    """Return the action that files the ticket, and the reason for its priority."""
    orders, parcels = state.facts(OrderFact), state.facts(ParcelFact)
    numbers = {order.number for order in orders} | {parcel.order for parcel in parcels}
    troubled = [parcel for parcel in parcels if parcel.trouble] or parcels
    priority, why = _priority(ticket, state)
    action = Action.of(
        "file_ticket",
        category=_category(ticket, state),
        priority=priority.label.lower(),
        language=state.goal.language,
        order=numbers.pop() if len(numbers) == 1 else "",
        parcel=troubled[0].tracking_number if len(troubled) == 1 else "",
        summary=_summary(ticket, state),
    )
    return action, why


def _category(ticket: Ticket, state: State) -> str:
    if ticket.category != Ticket.Category.OTHER:
        return ticket.category
    if problem := next(problems(state), None):
        return problem.category
    return category_of(state.goal.text, state.goal.requests, state.goal.language)


def category_of(text: str, requests: Iterable[Request], language: str) -> Ticket.Category:
    """Choose a category from the customer's words, without looking at any record."""
    intents = {request.likely for request in requests}
    if Intent.ITEM_PROBLEM in intents or says(text, language, "damaged", "faulty"):
        return Ticket.Category.DAMAGE
    if intents & {*CHANGES, Intent.REFUND_STATUS}:
        return Ticket.Category.CHANGE
    return Ticket.Category.DELIVERY if Intent.ORDER_STATUS in intents else Ticket.Category.OTHER


def _priority(ticket: Ticket, state: State) -> tuple[Ticket.Priority, str]:
    policy = ShopPolicy.current()
    troubles = {ticket.trouble, *(problem.trouble for problem in problems(state))}
    orders = state.facts(OrderFact)
    changes = any(request.likely in CHANGES for request in state.goal.requests) or any(
        order.changes for order in orders
    )
    if raises_topic(state.goal.text, policy.handoff_topics, state.goal.language):
        return Ticket.Priority.URGENT, "It raises a topic that always goes to a person"
    if troubles.intersection(GRAVE):
        return Ticket.Priority.HIGH, "The goods will not reach the customer as things stand"
    if changes and any(order.status.may_be_unshipped for order in orders):
        return Ticket.Priority.HIGH, "A change has to be seen to before the order ships"
    if any((order.total or 0) > policy.approval_limit(order.currency) for order in orders):
        return Ticket.Priority.HIGH, "The order is a large one"
    if troubles == {Trouble.UNCOLLECTED}:
        return Ticket.Priority.LOW, "The parcel only waits to be collected"
    return Ticket.Priority.NORMAL, "Nothing makes it pressing"


def _summary(ticket: Ticket, state: State) -> str:
    written = filter(None, (state.goal.text or ticket.issue).splitlines())
    said = Truncator(" / ".join(written)).chars(200)
    lines = [f"The customer wrote: “{said}”"] if ticket.origin_id else []
    lines += [
        step.observation.for_staff
        for step in state.steps
        if step.observation and isinstance(step.observation.fact, OrderFact | ParcelFact)
    ]
    lines += [
        f"Not checked: {seen.for_staff}" for _, seen in state.results if seen.kind is Kind.ERROR
    ]
    return Truncator("\n".join(lines) or said).chars(SUMMARY_CHARACTERS)
