"""Builds the cards that show an order, a parcel or a product, from observations only."""

from dataclasses import dataclass

from django.utils.translation import get_language, gettext_lazy
from django.utils.translation import gettext as _

from agent.core.facts import ItemFact, OrderFact, ParcelFact, ProductFact, Scan, VariantFact
from agent.core.state import State
from agent.replies.delivery import CARRIER_SILENT
from agent.replies.formats import day, days, money
from agent.replies.products import (
    STOCK,
    Selection,
    option_lists,
    price_of,
    products_discussed,
    stock_lists,
)
from orders.statuses import OrderStatus, ShipmentStatus, Trouble

MOST_VARIANT_ROWS = 6
ORDER_STATUS = {
    OrderStatus.UNKNOWN: gettext_lazy("Status unknown"),
    OrderStatus.PENDING: gettext_lazy("Pending"),
    OrderStatus.PROCESSING: gettext_lazy("Being prepared"),
    OrderStatus.SHIPPED: gettext_lazy("Shipped"),
    OrderStatus.DELIVERED: gettext_lazy("Delivered"),
    OrderStatus.CANCELLED: gettext_lazy("Cancelled"),
    OrderStatus.RETURNED: gettext_lazy("Returned"),
    OrderStatus.REFUNDED: gettext_lazy("Refunded"),
}
PARCEL_STATUS = {
    ShipmentStatus.LABEL_CREATED: gettext_lazy("Label created"),
    ShipmentStatus.IN_TRANSIT: gettext_lazy("In transit"),
    ShipmentStatus.OUT_FOR_DELIVERY: gettext_lazy("Out for delivery"),
    ShipmentStatus.READY_FOR_PICKUP: gettext_lazy("Ready for pickup"),
    ShipmentStatus.DELIVERED: gettext_lazy("Delivered"),
    ShipmentStatus.DELIVERY_FAILED: gettext_lazy("Delivery failed"),
    ShipmentStatus.RETURNED_TO_SENDER: gettext_lazy("Returning to the shop"),
    ShipmentStatus.LOST: gettext_lazy("Lost"),
    ShipmentStatus.DAMAGED: gettext_lazy("Damaged"),
    ShipmentStatus.UNKNOWN: gettext_lazy("No status yet"),
}


@dataclass(frozen=True)
class Row:
    label: str
    value: str


@dataclass(frozen=True)
class Card:
    title: str
    status: str
    tone: str  # good, bad or neutral
    rows: tuple[Row, ...] = ()
    timeline: tuple[Row, ...] = ()
    note: str = ""
    link: str = ""
    link_label: str = ""  # if empty, the link is a parcel's


def cards(state: State) -> list[Card]:
    orders = {o.number: o for o in state.facts(OrderFact) if is_shown(o.number, state)}
    parcels = {p.tracking_number: p for p in state.facts(ParcelFact) if is_shown(p.order, state)}
    if state.proposal and state.is_worded_by_model:
        return [_order_card(o) for o in orders.values() if o.number == state.proposal.order]
    if state.proposal:  # it is the order that is being changed
        parcels = {k: p for k, p in parcels.items() if p.order != state.proposal.order}
    products = map(_product_card, products_discussed(state))
    return [*map(_order_card, orders.values()), *map(_parcel_card, parcels.values()), *products]


def is_shown(order: str, state: State) -> bool:
    """Hides an order that was fetched ahead for a model, unless the turn mentioned it."""
    fetched = [
        step.observation.fact for step in state.steps if step.is_look_ahead and step.observation
    ]
    if not any(isinstance(fact, OrderFact) and fact.number == order for fact in fetched):
        return True
    numbers = [order, *(p.tracking_number for p in state.facts(ParcelFact) if p.order == order)]
    said = f"{state.goal.text} {state.reply.whole_text if state.reply else ''}"
    return any(number.lstrip("#") in said for number in numbers)


def _order_card(order: OrderFact) -> Card:
    rows = list(map(_item_row, order.items))
    if order.placed_on:
        rows.append(Row(_("Placed"), day(order.placed_on)))
    if order.total is not None:
        rows.append(Row(_("Total"), money(order.total, order.currency)))
    return Card(
        _("Order %(order)s") % {"order": order.number},
        str(ORDER_STATUS[order.status]),
        _tone(order.trouble, order.status is OrderStatus.DELIVERED),
        tuple(rows),
    )


def _parcel_card(parcel: ParcelFact) -> Card:
    status = str(PARCEL_STATUS[parcel.status])
    if parcel.trouble is Trouble.STALLED and parcel.carrier_silent:
        status = _("No news for %(days)s") % {"days": days(parcel.days_without_scan)}
    elif parcel.trouble is Trouble.STALLED:
        status = _("No scan for %(days)s") % {"days": days(parcel.days_without_scan)}
    elif parcel.trouble is Trouble.LATE:
        status = _("Late by %(days)s") % {"days": days(parcel.days_late)}
    elif parcel.status is ShipmentStatus.UNKNOWN:
        status = str(ORDER_STATUS[OrderStatus.SHIPPED])
    due = parcel.estimated_delivery if parcel.status.travelling else None
    return Card(
        f"{parcel.carrier} {parcel.tracking_number}".strip(),
        status,
        _tone(parcel.trouble, parcel.status is ShipmentStatus.DELIVERED),
        (*map(_item_row, parcel.items), *([Row(_("Estimated delivery"), day(due))] if due else [])),
        tuple(map(_scan_row, parcel.scans)),
        note=str(CARRIER_SILENT) if parcel.carrier_silent else "",
        link=parcel.tracking_url,
    )


def _item_row(item: ItemFact) -> Row:
    return Row(item.name, "" if item.quantity is None else f"× {item.quantity}")


def _product_card(selection: Selection) -> Card:
    """Lists a few variants one by one, and more by their options."""
    product = selection.narrowed if selection.narrowed.variants else selection.product
    counts = product.stock_counts
    has_few = counts.total() <= MOST_VARIANT_ROWS
    if has_few:
        rows = [_variant_row(each, product) for each in product.variants if each.options]
    else:
        rows = [Row(*each) for each in option_lists(product)]
        rows += [Row(*each) for each in stock_lists(product) if len(counts) > 1]
    is_told = len(counts) != 1 or (has_few and bool(rows))
    return Card(
        product.name,
        price_of(product),
        "neutral",
        tuple(rows),
        note="" if is_told else str(STOCK[next(iter(counts))]),
        link=product.url,
        link_label=_("See the product"),
    )


def _variant_row(variant: VariantFact, product: ProductFact) -> Row:
    stock = str(STOCK[variant.availability])
    if variant.price is not None and len(product.price_range) > 1:
        stock = f"{money(variant.price, product.currency)} · {stock}"
    label = variant.label
    if label.isdecimal():  # "6" beside "In stock" reads as a count
        label = f"{next(iter(variant.options))} {label}"
    return Row(label, stock)


def _scan_row(scan: Scan) -> Row:
    """Shows the carrier's English description, or the scan's status in other languages."""
    is_kept = get_language() == "en" or scan.status is ShipmentStatus.UNKNOWN
    text = (scan.description if is_kept else "") or str(PARCEL_STATUS[scan.status])
    return Row(" · ".join(filter(None, [day(scan.on), scan.location])), text)


def _tone(trouble: Trouble | None, arrived: bool) -> str:
    return "bad" if trouble else "good" if arrived else "neutral"
