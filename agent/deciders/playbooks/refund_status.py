"""Where is my refund? Answered from the records, with a ticket if one is due and none is there."""

from agent.core.facts import OrderFact, TicketFact
from agent.core.goal import Request
from agent.core.state import State
from agent.deciders.playbooks.needs import Need, Say
from agent.deciders.playbooks.report import report_problem
from agent.deciders.playbooks.which_order import which_orders
from agent.replies.changes import about_refunds
from agent.replies.delivery import about_ticket
from agent.replies.formats import paragraph


def refund_status(request: Request, state: State) -> Need:
    orders = which_orders(request, state, verified=True, fits=_may_have_one)
    if not isinstance(orders, list):
        return orders
    if need := report_problem(state):
        return need
    answers = []
    for order in orders:
        sentences = about_refunds(order)
        for ticket in [each for each in state.facts(TicketFact) if each.order == order.number][:1]:
            sentences += about_ticket(ticket, disputed=False)
        answers.append(paragraph(sentences))
    return Say("\n\n".join(answers), "The records are read: say what they show about a refund.")


def _may_have_one(order: OrderFact) -> bool:
    return bool(order.status.closed or order.refunds or order.changes)
