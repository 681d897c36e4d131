"""Holds what a store says of an order against what its customer asked for, or was told."""

import re
from datetime import datetime

from orders import changes
from orders.models import Order, OrderChange, address_line
from orders.records import OrderRecord
from orders.statuses import ChangeKind, ChangeStatus, OrderStatus

Address = dict[str, str]

LONGEST_REGION_CODE = 3
SHIPPED_ANYWAY = "The store has shipped the order."


def compare(locked: Order, record: OrderRecord, as_of: datetime) -> None:
    """A change that the store now has is done. A done one that it lacks goes to staff."""
    for change in _latest(locked):
        if change.status != ChangeStatus.DONE and _has(record, change):
            changes.found_in_store(change)
        if change.status == ChangeStatus.DONE:
            changes.flag(change, _trouble(record, change, as_of))


def compare_parcels(locked: Order) -> None:
    for change in locked.changes.filter(kind=ChangeKind.CANCELLATION, status=ChangeStatus.DONE):
        if locked.shipments.exists():
            changes.flag(change, SHIPPED_ANYWAY)


def _latest(order: Order) -> list[OrderChange]:
    """One of each kind, since a newer address takes the place of an older one."""
    standing = order.changes.filter(status__in=[*ChangeStatus.waiting(), ChangeStatus.DONE])
    return list({each.kind: each for each in standing.exclude(kind=ChangeKind.RETURN)}.values())


def _has(record: OrderRecord, change: OrderChange) -> bool:
    if change.kind == ChangeKind.CANCELLATION:
        return record.status is OrderStatus.CANCELLED
    return _is_same(record.shipping_address.model_dump(), change.address)


def _trouble(record: OrderRecord, change: OrderChange, as_of: datetime) -> str:
    is_cancellation = change.kind == ChangeKind.CANCELLATION
    has_left = record.status in (OrderStatus.SHIPPED, OrderStatus.DELIVERED)
    if is_cancellation and (has_left or change.order.shipments.exists()):
        return SHIPPED_ANYWAY
    if record.status.closed:
        return ""
    if _has(record, change):
        return _new_total(change)
    told_at = change.decided_at or change.confirmed_at
    if told_at and as_of < told_at and not has_left:
        return change.trouble
    if is_cancellation:
        return "The order is still open in the store."
    theirs = record.shipping_address.model_dump()
    is_erased = not (theirs["line1"] and change.address.get("line1"))
    is_retyped = _numbers(theirs) == _numbers(change.address)
    if is_erased or (is_retyped and not _is_same(theirs, change.former_address)):
        return ""
    return f"The store {'has shipped it to' if has_left else 'has'} {address_line(theirs)}."


def _new_total(change: OrderChange) -> str:
    """WooCommerce works out the tax again for an address that we send, even on a paid order."""
    order = change.order
    if order.total == change.amount or not change.write_backs.exclude(sent_at=None).exists():
        return ""
    before, after = order.money(change.amount), order.money(order.total)
    return f"The store has since changed its total from {before} to {after} {order.currency}."


def _is_same(one: Address, other: Address) -> bool:
    """Stores tidy case, spacing and punctuation, and turn a region's name into its code."""
    fields = ["line1", "line2", "city", "postal_code", "country"]
    if len({len(each.get("region", "")) > LONGEST_REGION_CODE for each in (one, other)}) == 1:
        fields.append("region")
    return all(_bare(one.get(field, "")) == _bare(other.get(field, "")) for field in fields)


def _numbers(address: Address) -> tuple[list[str], str]:
    """What stays when staff type `St` for `Street`."""
    street = f"{address.get('line1')} {address.get('line2')}"
    return sorted(re.findall(r"\d+", street)), _bare(address.get("postal_code", ""))


def _bare(text: str) -> str:
    return re.sub(r"[\s.,#-]", "", text.casefold())
