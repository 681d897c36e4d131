"""The tool that adds up amounts, so that a model does no arithmetic of its own."""

import re
from collections import Counter, defaultdict
from decimal import Decimal
from typing import Annotated

from django.utils.translation import gettext_lazy
from pydantic import Field

from agent.core.facts import OrderFact, Sum
from agent.core.state import State
from agent.core.steps import Kind, Observation
from agent.tools.tool import Context, tool

_AMOUNT, _COUNT = r"\d{1,12}(?:\.\d{1,3})?", r"\d{1,6}"
TERM = re.compile(rf"([+-])(?:({_COUNT})\*({_AMOUNT})|({_AMOUNT})(?:\*({_COUNT}))?)")


def observed_amounts(state: State) -> dict[str, Counter[Decimal]]:
    """Counts how often each amount was observed, by currency."""
    amounts: dict[str, Counter[Decimal]] = defaultdict(Counter)
    orders = {order.number: order for order in (*state.listed_orders, *state.facts(OrderFact))}
    for order in orders.values():
        found = [(order.total, 1), *((refund.amount, 1) for refund in order.refunds)]
        found += [(each, 1) for each in (order.discount_amount, order.shipping_cost, order.tax)]
        found += [(item.paid, 1) for item in order.items if item.paid != item.unit_price]
        for amount, times in found + [(item.unit_price, item.units) for item in order.items]:
            if amount is not None:
                amounts[order.currency][amount] += times
    return amounts


def nothing_to_add(state: State) -> str | None:
    return None if observed_amounts(state) else "No amount has been observed yet."


@tool(progress=gettext_lazy("Added it up"), objection=nothing_to_add)
def calculate(
    context: Context,
    expression: Annotated[str, Field(max_length=200, description="Such as 59.90 + 2 * 14.50")],
) -> Observation:
    """Add or subtract amounts that were observed. An item's price may be times its quantity."""
    text = "+" + re.sub(r"[\s$€£]", "", expression).replace("×", "*").replace("x", "*")
    if TERM.sub("", text):
        return Observation(Kind.ERROR, "Use only amounts with + and -, and a quantity with *.")
    terms = [
        (sign, Decimal(second or first), int(before or after or 1))
        for sign, before, second, first, after in TERM.findall(text)
    ]
    for currency, observed in observed_amounts(context.state).items():
        # Using an amount more often than it occurs could make any figure look observed.
        used = Counter[Decimal]()
        for _, amount, times in terms:
            if amount not in observed and Decimal(times) in observed and amount % 1 == 0:
                amount, times = Decimal(times), int(amount)  # a whole price, written first
            used[amount] += max(times, 1)
        if used <= observed:
            value = sum(
                (Decimal(f"{sign}{amount}") * times for sign, amount, times in terms), Decimal(0)
            )
            summary = f"{expression} = {value} {currency}".strip() + "."
            return Observation(Kind.FOUND, summary, Sum(value=value, currency=currency))
    refusal = "Use only observed amounts, in one currency, each no more often than it occurs."
    return Observation(Kind.DENIED, refusal)
