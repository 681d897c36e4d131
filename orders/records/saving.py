"""Saves order and tracking records. Files, stores, carriers and the API all write through it."""

from collections import Counter
from collections.abc import Iterable, Iterator
from enum import StrEnum, auto

from django.db import IntegrityError, transaction

from orders.models import Customer, Order, Shipment, Store, TrackingEvent
from orders.numbers import order_key
from orders.records import OrderRecord, ShipmentRecord
from orders.records.batch import Batch
from orders.records.merging import merge_order, merge_parcel
from orders.records.recency import Recency

BATCH = 200  # SQLite has one write lock, and chat needs it between batches


class Saved(StrEnum):
    CREATED = auto()
    UPDATED = auto()
    OLDER = auto()  # the stored order is newer, and was kept


def customer_with_email(email: str) -> Customer:
    return Customer.objects.get_or_create(email=email.strip().lower())[0]


def save_order(record: OrderRecord, store: Store | None = None) -> bool:
    """Creates or updates an order, keeping what the record omits. Returns True if it is new."""
    return bool(save_orders([record], store)[Saved.CREATED])


def save_orders(
    records: Iterable[OrderRecord],
    store: Store | None = None,
    *,
    overwrite: bool = False,
    usual_currency: str = "",
) -> Counter[Saved]:
    """Saves orders in one transaction for each batch. `overwrite` lets older records win too.

    `usual_currency` is only for an order that would otherwise have none.
    """
    counts = Counter[Saved]()
    for batch in _batches(records):
        try:
            counts.update(_save_batch(batch, store, overwrite, usual_currency))
        except IntegrityError:  # another process created one of them first, so now it is an update
            counts.update(_save_batch(batch, store, overwrite, usual_currency))
    return counts


@transaction.atomic
def save_tracking(shipment: Shipment, record: ShipmentRecord) -> None:
    """Adds a report's scans to a parcel, and takes its status unless the stored one is newer."""
    known: list[TrackingEvent] = []
    if shipment.pk:
        locked = Shipment.objects.select_for_update()
        shipment.refresh_from_db(fields=["status", "estimated_delivery"], from_queryset=locked)
        known += TrackingEvent.objects.filter(shipment=shipment)
    scans = merge_parcel(shipment, known, record, Recency.CURRENT)
    shipment.save()
    TrackingEvent.objects.bulk_create(scans)


def _batches(records: Iterable[OrderRecord]) -> Iterator[dict[str, OrderRecord]]:
    """Splits records into batches. A repeated order starts a new one, to see the first's result."""
    batch: dict[str, OrderRecord] = {}
    for record in records:
        if (key := order_key(record.number)) in batch or len(batch) == BATCH:
            yield batch
            batch = {}
        batch[key] = record
    if batch:
        yield batch


@transaction.atomic
def _save_batch(
    records: dict[str, OrderRecord], store: Store | None, overwrite: bool, usual_currency: str
) -> list[Saved]:
    batch = Batch(records.keys(), {record.customer.email for record in records.values()} - {""})
    outcomes = []
    for key, record in records.items():
        if usual_currency and not (record.currency or _has_currency(batch.orders.get(key))):
            record = record.model_copy(update={"currency": usual_currency})
        is_older = merge_order(record, store, overwrite, batch) < Recency.CURRENT
        stored = Saved.OLDER if is_older else Saved.UPDATED
        outcomes.append(stored if key in batch.orders else Saved.CREATED)
    batch.write()
    return outcomes


def _has_currency(order: Order | None) -> bool:
    return bool(order and order.currency)
