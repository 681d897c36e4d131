"""Where is my refund? Answered from the records, with a ticket if one is due and none is there."""

from django.utils.translation import gettext as _

from agent.core.facts import OrderFact, Passages, TicketFact
from agent.core.goal import Request
from agent.core.state import State
from agent.core.steps import Action
from agent.deciders.playbooks.needs import Act, Need, Say
from agent.deciders.playbooks.report import report_problem
from agent.deciders.playbooks.which_order import which_orders
from agent.replies.changes import about_refunds
from agent.replies.delivery import about_ticket
from agent.replies.formats import paragraph
from orders.statuses import OrderStatus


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
    because = "The records are read: say what they show about a refund."
    if any(order.refunds or order.status is OrderStatus.REFUNDED for order in orders):
        return Say("\n\n".join(answers), because)
    search = Action.of("search_help", question=_("How long does a refund take?"))
    if (result := state.result_of(search)) is None:
        return Act(search, "No refund is recorded yet: find out how long one takes.")
    found = result.fact
    source = found.passages[0] if isinstance(found, Passages) and found.is_sure else None
    return Say("\n\n".join([*answers, source.text] if source else answers), because, source=source)


def _may_have_one(order: OrderFact) -> bool:
    return bool(order.status.closed or order.refunds or order.changes)
