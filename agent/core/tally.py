"""A run's steps, summed up for lists and reports."""

from dataclasses import dataclass

from agent.core.facts import OrderFact, ParcelFact, Passages
from agent.core.state import State
from agent.core.steps import DecidedBy, Kind
from agent.core.stops import Stop
from orders.numbers import order_key

STOPS = {stop.name.lower() for stop in Stop}


@dataclass(frozen=True)
class Tally:
    model: str
    input_tokens: int
    output_tokens: int
    failed_checks: int
    stop: str
    order_key: str
    article_id: int | None
    missed_question: str


def tally(state: State) -> Tally:
    decisions = [step.decision for step in state.steps]
    exchanges = [each.exchange for each in decisions if each.exchange]
    orders = [order.number for order in state.facts(OrderFact)]
    orders += [parcel.order for parcel in state.facts(ParcelFact)]
    orders += [change.order for change in state.changes]
    articles = [found.passages[0].article for found in state.facts(Passages) if found.passages]
    missed = [
        str(step.action.arguments.get("question", ""))
        for step in state.steps
        if step.action and step.action.tool == "search_help"
        if step.observation and step.observation.kind is Kind.EMPTY
    ]
    guards = [each.name for each in decisions if each.by is DecidedBy.GUARD]
    return Tally(
        model=next((each.name for each in decisions if each.by is DecidedBy.MODEL), ""),
        input_tokens=sum(each.input_tokens for each in exchanges),
        output_tokens=sum(each.output_tokens for each in exchanges),
        failed_checks=state.rejected_replies,
        stop=next((name for name in guards if name in STOPS), ""),
        order_key=order_key(orders[0]) if orders else "",
        article_id=next(filter(None, articles), None),
        missed_question=missed[0] if missed and not articles else "",
    )
