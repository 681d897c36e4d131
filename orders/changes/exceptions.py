"""Tells the shop's rules, which staff may set aside, from the facts, which nobody can."""

from datetime import datetime
from decimal import Decimal

from django.utils.formats import date_format

from orders.changes import forbidden_by
from orders.changes.kinds.returns import final_sale_items, last_return_day
from orders.changes.swaps import sold_out
from orders.delivery import current_status
from orders.models import OrderChange, ShopPolicy
from orders.statuses import Rule

FEE = "fee"  # a fee refuses nothing, so it is no Rule
EXCEPTIONS = {
    Rule.STATUS: "the allowed statuses",
    Rule.WINDOW_CLOSED: "the return window",
    Rule.FINAL_SALE: "final sale",
    FEE: "the return fee",
}


def set_rules_aside(change: OrderChange, policy: ShopPolicy, now: datetime) -> Rule | None:
    """Adds each rule that the change breaks to its exceptions. Returns any fact that forbids it."""
    while (rule := forbidden_by(change, policy, now)) in EXCEPTIONS.keys() - set(change.exceptions):
        change.exceptions.append(str(rule))
    return rule


def waive_fee(change: OrderChange) -> None:
    if change.fee:
        change.fee *= 0
        change.exceptions.append(FEE)


def explain(rule: str, change: OrderChange, policy: ShopPolicy) -> str:
    """Tells staff in one sentence how the change breaks a rule, or which fact forbids it."""
    order, noun = change.its_order, change.its_kind.noun
    last_day = last_return_day(order, policy, change.items) if rule == Rule.WINDOW_CLOSED else None
    if last_day:
        return f"The return window closed on {date_format(last_day, 'j F Y')}."
    if rule == Rule.FINAL_SALE:
        return f"Final sale: {', '.join(final_sale_items(change.items, policy))}."
    if rule == Rule.OUT_OF_STOCK:
        return f"There is not enough in stock of {', '.join(sold_out(change.replacements))}."
    if rule == Rule.STATUS and current_status(order).closed:
        return f"{order} is {current_status(order)} already."
    fee = change.money(policy.return_fee or Decimal(0))
    sentences: dict[str, str] = {
        FEE: f"The shop takes a fee of {fee} off a refund.",
        Rule.STATUS: f"The shop allows no {noun} while an order is {current_status(order)}.",
        Rule.SHIPPED: f"{order} has shipped. Once it has arrived, it can be returned.",
        Rule.NOT_ARRIVED: "Those items have not been delivered yet.",
        Rule.ALREADY_REQUESTED: f"Another {noun} is waiting. Settle that one under Approvals.",
        Rule.NOTHING_TO_RETURN: "Those items are already in a return, or were refunded.",
    }
    return sentences[rule]


def describe(change: OrderChange) -> str:
    """Says which rules staff set aside and why, or returns "". It is never for the customer."""
    rules = " and ".join(EXCEPTIONS[each] for each in change.exceptions)
    return rules and f"An exception to {rules}, because: {change.exception_reason}"
