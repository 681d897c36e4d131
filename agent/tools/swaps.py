"""Reads the items and variants that a tool's arguments name, for edits, exchanges and claims."""

from collections import Counter
from collections.abc import Sequence
from typing import Annotated

from pydantic import BeforeValidator, Field

from agent.core.codec import load
from agent.core.facts import ItemFact
from agent.core.steps import Kind, Observation
from agent.tools.dispatcher import Refused
from orders.catalogue import find_variants
from orders.changes.building import Swap, Swaps
from orders.changes.kinds.returns import earlier_returns
from orders.changes.swaps import wanted_variant
from orders.models import Order, Variant
from orders.numbers import name_key

MOST_LISTED = 40  # variants, when a model has named none of them

Names = Annotated[
    Sequence[Annotated[str, Field(max_length=500)]],
    Field(max_length=50),
    BeforeValidator(lambda value: [value] * bool(value) if isinstance(value, str) else value),
]


def denied(why: str) -> Refused:
    return Refused(Observation(Kind.DENIED, why))


def take_units(
    ordered: Sequence[ItemFact], names: Sequence[str], gone: Sequence[ItemFact] = ()
) -> list[int]:
    """Returns the place in the order of the unit that each SKU or name means.

    Two lines of one item may have cost different amounts, so units that are `gone` come last.
    """
    used = Counter[int]()

    def take(places: list[int]) -> int:
        place = min(places, key=lambda each: used[each] >= ordered[each].units)
        used[place] += 1
        return place

    for old in gone:
        same = [n for n, item in enumerate(ordered) if (item.sku, item.name) == (old.sku, old.name)]
        for _unit in range(old.units if same[1:] else 0):
            take(same)
    taken: list[int] = []
    for name in names:
        matches = [
            place
            for place, item in enumerate(ordered)
            if name.casefold() == item.sku.casefold() or name_key(name) == name_key(item.name)
            if item.quantity is None or taken.count(place) < item.quantity
        ]
        if not (name and matches):
            listing = ", ".join(item.label for item in ordered)
            raise denied(f"The order does not hold those items. It has: {listing}.")
        taken.append(take(matches))
    return taken


def returned(order: Order) -> list[ItemFact]:
    return [load(ItemFact, item) for each in earlier_returns(order) for item in each.items]


def read_swaps(
    ordered: Sequence[ItemFact], places: Sequence[int], wanted: Sequence[str], *, may_be_same: bool
) -> Swaps | None:
    """Returns the swap for the unit at each place, or None if the catalogue lacks one of them."""
    if len(wanted) not in (1, len(places)):
        raise denied("Give one variant in `wanted` for each unit, in the same order.")
    current = find_variants([(item.sku, item.name) for item in ordered])
    if any(current[place] is None for place in places):
        return None
    swaps = Counter[Swap]()
    pairs = Counter(zip(places, wanted if wanted[1:] else [*wanted] * len(places), strict=True))
    for (place, words), count in pairs.items():
        old = current[place]
        assert old
        if (new := wanted_variant(old, words)) is None:
            raise denied(f"{old.product} has no such variant. {_choices(old)}")
        if new == old and not may_be_same:
            raise denied(f"The order has {old} already. {_choices(old)}")
        swaps[Swap(place, old, new)] += count
    return swaps


def _choices(variant: Variant) -> str:
    there = [each for each in variant.product.variants.all() if each.is_in_stock() is not False]
    names = (" / ".join(dict(each.options).values()) or each.sku for each in there[:MOST_LISTED])
    return f"Those that are not sold out: {'; '.join(names) or 'none'}."
