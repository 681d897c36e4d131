"""What the shop's policy says about a change. It is asked again at every stage."""

from collections import Counter
from datetime import date, datetime, timedelta

from django.db.models import Max
from django.utils.timezone import localdate

from orders.addresses import Address, country_code
from orders.models import Order, OrderChange, ShopPolicy
from orders.statuses import ChangeKind, ChangeStatus, OrderStatus, Rule, ShipmentStatus


def standing(order: Order) -> OrderStatus:
    """The order's status, brought up to date by its parcels, which often know first."""
    status = OrderStatus(order.status)
    parcels = {shipment.status for shipment in order.shipments.all()}
    if status.closed or status is OrderStatus.DELIVERED or not parcels:
        return status
    return OrderStatus.DELIVERED if parcels == {ShipmentStatus.DELIVERED} else OrderStatus.SHIPPED


def last_return_day(order: Order, policy: ShopPolicy) -> date | None:
    """Where no scan says when it was delivered, the window runs from the day it was placed."""
    scans = order.shipments.filter(events__status=ShipmentStatus.DELIVERED)
    start = scans.aggregate(at=Max("events__at"))["at"] or order.placed_at
    return localdate(start) + timedelta(policy.return_window_days) if start else None


def broken_rule(order: Order, kind: ChangeKind, policy: ShopPolicy, now: datetime) -> Rule | None:
    allowed = {
        ChangeKind.CANCELLATION: policy.cancel_statuses,
        ChangeKind.ADDRESS: policy.address_statuses,
        ChangeKind.RETURN: policy.return_statuses,
    }
    status = standing(order)
    if status not in allowed[kind]:
        has_left = status in (OrderStatus.SHIPPED, OrderStatus.DELIVERED)
        return Rule.SHIPPED if has_left and kind is not ChangeKind.RETURN else Rule.STATUS
    last_day = last_return_day(order, policy) if kind is ChangeKind.RETURN else None
    return Rule.WINDOW_CLOSED if last_day and localdate(now) > last_day else None


def clash(change: OrderChange) -> Rule | None:
    """Whether the order's other changes leave room for this one."""
    others = change.order.changes.filter(kind=change.kind).exclude(pk=change.pk)
    if change.kind != ChangeKind.RETURN:
        waiting = others.filter(status__in=ChangeStatus.waiting()).exists()
        return Rule.ALREADY_REQUESTED if waiting else None
    left = Counter[tuple[str, str]]()
    for item in change.order.items.all():
        left[item.sku, item.name or item.sku] += item.quantity
    returns = [change, *others.filter(status__in=[ChangeStatus.REQUESTED, ChangeStatus.DONE])]
    for returned in (item for each in returns for item in each.items):
        left[returned["sku"], returned["name"]] -= returned["quantity"]
    twice = len(returns) > 1 and not change.items  # of an order that lists no items
    return Rule.NOTHING_TO_RETURN if twice or min(left.values(), default=0) < 0 else None


def needs_approval(change: OrderChange, policy: ShopPolicy) -> bool:
    """Staff also decide whatever the records cannot settle, and a move to another country."""
    order = change.order
    if change.amount is None or change.amount > policy.approve_above:
        return True
    if change.kind == ChangeKind.RETURN:
        return change.resolution == "store_credit" or last_return_day(order, policy) is None
    return change.kind == ChangeKind.ADDRESS and _may_be_abroad(change.address, order.address)


def _may_be_abroad(new: Address, old: Address) -> bool:
    country = country_code(new.get("country", ""))
    return not country or country != country_code(old.get("country", ""))
