"""Returns items for a refund, an exchange or store credit. The order itself does not change."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from datetime import date, datetime, timedelta
from decimal import Decimal
from typing import Any
from urllib.parse import quote

from django.db.models import Q, QuerySet
from django.utils.timezone import localdate
from django.utils.translation import gettext_lazy as _

from orders.catalogue import find_variant
from orders.changes.items import (
    Items,
    Swaps,
    Units,
    chosen_lines,
    exchange,
    lines,
    listing,
    ordered_lines,
    replacements,
    sold_out,
    state_difference,
    stored,
    units_left,
    what_to_check,
)
from orders.changes.kinds.base import ChangeKind, Wording, state_amounts
from orders.changes.kinds.claim import Claim, overlap
from orders.delivery import current_status
from orders.models import Order, OrderChange, ShopPolicy, TrackingEvent
from orders.money import rounded
from orders.numbers import name_key
from orders.payments import return_value
from orders.records import ItemRecord
from orders.statuses import ChangeStatus, OrderStatus, Progress, Rule, ShipmentStatus

FEE = "fee"  # the exception by which staff waive it. A fee refuses nothing, so it is no Rule

FOR_REFUND = Wording(
    question=_("Shall I request a return of %(items)s from order %(order)s, for a refund?"),
    requested=_("The return for order %(order)s is requested."),
    done=_("Your return for order %(order)s is accepted."),
    refused=_("I can't start a return for order %(order)s."),
    requested_receipt=_("Return requested"),
    done_receipt=_("Return accepted"),
    to_get=_("You get %(amount)s back once we have it."),
    to_pay_later=_("Our team will arrange the %(amount)s with you."),
)
FOR_STORE_CREDIT = replace(
    FOR_REFUND,
    question=_("Shall I request a return of %(items)s from order %(order)s, for store credit?"),
    to_get=_("You get %(amount)s in store credit once we have it."),
)
FOR_EXCHANGE = replace(
    FOR_REFUND,
    question=_("Shall I request an exchange of %(items)s from order %(order)s?"),
    requested=_("The exchange for order %(order)s is requested."),
    done=_("Your exchange for order %(order)s is accepted."),
    refused=_("I can't start an exchange for order %(order)s."),
    progress={
        Progress.ON_ITS_WAY: _(
            "The items for your exchange for order %(order)s are on their way to us."
        ),
        Progress.RECEIVED: _(
            "We received the items for your exchange for order %(order)s on %(date)s. "
            "Our team will now finish it."
        ),
    },
    requested_receipt=_("Exchange requested"),
    done_receipt=_("Exchange accepted"),
)


class Return(ChangeKind):
    name = "return"
    label = "Return"
    noun = "return"
    tool, tool_title = "request_return", "Propose a return"
    task = "Tell the customer how to send it back."
    arguments = (
        *("amount", "items", "reason", "problem", "resolution"),
        *("wanted", "replacements", "difference"),  # of an exchange
    )
    is_worth_the_total = False
    involves_refund = True
    is_after_delivery = True
    possible_statuses = (OrderStatus.DELIVERED,)
    wording = FOR_REFUND

    def of(self, order: Order, units: Units, swaps: Swaps, **details: str) -> OrderChange:
        """Returns an unsaved return. `swaps` are what an exchange sends in place of the units."""
        ordered = ordered_lines(order)
        old, new = chosen_lines(ordered, units), replacements(order, ordered, swaps)
        items = exchange(order, old, new) if new else {"items": stored(old)}
        return self.build(order, amount=return_value(order, old), **items, **details)

    def build(self, order: Order, **arguments: Any) -> OrderChange:
        """Fixes the fee and the bonus now, so that the customer gets what they agreed to."""
        change = super().build(order, **arguments)
        if change.amount is None or not change.resolution or self.earlier_refund(change):
            return change
        policy = ShopPolicy.current()
        if change.resolution == "refund" and policy.return_fee is not None:
            fee = min(rounded(policy.return_fee, order.currency), change.amount)
            change.fee = Decimal(0) if change.problem else fee
        if change.resolution == "store_credit" and policy.store_credit_bonus is not None:
            change.bonus = rounded(change.amount * policy.store_credit_bonus / 100, order.currency)
        return change

    def noun_for(self, resolution: str) -> str:
        return "exchange" if resolution == "exchange" else self.noun

    def label_for(self, change: OrderChange) -> str:
        return self.noun_for(change.resolution).capitalize()

    def describe(self, change: OrderChange) -> list[str]:
        resolution = change.resolution.replace("_", " ").capitalize() or "Refund"
        parts = [
            f"{resolution} for {listing(change.items) or 'everything'}",
            f"Send {listing(change.replacements)}" if change.replacements else "",
            change.wanted and f"Wanted instead: {change.wanted}",
            change.reason and f"Reason: {change.reason}",
        ]
        if change.difference is not None:
            return [*parts, state_difference(change)]
        amounts = {"Amount": change.amount, "Fee": change.fee or None}
        if (promised := self.promised(change)) != change.amount:
            amounts["They were promised"] = promised
        return [*parts, *state_amounts(change, amounts)]

    def task_for(self, change: OrderChange, policy: ShopPolicy) -> str:
        then = {"exchange": "send what they want instead", "store_credit": "give the store credit"}
        if change.difference and change.difference > 0:
            then["exchange"] = f"collect the difference, and then {then['exchange']}"
        elif change.overpaid:
            then["exchange"] += ", and refund the difference"
        first = "" if policy.explains_returns else f"{self.task} "
        return f"{first}Once it is back, {then.get(change.resolution, 'refund it')}."

    def wording_for(self, resolution: str) -> Wording:
        others = {"exchange": FOR_EXCHANGE, "store_credit": FOR_STORE_CREDIT}
        return others.get(resolution, self.wording)

    def allowed_statuses(self, policy: ShopPolicy) -> list[str]:
        return list(policy.return_statuses)

    def broken_rule(self, change: OrderChange, policy: ShopPolicy, now: datetime) -> Rule | None:
        allowed, status = self.statuses_for(change, policy), current_status(change.its_order)
        if status is OrderStatus.UNKNOWN:
            return super().broken_rule(change, policy, now)
        may_be_delivered = status.has_shipped and OrderStatus.DELIVERED in allowed
        if status not in allowed and not may_be_delivered:
            return Rule.STATUS
        if must_arrive_first(change.its_order, policy, change.items):
            return Rule.NOT_ARRIVED
        last_day = last_return_day(change.its_order, policy, change.items)
        if last_day and localdate(now) > last_day and Rule.WINDOW_CLOSED not in change.exceptions:
            return Rule.WINDOW_CLOSED
        is_excepted = change.problem or Rule.FINAL_SALE in change.exceptions
        if not is_excepted and final_sale_items(change.items, policy):
            return Rule.FINAL_SALE
        return Rule.OUT_OF_STOCK if sold_out(change.replacements) else None

    def clash(self, change: OrderChange) -> Rule | None:
        """An order can have several returns, but no unit can be returned twice."""
        ordered = ordered_lines(change.its_order)
        earlier = _earlier_returns(change.its_order).exclude(pk=change.pk)
        gone = [line for each in (change, *earlier) for line in lines(each.items)]
        taken = sum(line.units for line in ordered) - sum(units_left(ordered, gone))
        is_too_many = taken < sum(line.units for line in gone)
        is_twice = earlier and not change.items  # of an order that lists no items
        return Rule.NOTHING_TO_RETURN if is_twice or is_too_many else None

    def to_check(self, change: OrderChange, policy: ShopPolicy) -> str:
        if about_status := super().to_check(change, policy):
            return about_status
        if about_refund := self.earlier_refund(change) or overlap(change, Claim.name):
            return about_refund
        if last_return_day(change.its_order, policy, change.items) is None:
            return "No delivery date is on record, so check the return window"
        if change.problem and (policy.return_fee or final_sale_items(change.items, policy)):
            return f"They say that it is {change.problem}, so no fee or final sale applies"
        if change.replacements and (about_stock := what_to_check(change)):
            return about_stock
        if change.wanted:
            return "Stock is not on record, so check that what they want instead is there"
        if any(item["quantity"] is None for item in change.items):
            return "The quantity that was ordered is unknown"
        return ""

    def needs_approval(self, change: OrderChange, policy: ShopPolicy) -> bool:
        is_not_offered = change.resolution == "store_credit" and change.bonus is None
        return is_not_offered or super().needs_approval(change, policy)

    def refund_due(self, change: OrderChange) -> Decimal | None:
        if change.resolution in ("exchange", "store_credit"):
            return change.overpaid or Decimal(0)
        return None if change.amount is None else change.amount - (change.fee or 0)

    def promised(self, change: OrderChange) -> Decimal | None:
        """Promises no amount unless the policy says what the fee or the bonus is."""
        if change.amount is None or (change.fee is None and change.bonus is None):
            return change.overpaid
        return change.amount - (change.fee or 0) + (change.bonus or 0)

    def stages(self, change: OrderChange) -> tuple[Progress, ...]:
        is_refund = change.resolution not in ("exchange", "store_credit")
        last = Progress.REFUNDED if is_refund else Progress.COMPLETED
        return Progress.APPROVED, Progress.ON_ITS_WAY, Progress.RECEIVED, last


def returnable(order: Order, ordered: Sequence[ItemRecord]) -> list[int]:
    """Returns how many units of each line are in no return or refunded claim yet."""
    gone = [line for each in _earlier_returns(order) for line in lines(each.items)]
    return units_left(ordered, gone)


def _earlier_returns(order: Order) -> QuerySet[OrderChange]:
    """Returns the changes whose items cannot be returned again."""
    returned = Q(kind=Return.name, status__in=[ChangeStatus.REQUESTED, ChangeStatus.DONE])
    refunded = Q(kind=Claim.name, status=ChangeStatus.DONE, resolution="refund")
    return order.changes.filter(returned | refunded)


def return_link(order: Order, policy: ShopPolicy) -> str:
    return policy.return_url.replace("{order}", quote(order.number.lstrip("#"), safe=""))


def final_sale_items(items: Items, policy: ShopPolicy) -> list[str]:
    """Returns the names of the items that the policy lists, by SKU, tag or words in the name."""
    listed = set(map(name_key, re.split(r"[,\n]", policy.final_sale))) - {""}
    found = []
    for item in items if listed else ():
        variant = find_variant(item["sku"], item["name"])
        marks = map(name_key, [item["sku"], *(variant.product.tags if variant else ())])
        name = f" {name_key(item['name'])} "
        if listed.intersection(marks) or any(f" {words} " in name for words in listed):
            found.append(item["name"])
    return found


def holiday_last_day(order: Order, policy: ShopPolicy) -> date | None:
    first, last = policy.holiday_orders_from, policy.holiday_orders_to
    applies = first and last and order.placed_at and first <= localdate(order.placed_at) <= last
    return policy.holiday_returns_until if applies else None


def last_return_day(order: Order, policy: ShopPolicy, items: Items = ()) -> date | None:
    """Returns the window's last day, or None if no scan says when the items were delivered."""
    parcels = list(order.shipments.all())
    if _is_packed_elsewhere(order, items, ShipmentStatus.DELIVERED):
        return None
    if current_status(order) is not OrderStatus.DELIVERED:
        if not _contents_are_known(order, items):
            return None
        arrived = (parcel for parcel in parcels if parcel.status == ShipmentStatus.DELIVERED)
        parcels = [parcel for parcel in arrived if _units(parcel.items) & _units(items)]
    scans = TrackingEvent.objects.filter(shipment__in=parcels, status=ShipmentStatus.DELIVERED)
    times = dict(scans.values_list("shipment", "at"))
    if not parcels or len(times) < len(parcels):
        return None
    standard = localdate(max(times.values())) + timedelta(policy.return_window_days)
    return max(standard, holiday_last_day(order, policy) or standard)


def must_arrive_first(order: Order, policy: ShopPolicy, items: Items = ()) -> bool:
    """Returns whether the items, or else all of the order, are still too early to return.

    That is a fact and not a rule of the shop's, so no exception by staff lifts it.
    """
    if not current_status(order).has_shipped or OrderStatus.SHIPPED in policy.return_statuses:
        return False
    # Many stores never hear of delivery, so only a parcel's own status shows that it has not come.
    perhaps = (ShipmentStatus.DELIVERED, ShipmentStatus.UNKNOWN)
    parcels = order.shipments.all()
    if order.status == OrderStatus.DELIVERED or not parcels:
        return False
    has_none = not any(parcel.status in perhaps for parcel in parcels)
    return has_none or _is_packed_elsewhere(order, items, *perhaps)


def _is_packed_elsewhere(order: Order, items: Items, *statuses: ShipmentStatus) -> bool:
    """Returns whether the parcels with these statuses are known to lack some of the items."""
    if order.status == OrderStatus.DELIVERED or not _contents_are_known(order, items):
        return False
    parcels = (parcel for parcel in order.shipments.all() if parcel.status in statuses)
    return not _units(items) <= _units([item for parcel in parcels for item in parcel.items])


def _contents_are_known(order: Order, items: Items) -> bool:
    """A packing list may lack quantities, or spell a SKU in a way that the order does not."""
    skus = {item.sku for item in order.items.all()} - {""}
    packed = [parcel.items for parcel in order.shipments.all()]
    if not (items and packed and all(packed) and all(item["sku"] for item in items)):
        return False
    return all(i["sku"] in skus and i["quantity"] is not None for each in packed for i in each)


def _units(items: Items) -> Counter[str]:
    units = Counter[str]()
    for item in items:
        units[item["sku"]] += 1 if item["quantity"] is None else item["quantity"]
    return units
