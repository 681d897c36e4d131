"""Judges deliveries against the shop's policy, so that no model has to count days."""

from dataclasses import dataclass
from datetime import datetime

from django.utils.timezone import localdate, localtime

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
    status = _status(shipment, last_scan)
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


def is_delivered(order: Order) -> bool:
    statuses = {_status(parcel, _last_scan(parcel)) for parcel in order.shipments.all()}
    return order.status == OrderStatus.DELIVERED or statuses == {ShipmentStatus.DELIVERED}


def whereabouts(order: Order) -> str:
    """For staff. It changes when the order or a parcel does, and not with the passing of time."""
    parcels = order.shipments.all()
    goes_without_saying = parcels and order.status == OrderStatus.SHIPPED
    sentences = [] if goes_without_saying else [f"The order is {order.status}."]
    for parcel in parcels:
        scan = _last_scan(parcel)
        seen = f"{localtime(scan.at):%-d %b %H:%M} {scan.location}".strip() if scan else "none"
        sentences.append(f"{parcel}: {_status(parcel, scan).replace('_', ' ')}, last scan {seen}.")
    return " ".join(sentences)


def _last_scan(shipment: Shipment) -> TrackingEvent | None:
    return [None, *shipment.events.all()][-1]


def _status(shipment: Shipment, last_scan: TrackingEvent | None) -> ShipmentStatus:
    is_unknown = shipment.status == ShipmentStatus.UNKNOWN
    return ShipmentStatus(last_scan.status if is_unknown and last_scan else shipment.status)


def days_since(moment: datetime, now: datetime) -> int:
    """Calendar days in the shop's time zone, so that the count agrees with the dates shown."""
    return max(0, (localdate(now) - localdate(moment)).days)
