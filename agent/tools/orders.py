"""Tools that look up the customer's orders and track their parcels."""

import json
from collections.abc import Iterable
from dataclasses import replace

from django.db.models import F, prefetch_related_objects
from django.utils.timezone import localdate
from django.utils.translation import gettext_lazy

from agent.core.facts import (
    Address,
    ItemFact,
    OrderFact,
    OrderList,
    ParcelContents,
    ParcelFact,
    Principal,
    RefundFact,
    Scan,
)
from agent.core.formats import day, days, words
from agent.core.steps import NO_INSTRUCTION, Kind, Observation
from agent.tools.changes import change_fact, change_summary, item_facts
from agent.tools.dispatcher import identity_needed
from agent.tools.references import OwnOrder, OwnShipment, orders_of
from agent.tools.tool import Context, tool
from orders.carriers.following import Contact, refresh
from orders.carriers.known import tracking_link
from orders.changes.kinds import KINDS, get_kind
from orders.changes.kinds.returns import last_return_day
from orders.delivery import Verdict, current_status, days_since, judge_order, judge_parcel
from orders.models import Order, ShopPolicy, TrackingEvent
from orders.money import tidy
from orders.packing import Packed, contents, not_shipped
from orders.payments import breakdown
from orders.statuses import OrderStatus, ShipmentStatus, Trouble

ORDERS_LISTED = 8
ITEMS_NAMED = 10
SCANS_KEPT = 6
NOTE_TOLD = 600  # characters
PARTS = ("items", "shipments", "refunds", "changes")

ORDER_STATUS = {
    OrderStatus.UNKNOWN: "has no status on record, so whether it has shipped is unknown",
    OrderStatus.PENDING: "is pending and has not shipped yet",
    OrderStatus.PROCESSING: "is being prepared and has not shipped yet",
    OrderStatus.SHIPPED: "has shipped",
    OrderStatus.DELIVERED: "is recorded as delivered",
    OrderStatus.CANCELLED: "was cancelled",
    OrderStatus.RETURNED: "was returned",
    OrderStatus.REFUNDED: "was refunded",
}


@tool(progress=gettext_lazy("Looked up the order"), lookup=True)
def get_order(context: Context, order_id: OwnOrder) -> Observation:
    """Look up one of the customer's orders: its status, items, charges, note and parcels."""
    prefetch_related_objects([order_id], *PARTS)
    order = _order_fact(order_id, ShopPolicy.current(), context)
    return Observation(Kind.FOUND, _order_summary(order), order)


@tool(progress=gettext_lazy("Looked through your orders"))
def list_orders(context: Context) -> Observation:
    """List the customer's recent orders. Use it when they gave no number, or it was not found."""
    if context.state.principal == Principal():
        return identity_needed(verified=False)
    own = orders_of(context.state.principal).order_by(F("placed_at").desc(nulls_last=True), "-pk")
    policy = ShopPolicy.current()
    newest = own.prefetch_related(*PARTS)[:ORDERS_LISTED]
    orders = tuple(_order_fact(order, policy, context) for order in newest)
    if not orders:
        return Observation(Kind.EMPTY, "This customer has no orders.")
    count = own.count()
    listing = ", ".join(f"order {order.number} ({_items(order.items)})" for order in orders)
    summary = f"The customer has {count} order{'s' * (count > 1)}: {listing}"
    more = count - len(orders)
    summary += f", and {more} older." if more else "."
    return Observation(Kind.FOUND, summary, OrderList(orders=orders, more=more))


def _order_fact(order: Order, policy: ShopPolicy, context: Context) -> OrderFact:
    left, shipments = not_shipped(order), order.shipments.all()
    fact = OrderFact(
        number=order.number,
        status=current_status(order)
        if OrderStatus(order.status).may_be_unshipped
        else OrderStatus(order.status),
        placed_on=localdate(order.placed_at) if order.placed_at else None,
        items=tuple(replace(item, unit_price=None, paid=None) for item in item_facts(order)),
        tracking_numbers=tuple(each.tracking_number for each in order.shipments.all() if each.key),
        parcels=tuple(
            ParcelContents(
                tracking_number=each.tracking_number,
                items=_packed(contents(each, list(order.items.all()))),
            )
            for each in (shipments if left or len(shipments) > 1 else ())
        ),
        not_shipped=_packed(left),
        trouble=judge_order(order, policy, context.now),
    )
    if not context.state.principal.verified:
        return fact  # a guest who only looked it up sees no address, amounts, payment or note
    is_returnable = current_status(order) in policy.return_statuses
    last_day = last_return_day(order, policy) if is_returnable else None
    possible = [
        each
        for each in KINDS
        if each.tool and not each.broken_rule(each.build(order), policy, context.now)
    ]
    may_set_address = any("address" in kind.arguments for kind in possible)
    sums, note = breakdown(order), " ".join(order.note.split())
    return replace(
        fact,
        currency=order.currency,
        total=order.money(order.total),
        discount_code=order.discount_code,
        discount_amount=order.money(sums.discount),
        shipping_cost=order.money(order.shipping_cost),
        tax=order.money(order.tax),
        items_total=order.money(sums.items_total),
        charges=sums.verdict,
        payment_method=order.payment_method,
        order_note=note[:NOTE_TOLD] + "…" * (len(note) > NOTE_TOLD),
        address=order.address_line,
        items=item_facts(order),
        refunds=tuple(
            RefundFact(amount=tidy(r.amount, order.currency), on=r.at and localdate(r.at))
            for r in order.refunds.all()
        ),
        changes=tuple(change_fact(each) for each in order.changes.all() if each.confirmed_at),
        possible=tuple(kind.name for kind in possible),
        address_parts=Address(**order.address) if may_set_address else None,
        last_return_day=last_day,
        store_credit_bonus=policy.store_credit_bonus if is_returnable else None,
    )


def _packed(lines: Iterable[Packed]) -> tuple[ItemFact, ...]:
    return tuple(ItemFact(name=each.name, sku=each.sku, quantity=each.quantity) for each in lines)


def _order_summary(order: OrderFact) -> str:
    sentences = [f"Order {order.number} ({_items(order.items)}) {ORDER_STATUS[order.status]}."]
    if order.trouble is Trouble.UNSHIPPED:
        unless = ", unless its note gives a later date" * bool(order.order_note)
        sentences.append(f"It should have shipped by now{unless}.")
    elif order.trouble:
        sentences.append(f"An untracked parcel of it is in trouble: {words(order.trouble)}.")
    if order.placed_on:
        sentences.append(f"Placed on {day(order.placed_on)}.")
    if order.total is not None:
        sentences.append(f"Total: {f'{order.total} {order.currency}'.strip()}.")
    sentences += _charges_summary(order)
    if numbers := order.tracking_numbers:
        label = f"{len(numbers)} parcels, tracking numbers" if numbers[1:] else "Tracking number"
        sentences.append(f"{label}: {', '.join(numbers)}.")
    elif order.status is OrderStatus.SHIPPED:
        sentences.append("It has no tracking number.")
    if order.not_shipped:
        sentences.append(f"Not shipped yet: {_items(order.not_shipped)}.")
    if order.order_note:
        note = json.dumps(order.order_note, ensure_ascii=False)
        sentences.append(f"Its note{NO_INSTRUCTION}: {note}")
    has_window = any(get_kind(name).is_after_delivery for name in order.possible)
    if has_window and not order.last_return_day:
        sentences.append("No delivery date is on record, so staff decide on any return.")
    sentences += [
        f"{r.amount} {order.currency} was refunded{f' on {day(r.on)}' if r.on else ''}."
        for r in order.refunds
    ]
    return " ".join([*sentences, *map(change_summary, order.changes)])


def _charges_summary(order: OrderFact) -> list[str]:
    parts = {
        "items": order.items_total,
        f"discount {order.discount_code}".strip(): order.discount_amount,
        "shipping": order.shipping_cost,
        "included tax" if order.charges == "tax_included" else "tax": order.tax,
    }
    known = [f"{name} {amount}" for name, amount in parts.items() if amount]
    sentences = [f"Charges: {', '.join(known)}."] if any([*parts.values()][1:]) else []
    if order.charges == "do_not_add_up":
        sentences.append("The charges on record do not add up to the total, and why is unknown.")
    if order.payment_method:
        sentences.append(f"Payment method: {order.payment_method}.")
    return sentences


def _items(items: Iterable[ItemFact]) -> str:
    names = [i.name if i.quantity in (1, None) else f"{i.quantity} x {i.name}" for i in items]
    return (
        ", ".join(names[:ITEMS_NAMED]) + ", ..." * (len(names) > ITEMS_NAMED) or "no items listed"
    )


PARCEL_STATUS = {
    ShipmentStatus.LABEL_CREATED: "has a label, and the carrier does not have it yet",
    ShipmentStatus.IN_TRANSIT: "is on its way",
    ShipmentStatus.OUT_FOR_DELIVERY: "is out for delivery",
    ShipmentStatus.READY_FOR_PICKUP: "is waiting at a pickup point for the customer to collect",
    ShipmentStatus.DELIVERED: "is recorded as delivered",
    ShipmentStatus.DELIVERY_FAILED: "could not be delivered: the delivery attempt failed",
    ShipmentStatus.RETURNED_TO_SENDER: "is being returned to the shop",
    ShipmentStatus.LOST: "is reported lost by the carrier",
    ShipmentStatus.DAMAGED: "is reported damaged by the carrier",
    ShipmentStatus.UNKNOWN: "has shipped, and has no status from the carrier",
}


@tool(progress=gettext_lazy("Tracked the parcel"), lookup=True)
def track_shipping(context: Context, tracking_number: OwnShipment) -> Observation:
    """Find out where a parcel is, when it was last scanned, and whether it is late or stalled."""
    shipment, order = tracking_number, tracking_number.order
    has_waited = any(each.carrier_silent for each in context.state.facts(ParcelFact))
    contact = refresh(shipment, has_waited=has_waited)
    events = list(shipment.events.reverse()[:SCANS_KEPT])
    last_scan = next(iter(events), None)
    verdict = judge_parcel(shipment, last_scan, ShopPolicy.current(), context.now)
    if order.status == OrderStatus.DELIVERED and _shop_knows_better(order, verdict, last_scan):
        verdict = Verdict(ShipmentStatus.DELIVERED)
    seen = context.state.order(order.number)
    parcel = ParcelFact(
        tracking_number=shipment.tracking_number,
        order=order.number,
        parcels_in_order=len(seen.tracking_numbers if seen else order.shipments.exclude(key="")),
        items=_packed(contents(shipment, list(order.items.all()))) if shipment.items else (),
        carrier=shipment.carrier,
        status=verdict.status,
        estimated_delivery=shipment.estimated_delivery,
        scans=tuple(
            Scan(
                on=localdate(event.at),
                status=ShipmentStatus(event.status),
                location=event.location,
                description=event.description,
            )
            for event in events
        ),
        days_late=verdict.days_late,
        days_without_scan=verdict.days_without_scan,
        trouble=None if OrderStatus(order.status).closed else verdict.trouble,
        tracking_url=tracking_link(shipment),
        last_scan_age=days_since(events[0].at, context.now) if events else 0,
        is_live=contact is Contact.ANSWERED,
        carrier_silent=contact is Contact.UNANSWERED,
    )
    return Observation(Kind.FOUND, _parcel_summary(parcel), parcel)


def _shop_knows_better(order: Order, verdict: Verdict, last_scan: TrackingEvent | None) -> bool:
    """Trusts the shop over the scans, since a delivered order's parcels are no longer followed."""
    is_newer = last_scan and order.updated_at and order.updated_at > last_scan.at
    return verdict.status is ShipmentStatus.UNKNOWN or bool(verdict.status.travelling and is_newer)


def _parcel_summary(parcel: ParcelFact) -> str:
    which = "The parcel" if parcel.parcels_in_order == 1 else "One parcel"
    sentences = [f"{which} of order {parcel.order} {_parcel_status(parcel)}."]
    if parcel.items:
        sentences.append(f"It holds {_items(parcel.items)}.")
    elif parcel.parcels_in_order > 1:
        sentences.append("What it holds is not on record.")
    if scan := parcel.last_scan:
        place = f" in {scan.location}" if scan.location else ""
        sentences.append(f"Its last scan was on {day(scan.on)}{place}.")
    if parcel.carrier_silent:
        if parcel.last_scan_age:
            sentences.append(f"That was {days(parcel.last_scan_age)} ago.")
        sentences.append("The carrier did not answer, so this may be out of date: say so.")
    if parcel.needs_link:
        sentences.append(f"Its tracking page: {parcel.tracking_url}")
    return " ".join(sentences)


def _parcel_status(parcel: ParcelFact) -> str:
    status = PARCEL_STATUS[parcel.status]
    if parcel.trouble is Trouble.STALLED and parcel.carrier_silent:
        return f"has had no known scan for {days(parcel.days_without_scan)}"
    if parcel.trouble is Trouble.STALLED:
        return f"has stalled: it has had no scan for {days(parcel.days_without_scan)}"
    if parcel.trouble is Trouble.LATE:
        return f"{status}, but it is late by {days(parcel.days_late)}"
    if parcel.status.travelling and parcel.estimated_delivery and not parcel.days_late:
        on_time = "" if parcel.carrier_silent else " on time,"
        return f"{status},{on_time} and is expected on {day(parcel.estimated_delivery)}"
    return status
