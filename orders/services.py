"""Writes to the shop's records."""

from collections import Counter
from collections.abc import Iterable, Iterator
from enum import StrEnum, auto

from django.db import IntegrityError, transaction

from orders.batch import Batch
from orders.merging import merge_order, merge_parcel
from orders.models import Customer, Shipment, Store, TrackingEvent
from orders.numbers import order_key
from orders.recency import Recency
from orders.records import OrderRecord, ShipmentRecord

BATCH = 200  # SQLite has one write lock, and chat needs it between batches


class Saved(StrEnum):
    CREATED = auto()
    UPDATED = auto()
    OLDER = auto()  # than what is stored, which stands


OUTCOMES = {
    Recency.SUPERSEDED: Saved.OLDER,
    Recency.OLDER: Saved.OLDER,
    Recency.CURRENT: Saved.UPDATED,
    Recency.NEWER: Saved.UPDATED,
}


def customer_with_email(email: str, name: str = "") -> Customer:
    customer, _ = Customer.objects.get_or_create(
        email=email.strip().lower(), defaults={"name": name}
    )
    return customer


def save_order(record: OrderRecord, store: Store | None = None) -> bool:
    """Create or update an order, keeping whatever the record leaves out. True if it is new."""
    return bool(save_orders([record], store)[Saved.CREATED])


def save_orders(records: Iterable[OrderRecord], store: Store | None = None) -> Counter[Saved]:
    """Whole orders, in one transaction for each batch."""
    counts = Counter[Saved]()
    for batch in _batches(records):
        try:
            counts.update(_save_batch(batch, store))
        except IntegrityError:  # another process created one of them first, so now it is an update
            counts.update(_save_batch(batch, store))
    return counts


@transaction.atomic
def save_tracking(shipment: Shipment, record: ShipmentRecord) -> None:
    """Add a report's scans to a parcel. One that lacks its latest scan does not set its status."""
    known: list[TrackingEvent] = []
    if shipment.pk:
        locked = Shipment.objects.select_for_update()
        shipment.refresh_from_db(fields=["status", "estimated_delivery"], from_queryset=locked)
        known += TrackingEvent.objects.filter(shipment=shipment)
    scans = merge_parcel(shipment, known, record, Recency.CURRENT)
    shipment.save()
    TrackingEvent.objects.bulk_create(scans)


def _batches(records: Iterable[OrderRecord]) -> Iterator[dict[str, OrderRecord]]:
    """A second record of an order starts a new batch, so that it sees what the first one did."""
    batch: dict[str, OrderRecord] = {}
    for record in records:
        if (key := order_key(record.number)) in batch or len(batch) == BATCH:
            yield batch
            batch = {}
        batch[key] = record
    if batch:
        yield batch


@transaction.atomic
def _save_batch(records: dict[str, OrderRecord], store: Store | None) -> list[Saved]:
    batch = Batch(records.keys(), {record.customer.email for record in records.values()} - {""})
    ages = [merge_order(record, store, batch) for record in records.values()]
    batch.write()
    return [
        OUTCOMES[age] if key in batch.orders else Saved.CREATED
        for key, age in zip(records, ages, strict=True)
    ]
