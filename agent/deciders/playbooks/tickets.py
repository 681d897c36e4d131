"""Playbooks that open a ticket for staff, or tell the customer the status of one."""

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from agent.core.facts import ParcelFact, TicketList, TicketStatus
from agent.core.goal import Request
from agent.core.problems import describe, problems, unreported
from agent.core.state import State
from agent.core.steps import Action
from agent.deciders.parsing.requests import TICKET_NUMBER
from agent.deciders.playbooks.needs import Act, Need, Say, ask_for_person
from agent.replies.formats import moment, paragraph

GET_TICKETS = Action("get_tickets")
TICKET_STATUS = {
    "open": gettext_lazy("%(ticket)s is open, and our team has it."),
    "waiting": gettext_lazy("%(ticket)s is waiting for your answer. You can write it here."),
    "resolved": gettext_lazy("%(ticket)s is resolved."),
}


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


def ticket_status(request: Request, state: State) -> Need:
    if not state.has_done(GET_TICKETS):
        return Act(GET_TICKETS, "They ask how a ticket stands: look their tickets up.")
    tickets = [ticket for found in state.facts(TicketList) for ticket in found.tickets]
    if named := {number.upper() for number in TICKET_NUMBER.findall(request.text)}:
        tickets = [ticket for ticket in tickets if named & {ticket.number, *ticket.merged}]
    else:
        tickets = [ticket for ticket in tickets if ticket.status != "resolved"] or tickets[:1]
    text = "\n\n".join(map(_describe_ticket, tickets)) or _("I can't find that ticket.")
    return Say(text, "Say how the ticket stands.", buttons=(ask_for_person(),))


def _describe_ticket(ticket: TicketStatus) -> str:
    values = {"ticket": ticket.number, "order": ticket.order}
    name = _("Ticket %(ticket)s (order %(order)s)") if ticket.order else _("Ticket %(ticket)s")
    sentences = [TICKET_STATUS[ticket.status] % {"ticket": name % values}]
    if ticket.due_at:
        sentences.append(_("They will answer by %(time)s.") % {"time": moment(ticket.due_at)})
    return paragraph(sentences)
