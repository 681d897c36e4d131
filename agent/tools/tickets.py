"""Tools that open, list and file tickets, and that hand a conversation to a person."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from typing import Annotated, Literal

from django.db.models import Q
from django.utils.timezone import localdate
from django.utils.translation import gettext_lazy
from pydantic import Field

from agent.core.facts import OrderFact, ParcelFact, Principal, TicketFact, TicketList, TicketStatus
from agent.core.goal import Intent, Question
from agent.core.problems import describe, problems, unreported
from agent.core.state import State
from agent.core.steps import Kind, Observation
from agent.tools.identity import EMAIL
from agent.tools.references import find_order, find_shipment
from agent.tools.tool import Context, tool
from orders.delivery import current_status
from orders.numbers import plain
from orders.statuses import OrderStatus, Trouble
from tickets import due_times, from_conversations, ticketing
from tickets.conversations import services
from tickets.due_times import next_opening
from tickets.models import Conversation, Ticket, TicketEvent

ForStaff = Annotated[
    str, Field(min_length=1, max_length=2000, description="What staff need to know, briefly")
]


PASSED_ON = gettext_lazy("Passed it to our team")
TICKETS_LISTED = 5
RECENT_MESSAGES = 6
TRIAGE = "triage"
TICKET_STANDING = {
    Ticket.Status.OPEN: "is open, and our team has it",
    Ticket.Status.WAITING: "waits for the customer's answer",
    Ticket.Status.RESOLVED: "is resolved",
}


def nothing_to_report(state: State) -> str | None:
    """Objects to a ticket if nothing is wrong. A request that code cannot read may need one."""
    if unreported(state) or any(each.intent is Intent.OPEN for each in state.goal.requests):
        return None
    if any(not ticket.handoff for ticket in state.facts(TicketFact)):
        return "Staff have a ticket for this already."
    return "Nothing observed so far is wrong, so there is nothing to open a ticket for."


@tool(progress=PASSED_ON, writes=True, objection=nothing_to_report, finer=("kind", "order_id"))
def create_ticket(
    context: Context,
    issue: ForStaff,
    kind: Literal["delivery", "damage", "change", "other"] | None = None,
    order_id: Annotated[str, Field(max_length=200, description="If it is about an order")] = "",
) -> Observation:
    """Ask staff to put right something that is wrong, such as a late, stalled or lost parcel."""
    state = context.state
    order = find_order(state, order_id) if order_id else None
    # A problem that the records show is filed as such, so rewording it makes no second ticket.
    for problem in problems(state):
        is_meant = kind in (None, problem.category) and (not order or order.number == problem.order)
        if is_meant and (problem in unreported(state) or kind or not unreported(state)):
            opened = open_ticket(context, issue, problem.order, problem.category, problem.trouble)
            why = f" The problem with order {problem.order}: {describe(problem)}."
            return replace(opened, summary=opened.summary + why)
    number = order.number if order else "" if kind else _order_in_hand(state)
    # Without this mark, the parcel watch would close the ticket of a delivered parcel.
    is_disputed = kind == "delivery" and order and current_status(order) is OrderStatus.DELIVERED
    trouble = Trouble.NOT_RECEIVED if is_disputed else ""
    return open_ticket(context, issue, number, kind or Ticket.Category.OTHER, trouble)


@tool(progress=gettext_lazy("Looked up your tickets"))
def get_tickets(context: Context) -> Observation:
    """List the customer's tickets, and how each stands."""
    conversation = context.subject if isinstance(context.subject, Conversation) else None
    return ticket_list(tickets_of(conversation, context.state.principal), context.now)


def tickets_of(conversation: Conversation | None, principal: Principal) -> list[Ticket]:
    """Returns this conversation's tickets and, for a verified customer, their others."""
    # A union uses both indexes, where an OR with a subquery would read every ticket.
    links = Ticket.conversations.through.objects.filter(conversation=conversation)
    keys = links.values_list("ticket", flat=True)
    if principal.verified:
        keys = keys.union(Ticket.objects.filter(customer=principal.customer_id).values_list("pk"))
    if not (found := list(keys)):
        return []
    # A mail thread has a ticket of its own, which holds no matter for staff once it is resolved.
    is_a_thread = Q(opened_for_mail__isnull=False, status=Ticket.Status.RESOLVED)
    newest = Ticket.objects.filter(pk__in=found, merged_into=None).exclude(is_a_thread)
    return list(newest.prefetch_related("order", "merged").order_by("-pk")[:TICKETS_LISTED])


def ticket_list(tickets: Sequence[Ticket], now: datetime) -> Observation:
    if not tickets:
        return Observation(Kind.EMPTY, "The customer has no tickets.")
    listed = [
        TicketStatus(
            number=ticket.number,
            status=ticket.status,
            order=ticket.order.number if ticket.order else "",
            opened_on=localdate(ticket.created_at),
            due_at=due_times.promised(ticket, now),
            merged=tuple(each.number for each in ticket.merged.all()),
        )
        for ticket in tickets
    ]
    summary = " ".join(
        f"Ticket {each.number}{each.order and f', about order {each.order},'} "
        f"{TICKET_STANDING[Ticket.Status(each.status)]}."
        + "".join(f" Ticket {number} was merged into it." for number in each.merged)
        for each in listed
    )
    return Observation(Kind.FOUND, summary, TicketList(tickets=tuple(listed)))


@tool(progress=gettext_lazy("Asked a person to take over"), writes=True)
def hand_off(context: Context, summary: ForStaff) -> Observation:
    """Pass the conversation to a person: when the customer asks for one, or no tool can help."""
    state = context.state
    issue = f"{summary}\n\nThe customer wrote: {_what_it_is_about(context)}"
    # A model may hand off in the very call that names its procedure, which is not stored yet.
    fitting = (each for each in state.goal.procedures if each.is_likely)
    if procedure := state.procedure or next(fitting, None):
        which = "The procedure" if state.procedure else "The procedure that fits best"
        issue += f"\n\n{which}: {procedure}\n{procedure.numbered_steps}"
    services.ask_for_person(context.conversation, issue)
    # If this run has a ticket or has found a problem, the person gets that one ticket.
    matters = [(each.order, each.category, each.trouble.value) for each in unreported(state)]
    matters += [(ticket.order, ticket.category, "") for ticket in state.facts(TicketFact)]
    matters.append((_order_in_hand(state), Ticket.Category.OTHER, ""))
    opened, conversation = (
        open_ticket(context, issue, *matters[0], is_handoff=True),
        context.conversation,
    )
    assert isinstance(opened.fact, TicketFact)
    handoff = replace(
        opened.fact,
        handoff=True,
        opens_at=next_opening(context.now),
        has_no_email=not conversation.email,
    )
    summary = f"A person on our team will take over. {opened.summary}"
    return Observation(Kind.FOUND, summary, handoff)


def _what_it_is_about(context: Context) -> str:
    """Adds a longer recent message, since a bare "Talk to a person" tells staff nothing."""
    said = context.state.goal.text
    written = context.conversation.messages.filter(author="customer", is_aside=False, mail_in=None)
    longest = max(
        written.reverse().values_list("text", flat=True)[:RECENT_MESSAGES], key=len, default=""
    )
    return said if len(longest) <= len(said) or longest in said else f"{longest}\n{said}"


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
    return next(iter([*(n for n in given if n in seen), *seen[::-1], *given]), "")


def open_ticket(
    context: Context,
    issue: str,
    number: str,
    category: str,
    trouble: str = "",
    *,
    is_handoff: bool = False,
) -> Observation:
    order = find_order(context.state, number) if number else None
    ticket, is_new = from_conversations.open_ticket(
        context.conversation, issue, Ticket.Category(category), order, context.now, trouble
    )
    if is_handoff:
        ticket.handoffs.add(context.conversation)
    fact = TicketFact(
        number=ticket.number,
        category=ticket.category,
        order=order.number if order else "",
        is_new=is_new,
        due_at=due_times.promised(ticket, context.now),
    )
    opened = "was opened for our team" if is_new else "was already open, and this was added to it"
    return Observation(Kind.FOUND, f"Ticket {ticket.number} {opened}.", fact)


@tool(progress="", writes=True, hidden=True)
def file_ticket(
    context: Context,
    category: str,
    priority: str,
    language: str,
    order: str,
    parcel: str,
    summary: str,
) -> Observation:
    """Record what triage found on its ticket. Whatever staff have chosen stays."""
    assert isinstance(context.subject, Ticket)
    ticket, state = ticketing.lock(context.subject.pk), context.state
    is_first_time = not ticket.summary
    if is_first_time:
        ticketing.note(ticket, TRIAGE, TicketEvent.Kind.TRIAGED)
    is_ranked = ticket.history.filter(field="priority").exclude(cause=TRIAGE).exists()
    is_ranked = is_ranked or ticket.was_chosen("priority")
    is_unranked = ticket.priority == Ticket.Priority.NORMAL and not is_ranked
    rank = Ticket.Priority[priority.upper()] if is_unranked else ticket.priority
    ticketing.change(ticket, TRIAGE, context.now, language=language, summary=summary, priority=rank)
    if not is_first_time:
        return Observation(Kind.FOUND, f"The summary of ticket {ticket} is up to date.")

    is_unfiled = ticket.category == Ticket.Category.OTHER and not ticket.was_chosen("category")
    fields: dict[str, object] = {"category": category} if is_unfiled else {}
    if not ticket.order and order and (record := find_order(state, order)):
        fields |= {"order": record, "customer": ticket.customer or record.customer}
    if any(getattr(ticket, name) != value for name, value in fields.items()):
        try:
            ticketing.change(ticket, TRIAGE, context.now, is_refiled=True, **fields)
        except ticketing.AlreadyOpen as clash:
            ticketing.note(ticket, TRIAGE, TicketEvent.Kind.COMMENTED, text=str(clash))
    shipment = find_shipment(state, parcel) if parcel and not ticket.parcel else None
    if shipment and shipment.order_id == ticket.order_id:
        ticketing.change(ticket, TRIAGE, context.now, parcel=shipment)
    filed = f"{ticket.get_category_display()}, with {ticket.get_priority_display()} priority"
    return Observation(Kind.FOUND, f"Ticket {ticket} is filed under {filed}.")
