"""Works out which of an order's items are in each parcel, and which are in none yet."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from orders.models import Item, Order, Shipment
from orders.numbers import item_label, name_key
from orders.statuses import OrderStatus


class Packed(NamedTuple):
    name: str
    sku: str
    quantity: int | None

    def __str__(self) -> str:
        return item_label(self.name, self.quantity)


def contents(parcel: Shipment, items: Sequence[Item]) -> list[Packed]:
    """Returns a parcel's items under the order's names for them, or none if they are unknown."""
    found: dict[tuple[str, str], int | None] = {}
    for entry in parcel.items:
        as_given = None if items else Item(sku=entry["sku"], name=entry.get("name", ""))
        item = _item_for(entry, items) or as_given
        if not item or not (item.name or item.sku):
            return []  # in a carrier's list, `Product` may be the kind of postage
        _add(found, item, entry["quantity"])
    return [Packed(name, sku, count) for (name, sku), count in found.items() if count != 0]


def not_shipped(order: Order) -> list[Packed]:
    """Returns what is left of a partly shipped order, or nothing unless the records prove it."""
    items, parcels = list(order.items.all()), order.shipments.all()
    is_over = order.status == OrderStatus.DELIVERED or OrderStatus(order.status).closed
    # An item that was refunded is in no parcel either, and a refund does not name its items.
    if is_over or not parcels or order.refunds.all() or not all(each.items for each in parcels):
        return []
    left: dict[tuple[str, str], int | None] = {}
    for line in items:
        _add(left, line, line.quantity)
    for entry in (entry for parcel in parcels for entry in parcel.items):
        if not (item := _item_for(entry, items)):
            return []  # it may be any of the items, under another name
        count, sent = left[_key(item)], entry["quantity"]
        left[_key(item)] = 0 if count is None or sent is None else max(count - sent, 0)
    return [Packed(name, sku, count) for (name, sku), count in left.items() if count != 0]


def _item_for(entry: Mapping[str, Any], items: Sequence[Item]) -> Item | None:
    if sku := entry["sku"].casefold():
        return next((item for item in items if item.sku.casefold() == sku), None)
    name = name_key(entry.get("name", ""))
    return next((item for item in items if name and name_key(item.name) == name), None)


def _add(counts: dict[tuple[str, str], int | None], item: Item, quantity: int | None) -> None:
    before = counts.get(_key(item), 0)
    counts[_key(item)] = None if before is None or quantity is None else before + quantity


def _key(item: Item) -> tuple[str, str]:
    return item.name or item.sku, item.sku
