"""Summarises a run's steps for lists and reports."""

from agent.core.facts import OrderFact, ParcelFact, ProductList
from agent.core.goal import Intent
from agent.core.state import State
from agent.core.steps import DecidedBy, Kind
from agent.core.stops import Stop
from orders.numbers import order_key

STOPS = {stop.name.lower() for stop in Stop}
ROUTES = {  # an open request takes the route of the first of these tools that the model called
    "cancel_order": Intent.CANCEL_ORDER,
    "change_address": Intent.CHANGE_ADDRESS,
    "request_return": Intent.RETURN,
    "report_item_problem": Intent.ITEM_PROBLEM,
    "edit_order": Intent.EDIT_ORDER,
    "hand_off": Intent.HUMAN,
    "track_shipping": Intent.ORDER_STATUS,
}


def summary_fields(state: State) -> dict[str, object]:
    """Returns the values of the `Run` model's summary columns."""
    decisions = [step.decision for step in state.steps]
    exchanges = [each.exchange for each in decisions if each.exchange]
    source = state.reply.source if state.reply else None
    missed = [
        str(step.action.arguments.get("question", ""))
        for step in state.steps
        if step.action and step.action.tool == "search_help"
        if step.observation and step.observation.kind is Kind.EMPTY
        if step.decision.by is DecidedBy.MODEL or _is_a_general_question(state)
    ]
    guards = [each.name for each in decisions if each.by is DecidedBy.GUARD]
    return {
        "route": _route(state),
        "model": next((each.name for each in decisions if each.by is DecidedBy.MODEL), ""),
        "input_tokens": sum(each.input_tokens for each in exchanges),
        "output_tokens": sum(each.output_tokens for each in exchanges),
        "failed_checks": state.rejected_replies,
        "stop": next((name for name in guards if name in STOPS), ""),
        "order_key": first_order_key(state),
        "article_id": source.article if source else None,
        "missed_question": missed[0] if missed and not (source or _is_on_products(state)) else "",
    }


def first_order_key(state: State) -> str:
    orders = [order.number for order in state.facts(OrderFact)]
    orders += [parcel.order for parcel in state.facts(ParcelFact)]
    orders += [change.order for change in state.changes if change.order]
    return order_key(orders[0]) if orders else ""


def _route(state: State) -> str:
    if state.goal.route != Intent.OPEN:
        return state.goal.route
    by_model = [step for step in state.steps if step.decision.by is DecidedBy.MODEL]
    chosen = {step.action.tool for step in by_model if step.action}
    if intent := next((intent for tool, intent in ROUTES.items() if tool in chosen), None):
        return intent.route
    is_answered = state.reply and (state.reply.source or state.reply.product)
    return Intent.HELP.route if is_answered else Intent.OPEN.route


def _is_on_products(state: State) -> bool:
    """A question that the catalogue answered shows no gap in the help articles."""
    if state.is_worded_by_model:
        return bool(state.facts(ProductList))
    return bool(state.reply and state.reply.product)


def _is_a_general_question(state: State) -> bool:
    """Code searches the articles for every open request, so only these count as missed."""
    likeliest = {(*request.guesses, request.intent)[0] for request in state.goal.requests}
    return not state.facts(OrderFact) and bool(likeliest & {Intent.HELP, Intent.OPEN})
