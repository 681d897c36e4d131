"""What the shop's policy says about a change. It is asked again at every stage."""

from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import date, datetime, timedelta
from typing import Any

from django.utils.timezone import localdate

from orders.addresses import Address, country_code
from orders.models import Order, OrderChange, ShopPolicy, TrackingEvent
from orders.statuses import ChangeKind, ChangeStatus, OrderStatus, Rule, ShipmentStatus

Items = Sequence[Mapping[str, Any]]  # as a change or a parcel stores them


def standing(order: Order) -> OrderStatus:
    """The order's status, brought up to date by its parcels, which often know first."""
    status = OrderStatus(order.status)
    parcels = {shipment.status for shipment in order.shipments.all()}
    if status.closed or status is OrderStatus.DELIVERED or not parcels:
        return status
    return OrderStatus.DELIVERED if parcels == {ShipmentStatus.DELIVERED} else OrderStatus.SHIPPED


def last_return_day(order: Order, policy: ShopPolicy, items: Items = ()) -> date | None:
    """None unless a record gives the day on which these items, or all of them, were delivered."""
    parcels = list(order.shipments.all())
    if _is_packed_elsewhere(order, items, ShipmentStatus.DELIVERED):
        return None
    if standing(order) is not OrderStatus.DELIVERED:
        if not _contents_are_known(order, items):
            return None
        arrived = (parcel for parcel in parcels if parcel.status == ShipmentStatus.DELIVERED)
        parcels = [parcel for parcel in arrived if _units(parcel.items) & _units(items)]
    scans = TrackingEvent.objects.filter(shipment__in=parcels, status=ShipmentStatus.DELIVERED)
    times = dict(scans.values_list("shipment", "at"))
    if not parcels or len(times) < len(parcels):
        return None
    return localdate(max(times.values())) + timedelta(policy.return_window_days)


def broken_rule(
    order: Order, kind: ChangeKind, policy: ShopPolicy, now: datetime, items: Items = ()
) -> Rule | None:
    """What the records leave open breaks no rule: `doubt` sends it to staff."""
    allowed = {
        ChangeKind.CANCELLATION: policy.cancel_statuses,
        ChangeKind.ADDRESS: policy.address_statuses,
        ChangeKind.RETURN: policy.return_statuses,
    }[kind]
    status = standing(order)
    has_left = status in (OrderStatus.SHIPPED, OrderStatus.DELIVERED)
    if status is OrderStatus.UNKNOWN:
        return None if allowed else Rule.STATUS
    if kind is not ChangeKind.RETURN:
        return None if status in allowed else Rule.SHIPPED if has_left else Rule.STATUS
    if has_left and OrderStatus.DELIVERED in allowed and OrderStatus.SHIPPED not in allowed:
        if not _may_have_arrived(order, items):
            return Rule.NOT_ARRIVED
    elif status not in allowed:
        return Rule.STATUS
    last_day = last_return_day(order, policy, items)
    return Rule.WINDOW_CLOSED if last_day and localdate(now) > last_day else None


def _may_have_arrived(order: Order, items: Items) -> bool:
    """Many stores never hear of delivery, so only a parcel's own status shows that it has not."""
    perhaps = (ShipmentStatus.DELIVERED, ShipmentStatus.UNKNOWN)
    parcels = order.shipments.all()
    if order.status == OrderStatus.DELIVERED or not parcels:
        return True
    has_any = any(parcel.status in perhaps for parcel in parcels)
    return has_any and not _is_packed_elsewhere(order, items, *perhaps)


def _is_packed_elsewhere(order: Order, items: Items, *statuses: ShipmentStatus) -> bool:
    """Whether the parcels with these statuses are known to lack some of the items."""
    if order.status == OrderStatus.DELIVERED or not _contents_are_known(order, items):
        return False
    parcels = (parcel for parcel in order.shipments.all() if parcel.status in statuses)
    return not _units(items) <= _units([item for parcel in parcels for item in parcel.items])


def _contents_are_known(order: Order, items: Items) -> bool:
    lists = [items, *(parcel.items for parcel in order.shipments.all())]
    return len(lists) > 1 and all(each and all(item["sku"] for item in each) for each in lists)


def _units(items: Items) -> Counter[str]:
    units = Counter[str]()
    for item in items:
        units[item["sku"]] += _count(item["quantity"])
    return units


def _count(quantity: int | None) -> int:
    """A line of unknown quantity is returned whole, and once."""
    return 1 if quantity is None else quantity


def clash(change: OrderChange) -> Rule | None:
    """Whether the order's other changes leave room for this one."""
    others = change.order.changes.filter(kind=change.kind).exclude(pk=change.pk)
    if change.kind != ChangeKind.RETURN:
        waiting = others.filter(status__in=ChangeStatus.waiting()).exists()
        return Rule.ALREADY_REQUESTED if waiting else None
    left = Counter[tuple[str, str]]()
    for item in change.order.items.all():
        left[item.sku, item.name or item.sku] += _count(item.quantity)
    returns = [change, *others.filter(status__in=[ChangeStatus.REQUESTED, ChangeStatus.DONE])]
    for returned in (item for each in returns for item in each.items):
        left[returned["sku"], returned["name"]] -= _count(returned["quantity"])
    twice = len(returns) > 1 and not change.items  # of an order that lists no items
    return Rule.NOTHING_TO_RETURN if twice or min(left.values(), default=0) < 0 else None


def needs_approval(change: OrderChange, policy: ShopPolicy) -> bool:
    """Staff also decide whatever the records cannot settle, and a move to another country."""
    order = change.order
    if change.amount is None or change.amount > policy.approval_limit(order.currency):
        return True
    if doubt(change, policy) or change.resolution == "store_credit":
        return True
    return change.kind == ChangeKind.ADDRESS and _may_be_abroad(change.address, order.address)


def doubt(change: OrderChange, policy: ShopPolicy) -> str:
    """What staff have to check because the records do not say it, or nothing."""
    if change.order.status == OrderStatus.UNKNOWN and not change.order.shipments.exists():
        return "The order's status is unknown, so check whether it has shipped"
    if change.kind != ChangeKind.RETURN:
        return ""
    if last_return_day(change.order, policy, change.items) is None:
        return "No delivery date is on record, so check the return window"
    if change.wanted:
        return "Stock is not on record, so check that what they want instead is there"
    if any(item["quantity"] is None for item in change.items):
        return "The quantity that was ordered is unknown"
    return ""


def _may_be_abroad(new: Address, old: Address) -> bool:
    country = country_code(new.get("country", ""))
    return not country or country != country_code(old.get("country", ""))
