"""Judges deliveries against the shop's policy, so that no model has to count days."""

from dataclasses import dataclass
from datetime import datetime

from django.utils.timezone import localdate

from orders.models import Order, Shipment, ShopPolicy, TrackingEvent
from orders.statuses import OrderStatus, ShipmentStatus, Trouble

REPORTED_BY_CARRIER = {
    ShipmentStatus.DELIVERY_FAILED: Trouble.DELIVERY_FAILED,
    ShipmentStatus.RETURNED_TO_SENDER: Trouble.RETURNED_TO_SENDER,
    ShipmentStatus.LOST: Trouble.LOST,
    ShipmentStatus.DAMAGED: Trouble.DAMAGED,
}


@dataclass(frozen=True)
class Verdict:
    status: ShipmentStatus
    trouble: Trouble | None = None
    days_late: int = 0
    days_without_scan: int = 0


def judge_parcel(
    shipment: Shipment, last_scan: TrackingEvent | None, policy: ShopPolicy, now: datetime
) -> Verdict:
    status = ShipmentStatus(shipment.status)
    if status is ShipmentStatus.UNKNOWN and last_scan:
        status = ShipmentStatus(last_scan.status)
    if not status.travelling:
        return Verdict(status, REPORTED_BY_CARRIER.get(status))

    quiet = days_since(last_scan.at, now) if last_scan else 0
    due = shipment.estimated_delivery
    late = max(0, (localdate(now) - due).days) if due else 0
    trouble = None
    if quiet >= policy.stalled_after_days:
        trouble = Trouble.STALLED
    elif late and not (status is ShipmentStatus.OUT_FOR_DELIVERY and quiet == 0):
        trouble = Trouble.LATE
    return Verdict(status, trouble, late, quiet)


def judge_order(order: Order, policy: ShopPolicy, now: datetime) -> Trouble | None:
    """What is wrong with an order apart from its tracked parcels."""
    shipments = order.shipments.all()
    waited = days_since(order.placed_at, now) if order.placed_at else 0
    if order.status == OrderStatus.PROCESSING and not shipments:
        return Trouble.UNSHIPPED if waited > policy.ship_within_days else None
    if OrderStatus(order.status).closed:
        return None
    untracked = (judge_parcel(each, None, policy, now) for each in shipments if not each.key)
    return next((verdict.trouble for verdict in untracked if verdict.trouble), None)


def days_since(moment: datetime, now: datetime) -> int:
    """Calendar days in the shop's time zone, so that the count agrees with the dates shown."""
    return max(0, (localdate(now) - localdate(moment)).days)
