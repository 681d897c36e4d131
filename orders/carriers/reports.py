"""Stores news of a parcel, from EasyPost or from the shop. Late or repeated news does no harm."""

from datetime import datetime

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from orders.carriers import choosing
from orders.carriers.known import tracking_link
from orders.carriers.trackers import Tracker
from orders.models import Order, Shipment, Watch
from orders.numbers import order_key, tracking_key
from orders.records import ShipmentRecord
from orders.services import save_tracking
from orders.statuses import ShipmentStatus


class NoSuchParcel(Exception):
    pass


@transaction.atomic
def take_tracker(tracker: Tracker, key: str, heard_at: datetime) -> bool:
    """True if it is about a parcel of ours."""
    ours = choosing.numbered(key, tracker.created_at or heard_at)
    if not key or not (shipments := _locked(ours)):
        return False
    watch, _ = Watch.objects.get_or_create(key=key)
    is_late = watch.version and tracker.updated_at and tracker.updated_at < watch.version
    if is_late and tracker.id == watch.tracker_id:
        return True
    for shipment in shipments:
        record = tracker.record(**_what_is_missing(shipment, tracker))
        _drop_late_labels(shipment, record)
        _add(shipment, record)
        if not tracker.has_failed:
            shipment.checked_at = max(heard_at, shipment.checked_at or heard_at)
        shipment.tracker_id = tracker.id
        shipment.save(update_fields=["tracker_id", "checked_at"])
    watch.go_on(tracker_id=tracker.id, version=tracker.updated_at)
    if tracker.has_failed:
        watch.fail("EasyPost gets no answer from the carrier.")
    elif all(shipment.status in choosing.AT_REST for shipment in shipments):
        watch.finish()
    return True


def take_pushed(tracker: Tracker) -> bool:
    """A webhook is only as fresh as its tracker, however late it comes."""
    watch = Watch.objects.filter(tracker_id=tracker.id).first()  # EasyPost may respell a number
    now = timezone.now()
    key = watch.key if watch else tracking_key(tracker.tracking_code)
    return take_tracker(tracker, key, min(now, tracker.updated_at or now))


@transaction.atomic
def take_from_shop(record: ShipmentRecord, order_number: str = "") -> list[Shipment]:
    """With an order's number, a parcel that is new is added to that order."""
    key = tracking_key(record.tracking_number)
    if order_number:
        order = Order.objects.select_for_update().filter(key=order_key(order_number)).first()
        if order is None:
            raise NoSuchParcel(f"There is no order {order_number}.")
        if order.is_erased:  # a tracking number leads to their door
            raise NoSuchParcel(f"The customer of order {order_number} was erased.")
        shipments = [order.shipments.filter(key=key).first() or Shipment(order=order)]
    elif not (shipments := _locked(Shipment.objects.filter(key=key))):
        raise NoSuchParcel(
            f"No order has the tracking number {record.tracking_number}. Give `order` to add it."
        )
    scans = [event for event in record.events if event.status is not ShipmentStatus.UNKNOWN]
    if scans and "status" not in record.model_fields_set:
        newest = max(reversed(scans), key=lambda event: event.at)
        record = record.model_copy(update={"status": newest.status})
    for shipment in shipments:
        _add(shipment, record)
    return shipments


def _add(shipment: Shipment, record: ShipmentRecord) -> None:
    once_each = {(event.at, event.status): event for event in record.events}
    save_tracking(shipment, record.model_copy(update={"events": list(once_each.values())}))


def _drop_late_labels(shipment: Shipment, record: ShipmentRecord) -> None:
    """A store dates a label by when its number was entered, which would outdate real scans."""
    label = ShipmentStatus.LABEL_CREATED
    if record.events and record.status not in (ShipmentStatus.UNKNOWN, label):
        newest = max(event.at for event in record.events)
        shipment.events.filter(status=label, at__gt=newest).delete()


def _locked(shipments: QuerySet[Shipment]) -> list[Shipment]:
    """Through their orders, which an import locks as well."""
    orders = Order.objects.filter(pk__in=shipments.values("order")).order_by("key")
    return list(shipments.filter(order__in=list(orders.select_for_update())))


def _what_is_missing(shipment: Shipment, tracker: Tracker) -> dict[str, str]:
    """The shop's own name for the carrier, and the carrier's own page, come first."""
    is_link = tracker.public_url.startswith("https://") and " " not in tracker.public_url
    return {
        "carrier": "" if shipment.carrier else tracker.carrier,
        "tracking_url": tracker.public_url if is_link and not tracking_link(shipment) else "",
    }
