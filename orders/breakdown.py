"""Checks whether an order's items, discount, shipping and tax add up to its total."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

from orders.models import Order
from orders.money import rounded

ZERO = Decimal(0)


@dataclass(frozen=True)
class Breakdown:
    items_total: Decimal | None  # at list prices
    discount: Decimal | None
    verdict: Literal["add_up", "tax_included", "do_not_add_up", ""] = ""


def breakdown(order: Order) -> Breakdown:
    """Adds up what is on record. A gap is never put down to a discount, a fee or tax."""
    items = order.items.all()
    prices = [
        item.unit_price * item.quantity
        for item in items
        if item.unit_price is not None and item.quantity is not None
    ]
    if not items or len(prices) < len(items):
        return Breakdown(None, order.discount_amount)
    listed = rounded(sum(prices, ZERO), order.currency)
    if order.total is None:
        return Breakdown(listed, order.discount_amount)

    discounts = [order.discount_amount]
    paid = [
        price if item.paid is None else item.paid for item, price in zip(items, prices, strict=True)
    ]
    if not order.discount_amount and (on_lines := listed - sum(paid)) > 0:
        discounts.append(on_lines)
    for discount in discounts:
        untaxed = listed - (discount or ZERO) + (order.shipping_cost or ZERO)
        if untaxed + (order.tax or ZERO) == order.total:
            return Breakdown(listed, discount, "add_up")
        if untaxed == order.total:
            return Breakdown(listed, discount, "tax_included")
    return Breakdown(listed, order.discount_amount, "do_not_add_up")
