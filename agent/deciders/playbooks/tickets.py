"""Playbooks that open a ticket for staff, or tell the customer the status of one."""

import re

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from agent.core.facts import OrderFact, ParcelFact, TicketFact, TicketList, TicketStatus
from agent.core.goal import Question, Request
from agent.core.problems import describe, problems, unreported
from agent.core.state import State
from agent.core.steps import Action, Button
from agent.deciders.parsing.answers import resolution_in
from agent.deciders.parsing.consent import PROBLEMS
from agent.deciders.parsing.requests import TICKET_NUMBER
from agent.deciders.playbooks import questions
from agent.deciders.playbooks.needs import Act, Need, Say, Unsettled, ask_for_person, choice
from agent.deciders.playbooks.which_order import which_orders
from agent.languages.phrases import says
from agent.replies.delivery import about_ticket
from agent.replies.formats import moment, paragraph


def report_problem(state: State) -> Act | None:
    """Returns the action that opens a ticket for an observed problem that has none yet."""
    for problem in unreported(state):
        issue = f"Order {problem.order}: {describe(problem)}."
        if problem.parcel:
            issue += _evidence(problem.parcel)
        about_money = problem.category == "change"
        if about_money:
            wrote = "\n".join(dict.fromkeys(request.text for request in state.goal.requests))
            issue += f"\n\nThe customer wrote: {wrote[:1000]}"
        because = f"{describe(problem).capitalize()}, and no ticket yet: open one."
        return Act(Action.of("create_ticket", issue=issue), because, guarded=about_money)
    return None


def _evidence(parcel: ParcelFact) -> str:
    scan = parcel.last_scan
    seen = f"last scan {scan.on} {scan.location}".strip() if scan else "never scanned"
    return f" Parcel {f'{parcel.carrier} {parcel.tracking_number}'.strip()}, {seen}."


def what_to_tell(state: State) -> str:
    """Says what to tell the customer about a ticket. A small model omits what is not named."""
    wrong = "; ".join(dict.fromkeys(map(describe, problems(state))))
    found = f"what the records show ({wrong})" if wrong else "what was found"
    return f"Tell the customer {found}, and the ticket's number."


GET_TICKETS = Action("get_tickets")
PROBLEM_LABELS = {
    "damaged": gettext_lazy("It arrived damaged"),
    "wrong": gettext_lazy("It's the wrong item"),
    "missing": gettext_lazy("It's missing from the parcel"),
    "faulty": gettext_lazy("It doesn't work"),
}
REMEDIES = {"exchange": "replacement", "refund": "refund"}  # by the language packs' names
TICKET_STANDING = {
    "open": gettext_lazy("%(ticket)s is open, and our team has it."),
    "waiting": gettext_lazy("%(ticket)s is waiting for your answer. You can write it here."),
    "resolved": gettext_lazy("%(ticket)s is resolved."),
}


def item_problem(request: Request, state: State) -> Need:
    orders = which_orders(request, state, fits=_has_left)
    if not isinstance(orders, list):
        return orders
    order, slots = orders[0], request.slots
    items = questions.chosen_items(request, order, state)
    if order.items and not items:
        text = _("Which items from order %(order)s is it about?") % {"order": order.number}
        return questions.ask_for_items(text, request, order)
    typed = slots.description if slots.description != request.text else ""
    sure_of = typed or ("" if slots.description else request.text)
    named = [each for each in PROBLEMS if says(sure_of, state.goal.language, each)]
    problem = slots.problem or (named[0] if len(named) == 1 else "other" if typed else "")
    if not problem:
        buttons = [
            choice(str(label), request, order.number, problem=name)
            for name, label in PROBLEM_LABELS.items()
        ]
        text, because = _("What is wrong?"), "The kind of problem is not known: ask."
        return questions.ask(text, because, Question.PROBLEM, order, buttons)
    wrote = "\n".join(dict.fromkeys(filter(None, [request.text, typed])))[:1900]
    remedy = REMEDIES.get(slots.resolution or resolution_in(sure_of, state.goal.language))
    report = Action.of(
        "report_item_problem",
        order_id=order.number,
        problem=problem,
        items=list(items),
        details=f"The customer wrote: {wrote}",
        **{"remedy": remedy} if remedy else {},
    )
    ticket = _ticket_from(report, order, state)
    if not isinstance(ticket, TicketFact):
        return ticket
    sentences = about_ticket(ticket, disputed=False)
    if slots.resolution:  # they have just answered the question below
        sentences = [_("Thank you. Our team will see what you prefer, and let you know.")]
    if ticket.wants_photo:
        sentences.append(_("Please send a photo of it here, so that they can decide."))
    if ticket.remedy:
        return Say(paragraph(sentences), "Staff have the items, the problem and the wish: say so.")
    sentences.append(_("If they approve it, would you prefer a replacement or a refund?"))
    buttons = remedy_buttons(request.with_slots(items=items, problem=problem), order.number)
    because = "Staff have the claim, but not the remedy that the customer prefers: ask."
    return questions.ask(paragraph(sentences), because, Question.REMEDY, order, buttons)


def remedy_buttons(request: Request, order: str = "") -> list[Button]:
    labels = {"exchange": _("A replacement"), "refund": _("A refund")}
    return [choice(label, request, order, resolution=name) for name, label in labels.items()]


def ticket_status(request: Request, state: State) -> Need:
    if not state.has_done(GET_TICKETS):
        return Act(GET_TICKETS, "They ask how a ticket stands: look their tickets up.")
    tickets = [ticket for found in state.facts(TicketList) for ticket in found.tickets]
    if named := {number.upper() for number in re.findall(TICKET_NUMBER, request.text)}:
        tickets = [ticket for ticket in tickets if named & {ticket.number, *ticket.merged}]
    else:
        tickets = [ticket for ticket in tickets if ticket.status != "resolved"] or tickets[:1]
    text = "\n\n".join(map(_about, tickets)) or _("I can't find that ticket.")
    return Say(text, "Say how the ticket stands.", buttons=(ask_for_person(),))


def _about(ticket: TicketStatus) -> str:
    values = {"ticket": ticket.number, "order": ticket.order}
    name = _("Ticket %(ticket)s (order %(order)s)") if ticket.order else _("Ticket %(ticket)s")
    sentences = [TICKET_STANDING[ticket.status] % {"ticket": name % values}]
    if ticket.due_at:
        sentences.append(_("They will answer by %(time)s.") % {"time": moment(ticket.due_at)})
    return paragraph(sentences)


def _has_left(order: OrderFact) -> bool:
    return not (order.status.unshipped or order.status.closed)


def _ticket_from(action: Action, order: OrderFact, state: State) -> TicketFact | Act | Unsettled:
    """Returns the ticket that this tool opened for the order, or the action that opens it."""
    for fact in (result.fact for result in state.results_from(action.tool)):
        if isinstance(fact, TicketFact) and fact.order == order.number:
            return fact
    if state.result_of(action):
        return Unsettled("The ticket could not be opened.")
    return Act(action, "Staff have to see to this, and all that they need is known: open a ticket.")
