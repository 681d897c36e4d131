"""Compares an incoming record with the stored order, so that stale data cannot overwrite newer."""

from collections.abc import Collection, Mapping
from enum import IntEnum, auto

from django.utils.timezone import localdate

from orders.models import Order, TrackingEvent
from orders.records import OrderRecord, ShipmentRecord
from orders.statuses import OrderStatus, ShipmentStatus


class Recency(IntEnum):
    SUPERSEDED = auto()  # it predates the source's last update, and changes nothing
    OLDER = auto()  # it only adds what is missing
    CURRENT = auto()  # it corrects details, but removes nothing
    NEWER = auto()  # its `updated_at` is later, so it replaces what is stored
    OVERRULING = auto()  # staff chose to overwrite, whatever its dates and scans show


# Statuses are declared in the order in which an order passes through them.
ORDER_STAGE: dict[str, int] = {status: stage for stage, status in enumerate(OrderStatus)}
PARCEL_STAGE: dict[str, int] = {
    ShipmentStatus.UNKNOWN: 0,
    ShipmentStatus.LABEL_CREATED: 1,
    ShipmentStatus.IN_TRANSIT: 2,
    ShipmentStatus.OUT_FOR_DELIVERY: 3,
    ShipmentStatus.READY_FOR_PICKUP: 3,
    ShipmentStatus.DELIVERY_FAILED: 3,
    ShipmentStatus.RETURNED_TO_SENDER: 4,
    ShipmentStatus.LOST: 4,
    ShipmentStatus.DAMAGED: 4,
    ShipmentStatus.DELIVERED: 5,
}


def recency(record: OrderRecord, order: Order) -> Recency:
    if record.predates(order.updated_at):
        return Recency.SUPERSEDED
    if _is_earlier(record, order) and not corrects_dates(record, order):
        return Recency.OLDER
    if record.updated_at:
        is_known = order.updated_at and record.updated_at <= order.updated_at
        return Recency.CURRENT if is_known else Recency.NEWER
    is_behind = _lags(record, order) and not _is_later(record, order)
    return Recency.OLDER if is_behind else Recency.CURRENT


def scan_recency(report: ShipmentRecord, known: Collection[TrackingEvent]) -> Recency:
    """Compares a report's latest scan with the stored scans. The report must have scans."""
    reported = max(event.at for event in report.events)
    if any(scan.at > reported for scan in known):
        return Recency.OLDER
    return Recency.CURRENT if any(scan.at == reported for scan in known) else Recency.NEWER


def merge_fields(row: object, values: Mapping[str, object], age: Recency) -> None:
    """Copies the values that are not empty. An older record only fills empty fields."""
    may_replace = age is not Recency.OLDER
    for field, value in values.items():
        if value is not None and value != "" and (may_replace or getattr(row, field) in (None, "")):
            setattr(row, field, value)


def corrects_dates(record: OrderRecord, order: Order) -> bool:
    """Whether the record gives another order date, which means that the stored dates were wrong."""
    if not (record.placed_at and order.placed_at) or record.placed_at == order.placed_at:
        return False
    return localdate(record.placed_at) != localdate(order.placed_at)


def may_set_status(record: OrderRecord, order: Order, age: Recency) -> bool:
    is_forward = ORDER_STAGE[record.status] > ORDER_STAGE[order.status]
    # An order can be refunded first and cancelled afterwards.
    return is_forward or age >= Recency.NEWER or (record.status.closed and _is_later(record, order))


def _is_earlier(record: OrderRecord, order: Order) -> bool:
    """Whether the record's dates are older. The order date is no sign: all records have it."""
    return record.predates(order.as_of) and bool(
        record.updated_at or record.as_of != record.placed_at
    )


def _is_later(record: OrderRecord, order: Order) -> bool:
    return bool(record.as_of and order.as_of and record.as_of > order.as_of)


def _lags(record: OrderRecord, order: Order) -> bool:
    """Whether the record's status is behind the stored one.

    `shipped` is not behind `delivered`, because most sources never hear of delivery.
    """
    if record.status is OrderStatus.UNKNOWN:
        return False
    if (record.status, order.status) == (OrderStatus.SHIPPED, OrderStatus.DELIVERED):
        return False
    return ORDER_STAGE[record.status] < ORDER_STAGE[order.status]
