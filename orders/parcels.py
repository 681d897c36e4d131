"""What a record changes in an order's parcels. docs/orders.md states these rules."""

from collections.abc import Collection
from operator import attrgetter

from orders.batch import Batch
from orders.models import Order, Shipment, TrackingEvent
from orders.numbers import tracking_key
from orders.recency import PARCEL_STAGE, Recency, merge_fields, scan_recency
from orders.records import OrderRecord, ShipmentRecord
from orders.statuses import ShipmentStatus

ENDED = PARCEL_STAGE[ShipmentStatus.LOST]
SCAN = attrgetter("at", "status")


def merge_parcels(
    order: Order, record: OrderRecord, age: Recency, is_complete: bool, batch: Batch
) -> None:
    """A parcel keeps its row, and so its id, even when its tracking number comes later."""
    unmatched = list(batch.parcels[order.pk])
    keys = [tracking_key(report.tracking_number) for report in record.shipments]
    may_correct = age is not Recency.OLDER and record.lists_every_parcel
    for key, report in zip(keys, record.shipments, strict=True):
        same = [parcel for parcel in unmatched if parcel.key == key]
        untracked = [parcel for parcel in unmatched if not parcel.key][keys.count("") :]
        unlisted = [parcel for parcel in unmatched if parcel.key not in keys]
        if parcel := next(iter(same + untracked), None):
            unmatched.remove(parcel)
        elif not key and unlisted and not is_complete:  # it has been numbered since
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
    """Bring the parcel up to date, and return the scans that are new."""
    if record.events and age is not Recency.OVERRULING:
        age = scan_recency(record, known)
    if status := _status(parcel, bool(known), record, age):
        parcel.status = status
    merge_fields(parcel, record, ("carrier", "tracking_url", "estimated_delivery"), age)
    if record.items and (age is not Recency.OLDER or not parcel.items):
        parcel.items = [{"sku": item.sku, "quantity": item.quantity} for item in record.items]
    if record.tracking_number and not parcel.key:
        parcel.tracking_number = record.tracking_number
        parcel.key = tracking_key(record.tracking_number)
    seen = set(map(SCAN, known))
    return [
        TrackingEvent(
            shipment=parcel,
            at=event.at,
            status=event.status,
            location=event.location,
            description=event.description,
        )
        for event in record.events
        if SCAN(event) not in seen
    ]


def _mistyped(unlisted: list[Shipment], report: ShipmentRecord, batch: Batch) -> Shipment | None:
    """A parcel with scans of its own is a real one."""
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
