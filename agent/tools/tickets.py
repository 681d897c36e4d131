from dataclasses import replace
from typing import Annotated

from django.utils.translation import gettext_lazy
from pydantic import Field

from agent.core.facts import OrderFact, ParcelFact, TicketFact
from agent.core.goal import Intent, Question
from agent.core.problems import unreported
from agent.core.state import State
from agent.core.steps import Kind, Observation
from agent.core.updates import describe
from agent.tools.identity import EMAIL
from agent.tools.references import find_order
from agent.tools.tool import Context, tool
from orders.numbers import plain
from tickets import due, reports, services
from tickets.hours import next_opening
from tickets.models import Ticket

ForStaff = Annotated[
    str, Field(min_length=1, max_length=2000, description="What staff need to know, briefly")
]


def nothing_to_report(state: State) -> str | None:
    if unreported(state):
        return None
    if any(not ticket.handoff for ticket in state.facts(TicketFact)):
        return "Staff have a ticket for this already."
    if all(request.intent is not Intent.OPEN for request in state.goal.requests):
        return "Nothing observed so far is wrong, so there is nothing to open a ticket for."
    return None


@tool(progress=gettext_lazy("Passed it to our team"), writes=True, objection=nothing_to_report)
def create_ticket(context: Context, issue: ForStaff) -> Observation:
    """Ask staff to put right something that is wrong, such as a late, stalled or lost parcel."""
    # Code picks the order and the problem, so rewording the issue cannot make a second ticket.
    if problem := next(iter(unreported(context.state)), None):
        opened = _open(context, issue, problem.order, problem.category, problem.trouble)
        why = f" The problem with order {problem.order}: {describe(problem)}."
        return replace(opened, summary=opened.summary + why)
    return _open(context, issue, _order_in_hand(context.state), Ticket.Category.OTHER)


@tool(progress=gettext_lazy("Asked a person to take over"), writes=True)
def hand_off(context: Context, summary: ForStaff) -> Observation:
    """Pass the conversation to a person: when the customer asks for one, or no tool can help."""
    state = context.state
    issue = f"{summary}\n\nThe customer wrote: {state.goal.text}"
    services.ask_for_person(context.conversation, issue)
    # If this run has a ticket or has found a problem, the person gets that one ticket.
    matters = [(each.order, each.category, each.trouble.value) for each in unreported(state)]
    matters += [(ticket.order, ticket.category, "") for ticket in state.facts(TicketFact)]
    matters.append((_order_in_hand(state), Ticket.Category.OTHER, ""))
    opened, conversation = _open(context, issue, *matters[0]), context.conversation
    assert isinstance(opened.fact, TicketFact)
    handoff = replace(
        opened.fact,
        handoff=True,
        opens_at=next_opening(context.now),
        has_no_email=not conversation.email,
    )
    return replace(opened, fact=handoff)


def left_email(state: State) -> str:
    answers = " ".join(request.answer_to(Question.EMAIL) for request in state.goal.requests)
    return found[0] if (found := EMAIL.search(plain(answers))) else ""


@tool(
    progress=gettext_lazy("Noted your email address"),
    writes=True,
    hidden=True,
    objection=lambda state: None if left_email(state) else "The customer left no address.",
)
def leave_email(context: Context) -> Observation:
    """Keep the address at which a guest can be reached. It proves nothing about who they are."""
    context.conversation.advance(contact_email=left_email(context.state)[:254])
    return Observation(Kind.FOUND, "Staff have the address that the guest typed.")


def _order_in_hand(state: State) -> str:
    seen = [order.number for order in state.facts(OrderFact)]
    seen += [parcel.order for parcel in state.facts(ParcelFact)]
    given = [number for request in state.goal.requests for number in request.orders]
    return next(iter([*seen[::-1], *given]), "")


def _open(
    context: Context, issue: str, number: str, category: str, trouble: str = ""
) -> Observation:
    order = find_order(context.state, number) if number else None
    ticket, is_new = reports.open_ticket(
        context.conversation, issue, Ticket.Category(category), order, context.now, trouble
    )
    fact = TicketFact(
        number=ticket.number,
        category=ticket.category,
        order=order.number if order else "",
        is_new=is_new,
        due_at=due.promised(ticket, context.now),
    )
    opened = "was opened" if is_new else "was already open"
    return Observation(Kind.FOUND, f"Ticket {ticket.number} {opened} for our team.", fact)
