"""Counts, swaps and prices the items of an edit, a return or a claim.

A line of an order is named by its place in `ordered_lines`.
"""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import Any, NamedTuple

from orders.catalogue import find_variant
from orders.models import Order, OrderChange, Variant
from orders.money import rounded
from orders.numbers import item_label, name_key, plain
from orders.payments import paid_by_item, return_value
from orders.records import ItemRecord

Options = Mapping[str, str]
Items = Sequence[Mapping[str, Any]]  # as a change or a parcel stores them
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


def chosen_lines(ordered: Sequence[ItemRecord], units: Units) -> list[ItemRecord]:
    return [_some_of(ordered[place], count) for place, count in units.items()]


def units_left(ordered: Sequence[ItemRecord], gone: Sequence[ItemRecord]) -> list[int]:
    """Returns how many units of each line are not among those that are gone."""
    left = [line.units for line in ordered]
    for line in gone:
        same = [n for n, e in enumerate(ordered) if (e.sku, e.name) == (line.sku, line.name)]
        renamed = [n for n, e in enumerate(ordered) if e.sku == line.sku != ""]
        count = line.units
        for place in same or renamed:
            taken = min(count, left[place])
            left[place], count = left[place] - taken, count - taken
    return left


def stored(items: Sequence[ItemRecord]) -> list[dict[str, Any]]:
    """Returns lines in the shape of `OrderChange.items`, where an unknown amount is null."""
    return [{"paid": None} | item.model_dump(mode="json") for item in items]


def lines(items: Items) -> list[ItemRecord]:
    return [ItemRecord.model_validate(item) for item in items]


def listing(items: Items) -> str:
    return ", ".join(item_label(item["name"], item["quantity"]) for item in items)


def match_options(wanted: str, current: Options, variants: Sequence[Options]) -> int | None:
    """Returns the place of the one variant that words such as "the blue one in L" name.

    An option that the words leave out stays as it is. "M, not S" names M if it is now S.
    """
    said, chosen, is_named = _words(wanted), dict(current), False
    for name in current:
        values = {each[name] for each in variants if name in each}
        named = {value for value in values if _words(value).strip() and _words(value) in said}
        # "Light blue" also holds "blue".
        named = {v for v in named if not any(v != o and _words(v) in _words(o) for o in named)}
        is_named |= bool(named)
        others = named - {current[name]}
        if len(others) > 1:
            return None
        chosen[name] = next(iter(others), current[name])
    found = [place for place, each in enumerate(variants) if each == chosen]
    return found[0] if is_named and len(found) == 1 else None


def wanted_variant(current: Variant, wanted: str) -> Variant | None:
    """Returns the variant of the same product that a SKU, a name or some options name."""
    variants = list(current.product.variants.all())
    sku, key = wanted.strip().casefold(), name_key(wanted)
    exact = [each for each in variants if sku == each.sku.casefold() != "" or key == each.key]
    if len(exact) == 1:
        return exact[0]
    if find_variant(wanted, wanted):  # of another product, whose SKU may hold a size or colour
        return None
    options = [dict(each.options) for each in variants]
    place = match_options(wanted, dict(current.options), options)
    return None if place is None else variants[place]


def replacements(order: Order, ordered: Sequence[ItemRecord], swaps: Swaps) -> list[ItemRecord]:
    return [
        swapped(order, _some_of(ordered[place], count), current, new)
        for (place, current, new), count in swaps.items()
    ]


def swapped(order: Order, old: ItemRecord, current: Variant, new: Variant) -> ItemRecord:
    """Returns the line that takes the place of `old`, with what it costs if that is known.

    A variant at the same price costs the same, whatever the price was then. Any other costs its
    price today, with the discount that the old one had.
    """
    paid, price = return_value(order, [old]), old.unit_price
    if new != current and (new.price is None or new.price != current.price):
        currencies = {new.product.currency, order.currency} - {""}
        new_price = new.price if len(currencies) < 2 else None
        if paid is None or new_price is None or not price:
            paid = None
        else:
            paid = rounded(paid * new_price / price, order.currency)
        price = new_price
    return ItemRecord(
        sku=new.sku,
        name=new.name,
        quantity=old.quantity,
        unit_price=order.money(price),
        paid=order.money(paid),
    )


def exchange(order: Order, old: Sequence[ItemRecord], new: Sequence[ItemRecord]) -> dict[str, Any]:
    """Returns the fields of a change by which the customer gets `new` instead of `old`."""
    values = [return_value(order, [line]) for line in old]
    costs = [line.paid for line in new]
    owed = sum(filter(None, costs), Decimal(0)) - sum(filter(None, values), Decimal(0))
    return {
        "items": stored(old),
        "replacements": [line.model_dump(mode="json") for line in new],
        "difference": None if None in values or None in costs else order.money(owed),
    }


def state_difference(change: OrderChange, *, is_collected: bool = False) -> str:
    """Tells staff who owes the difference in price, or returns "" if that is unknown."""
    if not change.difference:
        return "" if change.difference is None else "No difference in price"
    owed = "Collected by staff" if is_collected else "The customer owes"
    who = owed if change.difference > 0 else "Refund the difference"
    return f"{who}: {change.money(abs(change.difference))}"


def stock_of(items: Items) -> dict[str, bool | None]:
    """Returns whether each item is in stock, by its name. None means unknown."""
    wanted = Counter[tuple[str, str]]()
    for line in lines(items):
        wanted[line.sku, line.name] += line.quantity or 1
    return {name: _in_stock(sku, name, count) for (sku, name), count in wanted.items()}


def sold_out(items: Items) -> list[str]:
    return [name for name, is_there in stock_of(items).items() if is_there is False]


def what_to_check(change: OrderChange) -> str:
    """Returns what the records do not say about the replacements, or ""."""
    stock = stock_of(change.replacements)
    if unknown := [name for name, is_there in stock.items() if is_there is None]:
        return f"Stock is not on record, so check that {', '.join(unknown)} is there"
    if change.difference is None:
        return "A price is not on record, so work out what is owed either way"
    return ""


def unit_counts(items: Sequence[ItemRecord]) -> Counter[str]:
    """Counts the units of each item. A line of unknown quantity counts as one."""
    counts = Counter[str]()
    for key, item in zip(identities(items), items, strict=True):
        counts[key] += item.units
    return +counts


def identities(items: Sequence[ItemRecord]) -> list[str]:
    """Returns a key for each line that is the same however a store or a file spells its name."""
    # WooCommerce gives a variation that has no SKU its product's, so only their names differ.
    listed = Variant.objects.filter(sku__in={item.sku for item in items} - {""})
    uses = Counter(listed.values_list("sku", flat=True))
    return [i.sku if i.sku and uses[i.sku] < 2 else name_key(i.name or i.sku) for i in items]


def _some_of(line: ItemRecord, count: int) -> ItemRecord:
    if line.quantity is None or count == line.quantity:
        return line
    paid = line.paid and (line.paid * count / line.quantity).quantize(line.paid)
    return line.model_copy(update={"quantity": count, "paid": paid})


def _in_stock(sku: str, name: str, count: int) -> bool | None:
    variant = find_variant(sku, name)
    return variant.product.is_for_sale and variant.is_in_stock(count) if variant else None


def _words(text: str) -> str:
    """Keeps "I'm" and "9.5" whole, so that they name no size M or 9."""
    words = re.findall(r"[\u3000-\u9fff]|[^\W_\u3000-\u9fff]+(?:['’.]\w+)*", plain(text).casefold())
    return f" {' '.join(words)} "
