"""What a record changes in an order and its parcels. docs/orders.md states these rules."""

from collections import Counter
from collections.abc import Collection, Mapping
from operator import attrgetter

from orders.batch import Batch
from orders.models import (
    ADDRESS_FIELDS,
    Item,
    Order,
    OrderChange,
    Refund,
    Shipment,
    Store,
    TrackingEvent,
)
from orders.numbers import order_key, tracking_key
from orders.recency import (
    PARCEL_STAGE,
    Recency,
    corrects_dates,
    may_set_status,
    recency,
    scan_recency,
)
from orders.records import AddressRecord, OrderRecord, ShipmentRecord
from orders.statuses import ChangeKind, OrderStatus, ShipmentStatus

DETAILS = ("external_id", "placed_at", "currency", "total")
ITEM = attrgetter("sku", "name", "quantity", "unit_price")
REFUND = attrgetter("at", "amount")


def merge_order(record: OrderRecord, store: Store | None, batch: Batch) -> Recency:
    key = order_key(record.number)
    if order := batch.orders.get(key):
        age = _merge_status(order, record, batch.agreed[order.pk])
    else:
        has_left = record.shipments and "status" not in record.model_fields_set
        status = OrderStatus.SHIPPED if has_left else record.status
        order, age = batch.add(Order(key=key, number=record.number, status=status)), Recency.NEWER
    if age is Recency.SUPERSEDED:
        return age

    if store:
        order.store = store
    _merge_dates(order, record)
    _merge_fields(order, {field: getattr(record, field) for field in DETAILS}, age)
    _merge_customer(order, record, age, batch)
    _merge_address(order, record.shipping_address, age)
    _keep_what_was_agreed(order, batch.agreed[order.pk])
    if "items" in record.model_fields_set:
        _merge_items(order, record, age, batch)
    # Only a store's empty list means "none". A file's may mean that its source does not know.
    lists = record.model_fields_set if age is Recency.NEWER else set()
    complete = {name for name in lists & {"refunds", "shipments"} if store or getattr(record, name)}
    _merge_refunds(order, record, "refunds" in complete, batch)
    _merge_parcels(order, record, age, "shipments" in complete, batch)
    return age


def merge_parcel(
    parcel: Shipment, known: Collection[TrackingEvent], record: ShipmentRecord, age: Recency
) -> list[TrackingEvent]:
    """Bring the parcel up to date, and return the scans that are new."""
    if record.events:
        age = scan_recency(record, known)
    if status := _parcel_status(parcel, bool(known), record, age):
        parcel.status = status
    details = ("carrier", "tracking_url", "estimated_delivery")
    _merge_fields(parcel, {field: getattr(record, field) for field in details}, age)
    if record.tracking_number and not parcel.key:
        parcel.tracking_number = record.tracking_number
        parcel.key = tracking_key(record.tracking_number)
    seen = {(scan.at, scan.status) for scan in known}
    return [
        TrackingEvent(
            shipment=parcel,
            at=event.at,
            status=event.status,
            location=event.location,
            description=event.description,
        )
        for event in record.events
        if (event.at, event.status) not in seen
    ]


def _parcel_status(
    parcel: Shipment, is_scanned: bool, record: ShipmentRecord, age: Recency
) -> ShipmentStatus | None:
    if is_scanned and (not record.events or age is Recency.OLDER):
        return None
    status = record.status
    if status is ShipmentStatus.UNKNOWN and record.events and parcel.status != status:
        status = max(reversed(record.events), key=attrgetter("at")).status
    step = PARCEL_STAGE[status] - PARCEL_STAGE[parcel.status]
    is_correction = age is Recency.NEWER or (age is Recency.CURRENT and step == 0)
    return status if step > 0 or (is_correction and status is not ShipmentStatus.UNKNOWN) else None


def _merge_status(order: Order, record: OrderRecord, agreed: list[OrderChange]) -> Recency:
    stored = order.status
    if stored == OrderStatus.CANCELLED and any(c.kind == ChangeKind.CANCELLATION for c in agreed):
        order.status = OrderStatus.PENDING  # the source may not know, and may ship it after all
    age = recency(record, order)
    moves = "status" in record.model_fields_set and may_set_status(record, order, age)
    order.status = record.status if moves and age is not Recency.SUPERSEDED else stored
    return age


def _merge_dates(order: Order, record: OrderRecord) -> None:
    dates = [record.as_of] if corrects_dates(record, order) else [record.as_of, order.as_of]
    order.as_of = max(filter(None, dates), default=None)
    order.updated_at = record.updated_at or order.updated_at


def _merge_fields(row: Order | Shipment, values: Mapping[str, object], age: Recency) -> None:
    for field, value in values.items():
        may_set = age is not Recency.OLDER or getattr(row, field) in (None, "")
        if may_set and value not in (None, ""):
            setattr(row, field, value)


def _merge_customer(order: Order, record: OrderRecord, age: Recency, batch: Batch) -> None:
    contact = record.customer
    _merge_fields(order, {"contact_name": contact.name, "contact_phone": contact.phone}, age)
    may_move = age is not Recency.OLDER or order.customer_id in batch.guests
    if order.pk is None or (contact.email and may_move):
        order.customer = batch.customer(contact.email, contact.name)


def _merge_address(order: Order, record: AddressRecord, age: Recency) -> None:
    """Parts of two addresses are never mixed, since the result would be nobody's."""
    if not order.ship_line1 or (record.line1 and age is not Recency.OLDER):
        address = {field: getattr(record, field) for field in ADDRESS_FIELDS}
        if record.line1:
            order.address = address
        else:
            _merge_fields(order, {f"ship_{field}": part for field, part in address.items()}, age)


def _keep_what_was_agreed(order: Order, agreed: list[OrderChange]) -> None:
    """The record may come from a system that has not heard what the customer was told."""
    for change in agreed:
        if change.kind == ChangeKind.CANCELLATION and OrderStatus(order.status).unshipped:
            order.status = OrderStatus.CANCELLED
        elif change.kind == ChangeKind.ADDRESS and order.address == change.former_address:
            order.address = change.address


def _merge_items(order: Order, record: OrderRecord, age: Recency, batch: Batch) -> None:
    stored = batch.items[order.pk]
    if stored and (age is Recency.OLDER or [*map(ITEM, stored)] == [*map(ITEM, record.items)]):
        return
    batch.drop(stored)
    for i in record.items:
        batch.add(
            Item(order=order, sku=i.sku, name=i.name, quantity=i.quantity, unit_price=i.unit_price)
        )


def _merge_refunds(order: Order, record: OrderRecord, is_complete: bool, batch: Batch) -> None:
    if not (record.refunds or is_complete):
        return
    missing = Counter(map(REFUND, record.refunds))
    for refund in batch.refunds[order.pk]:
        if missing[REFUND(refund)]:
            missing[REFUND(refund)] -= 1
        elif is_complete:
            batch.drop([refund])
    for at, amount in missing.elements():
        batch.add(Refund(order=order, at=at, amount=amount))


def _merge_parcels(
    order: Order, record: OrderRecord, age: Recency, is_complete: bool, batch: Batch
) -> None:
    """A parcel keeps its row, and so its id, even when its tracking number comes later."""
    unmatched = list(batch.parcels[order.pk])
    keys = [tracking_key(report.tracking_number) for report in record.shipments]
    for key, report in zip(keys, record.shipments, strict=True):
        same = [parcel for parcel in unmatched if parcel.key == key]
        untracked = [parcel for parcel in unmatched if not parcel.key][keys.count("") :]
        numbered_since = [parcel for parcel in unmatched if parcel.key not in keys]
        if parcel := next(iter(same + untracked), None):
            unmatched.remove(parcel)
        elif not key and numbered_since and not is_complete:
            unmatched.remove(numbered_since[0])
            continue
        else:
            parcel = batch.add(Shipment(order=order))
        for scan in merge_parcel(parcel, batch.scans[parcel.pk], report, age):
            batch.add(scan)
    if is_complete:
        batch.drop(unmatched)
