"""Decides whether a delivery is late, stalled or failed, and finds the orders for which it is.

The date arithmetic is done here, so that no model has to count days.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta

from django.db.models import Case, F, OuterRef, Q, QuerySet, Subquery, When
from django.db.models.functions import Coalesce
from django.utils import timezone
from django.utils.timezone import localdate, localtime

from orders.models import Order, Shipment, ShopPolicy, TrackingEvent
from orders.statuses import OrderStatus, ShipmentStatus, Trouble

REPORTED_BY_CARRIER = {
    ShipmentStatus.DELIVERY_FAILED: Trouble.DELIVERY_FAILED,
    ShipmentStatus.RETURNED_TO_SENDER: Trouble.RETURNED_TO_SENDER,
    ShipmentStatus.LOST: Trouble.LOST,
    ShipmentStatus.DAMAGED: Trouble.DAMAGED,
}
LATELY = timedelta(days=14)  # trouble that began before this is history
UNDATED_LATELY = timedelta(days=60)  # from the order, when no scan says when the trouble began
UNDER_WAY = (OrderStatus.PENDING, OrderStatus.PROCESSING, OrderStatus.SHIPPED)
TRAVELLING = [status for status in ShipmentStatus if status.travelling]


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
    """Returns what is wrong with an order, leaving its tracked parcels aside."""
    shipments = order.shipments.all()
    waited = days_since(order.placed_at, now) if order.placed_at else 0
    if order.status == OrderStatus.PROCESSING and not shipments:
        return Trouble.UNSHIPPED if waited > policy.ship_within_days else None
    if OrderStatus(order.status).closed:
        return None
    untracked = (judge_parcel(each, None, policy, now) for each in shipments if not each.key)
    return next((verdict.trouble for verdict in untracked if verdict.trouble), None)


def current_status(order: Order) -> OrderStatus:
    """Returns the order's status, brought up to date by its parcels, which often know first."""
    status = OrderStatus(order.status)
    parcels = {shipment.status for shipment in order.shipments.all()}
    if status.closed or status is OrderStatus.DELIVERED or not parcels:
        return status
    return OrderStatus.DELIVERED if parcels == {ShipmentStatus.DELIVERED} else OrderStatus.SHIPPED


def is_delivered(order: Order) -> bool:
    statuses = {_status(parcel, _last_scan(parcel)) for parcel in order.shipments.all()}
    return order.status == OrderStatus.DELIVERED or statuses == {ShipmentStatus.DELIVERED}


def whereabouts(order: Order) -> str:
    """Describes the order for staff. The text changes with the records, and not with time."""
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
    """Counts calendar days in the shop's time zone, so that it agrees with the dates shown."""
    return max(0, (localdate(now) - localdate(moment)).days)


@dataclass(frozen=True)
class Finding:
    order: Order
    parcel: Shipment | None
    trouble: Trouble
    since: datetime


def findings(orders: QuerySet[Order], pickup_days: int, now: datetime) -> list[Finding]:
    """Returns the deliveries that lately went wrong, newest first.

    The queries only avoid loading healthy orders. `judge_parcel` and `judge_order` decide.
    """
    policy = ShopPolicy.current()
    found = [*_parcels(orders, policy, pickup_days, now), *_unshipped(orders, policy, now)]
    return sorted(found, key=lambda finding: finding.since, reverse=True)


def _parcels(
    orders: QuerySet[Order], policy: ShopPolicy, pickup_days: int, now: datetime
) -> Iterator[Finding]:
    for parcel in _suspects(orders, policy, now).iterator():
        scanned_at: datetime | None = parcel.scanned_at  # type: ignore[attr-defined]
        standing: str = parcel.standing  # type: ignore[attr-defined]
        scan = TrackingEvent(at=scanned_at, status=standing) if scanned_at else None
        trouble = judge_parcel(parcel, scan, policy, now).trouble
        since = scanned_at or parcel.order.placed_at or parcel.order.first_seen_at
        if trouble is Trouble.STALLED:
            since = _days_after(localdate(since), policy.stalled_after_days)
        elif trouble is Trouble.LATE and parcel.estimated_delivery:
            since = _days_after(parcel.estimated_delivery, 1)
        elif standing == ShipmentStatus.READY_FOR_PICKUP and days_since(since, now) >= pickup_days:
            trouble, since = Trouble.UNCOLLECTED, _days_after(localdate(since), pickup_days)
        if trouble and since >= now - (LATELY if scan else UNDATED_LATELY):
            yield Finding(parcel.order, parcel, trouble, since)


def _suspects(orders: QuerySet[Order], policy: ShopPolicy, now: datetime) -> QuerySet[Shipment]:
    scans = TrackingEvent.objects.filter(shipment=OuterRef("pk")).order_by("-at", "-pk")
    by_scan = Coalesce(Subquery(scans.values("status")[:1]), F("status"))
    today = localdate(now)
    stalled_before = _days_after(today, 1 - policy.stalled_after_days)
    stalled = Q(scanned_at__range=(stalled_before - LATELY - timedelta(1), stalled_before))
    late = Q(estimated_delivery__range=(today - LATELY, today - timedelta(1)))
    undated = Q(scanned_at=None) & ~Q(order__placed_at__lt=now - UNDATED_LATELY)
    stopped = Q(standing__in=[*REPORTED_BY_CARRIER, ShipmentStatus.READY_FOR_PICKUP])
    return (
        Shipment.objects.filter(order__in=orders.filter(status__in=UNDER_WAY))
        .exclude(status=ShipmentStatus.DELIVERED)
        .annotate(
            scanned_at=Subquery(scans.values("at")[:1]),
            standing=Case(When(status=ShipmentStatus.UNKNOWN, then=by_scan), default=F("status")),
        )
        .filter(
            (Q(standing__in=TRAVELLING) & (stalled | late))
            | (stopped & (Q(scanned_at__gte=now - UNDATED_LATELY) | undated))
        )
        .select_related("order")
    )


def _unshipped(orders: QuerySet[Order], policy: ShopPolicy, now: datetime) -> Iterator[Finding]:
    due = _days_after(localdate(now), -policy.ship_within_days)
    waiting = orders.filter(
        status=OrderStatus.PROCESSING, shipments=None, placed_at__range=(due - LATELY, due)
    )
    for order in waiting.prefetch_related("shipments").iterator(2000):
        if order.placed_at and (trouble := judge_order(order, policy, now)):
            since = _days_after(localdate(order.placed_at), policy.ship_within_days + 1)
            yield Finding(order, None, trouble, since)


def _days_after(day: date, days: int) -> datetime:
    return datetime.combine(day + timedelta(days), time(), timezone.get_current_timezone())
