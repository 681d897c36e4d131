"""Narrows what is put before a model to what bears on the requests. Small ones wander otherwise.

This only steers. The dispatcher decides what may run.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from agent.core.goal import Intent, Question
from agent.deciders.playbooks.needs import Say, Unsettled
from agent.deciders.playbooks.plan import Plan
from agent.tools.dispatcher import Offer


def relevant(offers: Sequence[Offer], plan: Plan) -> Iterator[Offer]:
    state, need = plan.state, plan.next.need
    requests = [entry.request for entry in plan.entries]
    if any(isinstance(entry.need, Unsettled) for entry in plan.entries):
        yield from offers
        return
    if isinstance(need, Say) and need.question is Question.ORDER:
        return  # only the customer knows which order they mean

    named = [number for request in requests for number in request.orders]
    all_named = all(request.orders for request in requests)
    none_missing = all(state.order(n) or not state.steps for n in named)
    intents = {request.intent for request in requests}
    withheld = {
        "calculate": True,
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
