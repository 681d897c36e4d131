"""Merges a record into a stored order and its parcels, by the rules in docs/orders.md."""

from collections import Counter
from collections.abc import Collection, Iterable
from datetime import datetime
from decimal import Decimal
from operator import attrgetter

from orders.changes import progress
from orders.models import Order, OrderChange, Refund, Shipment, Store, TrackingEvent
from orders.numbers import order_key, tracking_key
from orders.records import AddressRecord, OrderRecord, Record, ShipmentRecord
from orders.records.batch import Batch
from orders.records.recency import (
    PARCEL_STAGE,
    Recency,
    corrects_dates,
    may_set_status,
    merge_fields,
    recency,
    scan_recency,
)
from orders.statuses import OrderStatus, ShipmentStatus

AMOUNTS = ("total", "discount_amount", "shipping_cost", "tax")
DETAILS = (
    "external_id",
    "placed_at",
    "currency",
    "discount_code",
    "payment_method",
    "note",
    *AMOUNTS,
)
ITEM = attrgetter("sku", "name", "quantity", "unit_price", "paid")
REFUND = attrgetter("at", "amount")
ENDED = PARCEL_STAGE[ShipmentStatus.LOST]
SCAN = attrgetter("at", "status")

Refunds = Counter[tuple[datetime | None, Decimal]]


def merge_order(record: OrderRecord, store: Store | None, overwrite: bool, batch: Batch) -> Recency:
    key = order_key(record.number)
    if not (order := batch.orders.get(key)):
        _add_order(key, record, store, batch)
        return Recency.NEWER
    agreed = batch.agreed[order.pk]
    age = _merge_status(order, record, overwrite, agreed)
    if age is Recency.SUPERSEDED:
        return age

    for change in agreed if store is None else ():
        record = change.its_kind.redo(change, record)
    # A file's empty list may mean that its source does not know.
    lists = record.model_fields_set & {"items", "refunds", "shipments"}
    complete = {name for name in lists if store or overwrite or getattr(record, name)}
    if age < Recency.NEWER:
        complete.clear()
    if store:
        order.store = store
    _merge_dates(order, record, age)
    merge_fields(order, _values(record, DETAILS), age)
    if store and age >= Recency.NEWER and record.lists_every_parcel:
        order.note = record.note  # one that staff deleted in the store must not be told any more
    _merge_customer(order, record, age, batch)
    _merge_address(order, record.shipping_address, age)
    for change in agreed:
        change.its_kind.after_import(change, order)
    if record.items or "items" in complete:
        _merge_items(order, record, age, batch)
    if record.refunds or "refunds" in complete:
        _merge_refunds(order, record, "refunds" in complete, batch)
    if record.shipments or "shipments" in complete:
        _merge_parcels(order, record, age, "shipments" in complete, batch)
    if agreed:
        progress.follow_record(agreed, record)
    return age


def _add_order(key: str, record: OrderRecord, store: Store | None, batch: Batch) -> None:
    contact = record.customer
    has_left = record.shipments and record.status is OrderStatus.UNKNOWN
    order = batch.new(
        Order,
        key=key,
        status=OrderStatus.SHIPPED if has_left else record.status,
        store_id=store and store.pk,
        as_of=record.as_of,
        contact_name=contact.name,
        contact_phone=contact.phone,
        **_values(record, ("number", "updated_at", *DETAILS)),
    )
    order.address = vars(record.shipping_address)
    batch.set_customer(order, contact.email, contact.name)
    batch.add_items(order, record.items)
    if record.refunds:
        _merge_refunds(order, record, True, batch)
    if record.shipments:
        _merge_parcels(order, record, Recency.NEWER, True, batch)


def _values(record: Record, fields: Iterable[str]) -> dict[str, object]:
    values = vars(record)
    return {field: values[field] for field in fields}


def _merge_status(
    order: Order, record: OrderRecord, overwrite: bool, agreed: list[OrderChange]
) -> Recency:
    if order.is_erased:
        return Recency.SUPERSEDED
    status = stored = order.status
    for change in agreed:
        change.its_kind.before_import(change, order)
    age = Recency.OVERRULING if overwrite else recency(record, order)
    if record.status is not OrderStatus.UNKNOWN:
        status = record.status if may_set_status(record, order, age) else status
    elif record.shipments and OrderStatus(order.status).may_be_unshipped:
        status = OrderStatus.SHIPPED
    elif "status" in record.model_fields_set and OrderStatus(stored).unshipped:
        status = stored if age is Recency.OLDER else OrderStatus.UNKNOWN  # it may have left since
    order.status = stored if age is Recency.SUPERSEDED else status
    return age


def _merge_dates(order: Order, record: OrderRecord, age: Recency) -> None:
    were_wrong = corrects_dates(record, order) or (age is Recency.OVERRULING and record.placed_at)
    dates = [record.as_of] if were_wrong else [record.as_of, order.as_of]
    order.as_of = max(filter(None, dates), default=None)
    if record.updated_at and age is not Recency.CURRENT:
        order.updated_at = record.updated_at


def _merge_customer(order: Order, record: OrderRecord, age: Recency, batch: Batch) -> None:
    contact = record.customer
    merge_fields(order, {"contact_name": contact.name, "contact_phone": contact.phone}, age)
    may_move = age is not Recency.OLDER or order.customer_id in batch.guests
    if contact.email and may_move:
        batch.set_customer(order, contact.email, contact.name)


def _merge_address(order: Order, record: AddressRecord, age: Recency) -> None:
    """Replaces or corrects the address. It never mixes the parts of two different addresses."""
    address = vars(record)
    may_replace = record.line1 and (age is not Recency.OLDER or not order.ship_line1)
    if may_replace and (age >= Recency.NEWER or not _is_same_place(address, order.address)):
        order.address = address
    elif not order.ship_line1 or _is_same_place(address, order.address):
        merge_fields(order, {f"ship_{field}": part for field, part in address.items()}, age)
        if may_replace:
            order.ship_line2 = record.line2  # the street's two lines go together


def _is_same_place(one: dict[str, str], other: dict[str, str]) -> bool:
    telling = ("line1", "city", "country")
    return all(one[part] == other[part] for part in telling if one[part] and other[part])


def _merge_items(order: Order, record: OrderRecord, age: Recency, batch: Batch) -> None:
    stored = batch.items[order.pk]
    if stored and (age is Recency.OLDER or [*map(ITEM, stored)] == [*map(ITEM, record.items)]):
        return
    batch.drop(stored)
    batch.add_items(order, record.items)


def _merge_refunds(order: Order, record: OrderRecord, is_complete: bool, batch: Batch) -> None:
    """Merges the refunds. Any sum that the dated ones leave over becomes one undated refund."""
    stored: Refunds = Counter(map(REFUND, batch.refunds[order.pk]))
    given: Refunds = Counter(map(REFUND, record.refunds))
    total = _sum(given) if is_complete else max(_sum(given), _sum(stored))
    known = given if is_complete and all(at for at, _ in given) else given | stored
    wanted: Refunds = Counter({(at, amount): count for (at, amount), count in known.items() if at})
    if not all(at for at, _ in known) and (rest := total - _sum(wanted)) > 0:
        wanted[None, rest] = 1
    for refund in batch.refunds[order.pk]:
        if wanted[REFUND(refund)]:
            wanted[REFUND(refund)] -= 1
        else:
            batch.drop([refund])
    for at, amount in wanted.elements():
        batch.add(Refund(order=order, at=at, amount=amount))


def _sum(refunds: Refunds) -> Decimal:
    return sum((amount for _, amount in refunds.elements()), Decimal(0))


def _merge_parcels(
    order: Order, record: OrderRecord, age: Recency, is_complete: bool, batch: Batch
) -> None:
    """Merges the parcels. Each keeps its row and id, even if its tracking number comes later."""
    unmatched = list(batch.parcels[order.pk])
    keys = [tracking_key(report.tracking_number) for report in record.shipments]
    may_correct = age is not Recency.OLDER and record.lists_every_parcel
    for key, report in zip(keys, record.shipments, strict=True):
        same = [parcel for parcel in unmatched if parcel.key == key]
        untracked = [parcel for parcel in unmatched if not parcel.key][keys.count("") :]
        unlisted = [parcel for parcel in unmatched if parcel.key not in keys]
        if parcel := next(iter(same + untracked), None):
            unmatched.remove(parcel)
        elif not key and unlisted and not is_complete:  # it has since got a tracking number
            unmatched.remove(unlisted[0])
            continue
        else:
            parcel = batch.add(Shipment(order=order))
            if key and may_correct and (wrong := _mistyped(unlisted, report, batch)):
                unmatched.remove(wrong)
                batch.drop([wrong])
        for scan in merge_parcel(parcel, batch.scans[parcel.pk], report, age):
            batch.add(scan)
    if is_complete:
        batch.drop(unmatched)


def merge_parcel(
    parcel: Shipment, known: Collection[TrackingEvent], record: ShipmentRecord, age: Recency
) -> list[TrackingEvent]:
    """Updates the parcel, and returns the scans that are new."""
    if record.events and age is not Recency.OVERRULING:
        age = scan_recency(record, known)
    if status := _status(parcel, bool(known), record, age):
        parcel.status = status
    merge_fields(parcel, _values(record, ("carrier", "tracking_url", "estimated_delivery")), age)
    if record.items and (age is not Recency.OLDER or not parcel.items):
        parcel.items = [
            {"sku": item.sku, "quantity": item.quantity} | ({} if item.sku else {"name": item.name})
            for item in record.items
        ]
    if record.tracking_number and not parcel.key:
        parcel.tracking_number = record.tracking_number
        parcel.key = tracking_key(record.tracking_number)
    seen = set(map(SCAN, known))
    new = [event for event in record.events if SCAN(event) not in seen]
    return [TrackingEvent(shipment=parcel, **vars(event)) for event in new]


def _mistyped(unlisted: list[Shipment], report: ShipmentRecord, batch: Batch) -> Shipment | None:
    """Returns a parcel that the report corrects. One with scans of its own is a real parcel."""
    reported = set(map(SCAN, report.events))
    return next((p for p in unlisted if reported.issuperset(map(SCAN, batch.scans[p.pk]))), None)


def _status(
    parcel: Shipment, is_scanned: bool, record: ShipmentRecord, age: Recency
) -> ShipmentStatus | None:
    status, stage = record.status, PARCEL_STAGE[parcel.status]
    is_behind_scans = is_scanned and (not record.events or age is Recency.OLDER)
    if is_behind_scans and age is not Recency.OVERRULING:
        # A shop can know how a journey ended when no scan shows it.
        is_own_word = all(event.status is not status for event in record.events)
        return status if is_own_word and stage < ENDED <= PARCEL_STAGE[status] else None
    if status is ShipmentStatus.UNKNOWN and record.events and parcel.status != status:
        status = max(reversed(record.events), key=attrgetter("at")).status
    step = PARCEL_STAGE[status] - stage
    is_correction = age >= Recency.NEWER or (age is Recency.CURRENT and step == 0)
    return status if step > 0 or (is_correction and status is not ShipmentStatus.UNKNOWN) else None
