"""Saves what a store reports, whether a webhook, a sync or a read-back brought it."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime, timedelta

from django.db import transaction
from django.utils import timezone

from orders import changes
from orders.changes import progress
from orders.changes.items import identities, lines, unit_counts
from orders.models import Order, Outage, Shipment, Store
from orders.numbers import order_key, tracking_key
from orders.records import OrderRecord, ShipmentRecord
from orders.records.recency import PARCEL_STAGE
from orders.records.saving import save_order, save_tracking
from orders.statuses import ChangeStatus, Progress
from orders.stores.platform import (
    FulfilmentReport,
    Ignored,
    NotTaken,
    ReceivedReport,
    Report,
    TooEarly,
)

REFUSALS_FOR_A_FAULT = 3


@transaction.atomic
def take_order(store: Store, report: Report, read_at: datetime | None = None) -> str:
    """Save an order. `read_at` is when we asked for it; a webhook has none, as it may be old."""
    record = report.record
    known = _known(store, record)
    _refuse_if_erased(known)
    if known and known.updated_at and record.updated_at and record.updated_at < known.updated_at:
        raise Ignored(f"Order {known.number} has changed since this was sent.")
    if known and known.key != order_key(record.number):
        known.number = record.number  # plugins number an order after it is created
        known.save()
    if known:  # the store's list is whole, and a sync dates a refund better than a webhook did
        known.refunds.all().delete()
    save_order(record, store)
    order = Order.objects.select_for_update().get(key=order_key(record.number))
    for fulfilment in report.fulfilments:
        _save_fulfilment(order, fulfilment)
    changes.compare_with_store(order, record, read_at or record.updated_at or timezone.now())
    _mark_received(order, report.received)
    _retry_early_webhooks(store, order)
    if store.refused_in_a_row:
        store.set(refused_in_a_row=0)
        Outage.clear(store.orders_source)
    return f"Order {order.number} {'updated' if known else 'added'}."


def count_refusal(store: Store, reason: NotTaken) -> None:
    """Count an order that was not saved, and report an outage if orders keep failing."""
    store.set(refused_in_a_row=store.refused_in_a_row + 1)
    if store.refused_in_a_row >= REFUSALS_FOR_A_FAULT or not store.orders.exists():
        cause = f"The store's orders are not being taken. Store updates lists each. {reason}"
        Outage.report(store.orders_source, cause)


@transaction.atomic
def take_fulfilment(store: Store, order_id: str, report: FulfilmentReport) -> str:
    order = _lock(store, order_id)
    if not _save_fulfilment(order, report):
        raise Ignored(f"This fulfilment of order {order.number} has changed since this was sent.")
    changes.compare_with_parcels(order)
    _retry_early_webhooks(store, order)
    return f"Parcels of order {order.number} updated."


@transaction.atomic
def take_scan(store: Store, order_id: str, fulfilment_id: str, scan: ShipmentRecord) -> str:
    order = _lock(store, order_id)
    fulfilment = order.fulfilments.filter(external_id=fulfilment_id).first()
    if fulfilment is None:
        raise TooEarly(order_id, "fulfilment")
    if len(fulfilment.parcels) > 1:
        raise Ignored("The scan does not say which of the fulfilment's parcels it is about.")
    shipment = order.shipments.filter(key__in=fulfilment.parcels).first()
    if shipment is None:
        raise Ignored("The scan's fulfilment was cancelled, or has no tracking number.")
    _track(shipment, scan)
    return f"Scan added to order {order.number}."


def read_product_soon(store: Store, reference: str) -> str:
    """Queue what a webhook names for `Platform.fetch_products`, and return the outcome."""
    if not store.has_credentials:
        raise Ignored("Products are read from the store's API, which needs credentials.")
    store.stale_products.update_or_create(
        reference=reference, defaults={"asked_at": timezone.now()}
    )
    if not store.product_sync.error:  # after a fault it keeps its pause
        store.product_sync.start_soon()
    return "The product will be read from the store."


def _known(store: Store, record: OrderRecord) -> Order | None:
    """Lock the stored order. Refuse another with its number, or a stranger would see it."""
    locked = Order.objects.select_for_update()
    same = locked.filter(store=store, external_id=record.external_id).first()
    namesake = locked.filter(key=order_key(record.number)).first()
    if namesake and namesake != same and (same or _is_anothers(namesake, record)):
        source = namesake.store or ("the demo" if namesake.customer.is_demo else "a file")
        raise NotTaken(f"Another order, from {source}, has the number {record.number}.")
    return same or namesake


def _is_anothers(namesake: Order, record: OrderRecord) -> bool:
    """Return whether this is a different order, and not ours from an earlier file export."""
    if namesake.store_id or namesake.customer.is_demo:  # anyone can chat as a demo customer
        return True
    ours, theirs = namesake.placed_at, record.placed_at
    is_same_day = ours and theirs and abs(ours - theirs) <= timedelta(days=1)
    return not is_same_day and namesake.customer.email not in ("", record.customer.email)


def _lock(store: Store, order_id: str) -> Order:
    order = Order.objects.select_for_update().filter(store=store, external_id=order_id).first()
    if order is None:
        raise TooEarly(order_id, "order")
    _refuse_if_erased(order)
    return order


def _refuse_if_erased(order: Order | None) -> None:
    if order and order.is_erased:
        raise Ignored(f"The customer of order {order.number} was erased.")


def _save_fulfilment(order: Order, report: FulfilmentReport) -> bool:
    """Save a fulfilment's parcels, or return False if a newer report is known."""
    fulfilment, _ = order.fulfilments.get_or_create(
        external_id=report.id, defaults={"updated_at": report.updated_at}
    )
    if report.updated_at < fulfilment.updated_at:
        return False
    parcels = {tracking_key(parcel.tracking_number): parcel for parcel in report.parcels}
    for key, parcel in parcels.items():
        same_or_untracked = order.shipments.filter(key__in=[key, ""]).order_by("-key").first()
        _track(same_or_untracked or Shipment(order=order), parcel)
    dropped = set(fulfilment.parcels)
    fulfilment.updated_at, fulfilment.parcels = report.updated_at, list(parcels)
    fulfilment.save()
    for each in order.fulfilments.all():
        dropped -= set(each.parcels)
    order.shipments.filter(key__in=dropped).delete()
    return True


def _track(parcel: Shipment, report: ShipmentRecord) -> None:
    """Save a store's tracking data. It is often late, so it cannot undo what the carrier said."""
    if parcel.tracker_id and PARCEL_STAGE[report.status] < PARCEL_STAGE[parcel.status]:
        report = ShipmentRecord(
            carrier=report.carrier, tracking_url=report.tracking_url, items=report.items
        )
    save_tracking(parcel, report)


def _mark_received(locked: Order, received: Sequence[ReceivedReport]) -> None:
    """Mark each return as received once the store shows that all of its items have come back.

    A unit counts for one return, the oldest, and only if it came after that was agreed.
    """
    if not received:
        return
    left = Counter[tuple[str, datetime]]()
    received = sorted(received, key=lambda each: each.at)
    for key, each in zip(identities([r.item for r in received]), received, strict=True):
        left[key, each.at] += each.item.quantity or 0
    for change in locked.changes.filter(status=ChangeStatus.DONE):
        if not change.confirmed_at or Progress.RECEIVED not in change.its_kind.stages(change):
            continue
        awaited = unit_counts(lines(change.items))
        taken = Counter[tuple[str, datetime]]()
        for (item, at), units in left.items():
            if at >= change.confirmed_at.replace(microsecond=0):
                taken[item, at] = min(units, awaited[item])
                awaited[item] -= taken[item, at]
        if change.items and not awaited.total():
            left -= taken
            if Progress.RECEIVED in progress.next_stages(change):
                progress.move(change.pk, Progress.RECEIVED)


def _retry_early_webhooks(store: Store, order: Order) -> None:
    """Retry the webhooks that arrived before the order or its fulfilment."""
    store.updates.filter(waits_for=order.external_id).update(due_at=timezone.now(), attempts=0)
