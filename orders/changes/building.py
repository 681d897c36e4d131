"""Builds an unsaved edit or return from an order's lines, for the agent's tools and for staff.

A line is named by its place in `ordered_lines`.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from orders.changes.kinds.edit import Edit
from orders.changes.kinds.returns import Return, earlier_returns
from orders.changes.swaps import difference, lines, swapped
from orders.models import Order, OrderChange, Variant
from orders.payments import paid_by_item, price_of_one_more, return_value
from orders.records import ItemRecord

Units = Mapping[int, int]  # how many of the line at each place


class Swap(NamedTuple):
    place: int
    current: Variant
    new: Variant


Swaps = Mapping[Swap, int]  # how many units get each swap


def ordered_lines(order: Order) -> list[ItemRecord]:
    """Returns the order's lines, each with its share of the discount."""
    return [
        ItemRecord(
            sku=item.sku,
            name=item.name or item.sku,
            quantity=item.quantity,
            unit_price=order.money(item.unit_price),
            paid=paid,
        )
        for item, paid in paid_by_item(order)
    ]


def units_of(line: ItemRecord) -> int:
    """Returns how many units can be chosen. A line of unknown quantity counts as one."""
    return 1 if line.quantity is None else line.quantity


def returnable(order: Order) -> list[int]:
    """Returns how many units of each line are in no return or refunded claim yet."""
    ordered = ordered_lines(order)
    left = list(map(units_of, ordered))
    for gone in (line for each in earlier_returns(order) for line in lines(each.items)):
        same = [n for n, e in enumerate(ordered) if (e.sku, e.name) == (gone.sku, gone.name)]
        renamed = [n for n, e in enumerate(ordered) if e.sku == gone.sku != ""]
        count = units_of(gone)
        for place in same or renamed:
            taken = min(count, left[place])
            left[place], count = left[place] - taken, count - taken
    return left


def chosen_lines(order: Order, units: Units) -> list[ItemRecord]:
    ordered = ordered_lines(order)
    return [_some_of(ordered[place], count) for place, count in units.items()]


def stored(items: Sequence[ItemRecord]) -> list[dict[str, Any]]:
    """Returns lines in the shape of `OrderChange.items`, where an unknown amount is null."""
    return [{"paid": None} | item.model_dump(mode="json") for item in items]


def build_edit(order: Order, *, swaps: Swaps, remove: Units, add: Units) -> OrderChange:
    """Returns an edit. Extra units cost the order's own price, with no discount."""
    ordered, taken_off = ordered_lines(order), Counter[int]()
    for swap, count in swaps.items():
        taken_off[swap.place] += count
    taken_off.update(remove)
    new = _replacements(order, swaps)
    for place, count in add.items():
        price = price_of_one_more(order, ordered[place])
        paid = None if price is None else price * count
        new.append(ordered[place].model_copy(update={"quantity": count, "paid": paid}))
    return Edit().build(order, **_exchange(order, chosen_lines(order, taken_off), new))


def build_return(order: Order, units: Units, swaps: Swaps, **details: str) -> OrderChange:
    """Returns a return of these units. `swaps` are what an exchange sends in their place."""
    old, new = chosen_lines(order, units), _replacements(order, swaps)
    items = _exchange(order, old, new) if new else {"items": stored(old)}
    return Return().build(order, amount=return_value(order, old), **items, **details)


def _replacements(order: Order, swaps: Swaps) -> list[ItemRecord]:
    ordered = ordered_lines(order) if swaps else []
    return [
        swapped(order, _some_of(ordered[place], count), current, new)
        for (place, current, new), count in swaps.items()
    ]


def _exchange(order: Order, old: Sequence[ItemRecord], new: Sequence[ItemRecord]) -> dict[str, Any]:
    return {
        "items": stored(old),
        "replacements": [line.model_dump(mode="json") for line in new],
        "difference": order.money(difference(order, old, new)),
    }


def _some_of(line: ItemRecord, count: int) -> ItemRecord:
    if line.quantity is None or count == line.quantity:
        return line
    paid = line.paid and (line.paid * count / line.quantity).quantize(line.paid)
    return line.model_copy(update={"quantity": count, "paid": paid})
