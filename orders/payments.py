"""Works out what was paid for each item, what a return is worth, and if the total adds up."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal, Protocol

from orders.models import Item, Order
from orders.money import rounded, shares
from orders.records import OrderRecord
from orders.statuses import ChangeStatus

ZERO = Decimal(0)


class Line(Protocol):
    @property
    def quantity(self) -> int | None: ...
    @property
    def unit_price(self) -> Decimal | None: ...
    @property
    def paid(self) -> Decimal | None: ...


@dataclass(frozen=True)
class Breakdown:
    items_total: Decimal | None  # at list prices
    discount: Decimal | None
    verdict: Literal["add_up", "tax_included", "do_not_add_up", ""] = ""


def breakdown(order: Order) -> Breakdown:
    """Adds up what is on record. A gap is never put down to a discount, a fee or tax."""
    items = list(order.items.all())
    if not items or (listed := list_price(items)) is None:
        return Breakdown(None, order.discount_amount)
    listed = rounded(listed, order.currency)
    if order.total is None:
        return Breakdown(listed, order.discount_amount)

    discounts = [order.discount_amount]
    paid = [(list_price([item]) or ZERO) if item.paid is None else item.paid for item in items]
    if not order.discount_amount and (on_lines := listed - sum(paid)) > 0:
        discounts.append(on_lines)
    for discount in discounts:
        untaxed = listed - (discount or ZERO) + (order.shipping_cost or ZERO)
        if untaxed + (order.tax or ZERO) == order.total:
            return Breakdown(listed, discount, "add_up")
        if untaxed == order.total:
            return Breakdown(listed, discount, "tax_included")
    return Breakdown(listed, order.discount_amount, "do_not_add_up")


def paid_by_item(order: Order) -> list[tuple[Item, Decimal | None]]:
    """Returns each item with what was paid for it, or None if that cannot be worked out.

    Items with no `paid` share what is left of the order's discount, in proportion to price.
    """
    items = list(order.items.all())
    unstated = [item for item in items if item.paid is None]
    shared: dict[Item, Decimal] = {}
    if order.discount_amount is not None and (listed := list_price(unstated)):
        given = sum(
            max((list_price([item]) or ZERO) - item.paid, ZERO)
            for item in items
            if item.paid is not None
        )
        left = listed - min(max(order.discount_amount - given, ZERO), listed)
        prices = [list_price([item]) or ZERO for item in unstated]
        shared = dict(zip(unstated, shares(left, prices, order.currency), strict=True))
    return [(item, order.money(shared.get(item, item.paid))) for item in items]


def return_value(order: Order, lines: Sequence[Line]) -> Decimal | None:
    """Returns what was paid for the lines, or its upper bound. No lines means the whole order."""
    values = [_at_most(order, line) if line.paid is None else line.paid for line in lines]
    if not values:
        return order.total
    if None in values:
        return None
    value = sum(filter(None, values), ZERO)
    return value if order.total is None else min(value, order.total)


def added_tax(order: Order) -> Decimal | None:
    """Returns the order's tax if it came on top of what was paid for the items."""
    if not order.tax or (goods := _paid_for_goods(order)) is None or is_tax_only_in_paid(order):
        return None
    return order.tax if has_room_for_tax(order, goods) else None


def has_room_for_tax(order: Order | OrderRecord, goods: Decimal) -> bool:
    """Returns whether the total is large enough to hold the tax on top of the goods."""
    tax, total = order.tax, order.total
    if not tax or total is None or tax >= total:
        return False
    # Either test alone fails where the shipping is unknown, or dearer than the tax.
    return total >= goods + tax and total > goods + (order.shipping_cost or ZERO)


def prices_leave_out_tax(order: Order) -> bool:
    """Returns whether tax comes on top of the items, even if an edit has left it unknown."""
    if order.tax is None:
        return order.changes.filter(status=ChangeStatus.DONE, is_before_tax=True).exists()
    return added_tax(order) is not None


def is_tax_only_in_paid(order: Order) -> bool:
    """Returns whether each line's `paid` holds tax that its price does not, as in WooCommerce."""
    goods, listed = _paid_for_goods(order), list_price(list(order.items.all()))
    if goods is None or listed is None or not order.tax or order.total is None:
        return False
    is_above_prices = goods > listed - (order.discount_amount or ZERO)
    return is_above_prices and order.total < goods + (order.shipping_cost or ZERO) + order.tax


def price_of_one_more(order: Order, line: Line) -> Decimal | None:
    """Returns what another unit costs, with no discount and with any tax that the line holds."""
    if order.tax is None and (line.paid or ZERO) > (list_price([line]) or ZERO):
        return None  # the line may hold tax, and an edit has left the order's unknown
    if not is_tax_only_in_paid(order):
        return line.unit_price
    if order.discount_amount or line.paid is None or not line.quantity:
        return None  # its tax cannot be told from its discount
    return rounded(line.paid / line.quantity, order.currency)


def _paid_for_goods(order: Order) -> Decimal | None:
    paid = [amount for _item, amount in paid_by_item(order)]
    return list_price(list(order.items.all())) if None in paid else sum(filter(None, paid), ZERO)


def _at_most(order: Order, line: Line) -> Decimal | None:
    """Returns the list price, less any discount that the order's total implies."""
    price, listed = list_price([line]), list_price(list(order.items.all()))
    if listed is None and order.discount_amount:
        return None  # its share of the discount is unknown
    if price is None or not listed or order.total is None:
        return price
    for_goods = max(order.total - (order.shipping_cost or ZERO), ZERO)
    return rounded(price * for_goods / listed, order.currency) if for_goods < listed else price


def list_price(lines: Sequence[Line]) -> Decimal | None:
    prices = [
        line.unit_price * line.quantity
        for line in lines
        if line.unit_price is not None and line.quantity is not None
    ]
    return sum(prices, ZERO) if len(prices) == len(lines) else None
