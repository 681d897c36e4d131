"""Narrows the tools that a small model is told of and offered, so that it does not stray."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from agent.core.facts import Passages, TicketFact
from agent.core.goal import CHANGES, Intent, Question
from agent.core.problems import unreported
from agent.core.run_summary import ROUTES
from agent.deciders.playbooks.needs import Say, Unsettled
from agent.deciders.playbooks.plan import Plan
from agent.tools.dispatcher import Offer
from agent.tools.tool import Tool

ONLY_WHEN_ASKED = {
    "report_item_problem": Intent.ITEM_PROBLEM,
    "edit_order": Intent.EDIT_ORDER,
    "get_tickets": Intent.TICKET_STATUS,
}


def tools_for_small_model(tools: Sequence[Tool], plan: Plan) -> list[Tool]:
    likely = {request.likely for request in plan.state.goal.requests}
    if not (plan.state.goal.has_catalogue and likely & {Intent.OPEN, Intent.HELP}):
        tools = [tool for tool in tools if tool.name != "search_products"]
    return [t for t in tools if t.name not in ONLY_WHEN_ASKED or ONLY_WHEN_ASKED[t.name] in likely]


def offers_for_small_model(offers: Sequence[Offer], plan: Plan) -> Iterator[Offer]:
    """Yields only the actions that bear on the requests.

    This only steers the model. The dispatcher decides what may run.
    """
    state, need = plan.state, plan.next.need
    requests = [entry.request for entry in plan.entries]
    if any(isinstance(entry.need, Unsettled) for entry in plan.entries):
        has_ticket = bool(state.facts(TicketFact)) and not unreported(state)
        yield from (o for o in offers if not (has_ticket and o.tool.name == "create_ticket"))
        return
    if isinstance(need, Say) and need.question is Question.ORDER:
        return  # only the customer knows which order they mean

    named = [number for request in requests for number in request.orders]
    all_named = all(request.orders for request in requests)
    none_missing = all(state.order(n) or not state.steps for n in named)
    intents = {request.intent for request in requests}
    if intents == {Intent.HELP} and any(found.is_sure for found in state.facts(Passages)):
        return  # an article answers it, so only the reply is left
    withheld = {
        "calculate": True,
        **{tool: intent not in intents for tool, intent in ROUTES.items() if intent in CHANGES},
        "search_help": Intent.HELP not in intents,
        "hand_off": not any(step.failed for step in state.steps),
        "list_orders": all_named and none_missing,
        "track_shipping": Intent.ORDER_STATUS not in intents,
    }
    for offer in offers:
        choices = dict(offer.choices)
        if all_named and "order_id" in choices:
            choices["order_id"] = [number for number in choices["order_id"] if number in named]
        if all(choices.values()) and not withheld.get(offer.tool.name):
            yield replace(offer, choices=choices)
