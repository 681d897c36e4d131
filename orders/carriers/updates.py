"""Receives and saves tracking updates from EasyPost or the shop. Late or repeated ones are safe."""

from datetime import datetime

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils import timezone
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST
from pydantic import BaseModel, JsonValue, ValidationError

from orders.carriers import easypost, selection
from orders.carriers.easypost import Tracker
from orders.carriers.known import tracking_link
from orders.models import Order, Outage, Shipment, Watch
from orders.numbers import order_key, tracking_key
from orders.records import ShipmentRecord
from orders.records.saving import save_tracking
from orders.statuses import ShipmentStatus

SOURCE = "EasyPost's webhook"
SECRET = "DESKHAND_EASYPOST_WEBHOOK_SECRET"


class NoSuchParcel(Exception):
    pass


@transaction.atomic
def take_tracker(tracker: Tracker, key: str, heard_at: datetime) -> bool:
    """Save a tracker's status and scans, and return whether it is about a parcel of ours."""
    ours = selection.with_number(key, tracker.created_at or heard_at)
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
    watch.poll_later(tracker_id=tracker.id, version=tracker.updated_at)
    if tracker.has_failed:
        watch.fail("EasyPost gets no answer from the carrier.")
    elif all(shipment.status in selection.AT_REST for shipment in shipments):
        watch.finish()
    return True


def take_pushed(tracker: Tracker) -> bool:
    """Save a tracker from a webhook. It counts as checked when it was updated, not when it came."""
    watch = Watch.objects.filter(tracker_id=tracker.id).first()  # EasyPost may respell a number
    now = timezone.now()
    key = watch.key if watch else tracking_key(tracker.tracking_code)
    return take_tracker(tracker, key, min(now, tracker.updated_at or now))


@transaction.atomic
def take_from_shop(record: ShipmentRecord, order_number: str = "") -> list[Shipment]:
    """Save the shop's own tracking data. With an order's number, a new parcel joins that order."""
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
    """Delete label scans that are newer than real ones. A store dates them by when it was told."""
    label = ShipmentStatus.LABEL_CREATED
    if record.events and record.status not in (ShipmentStatus.UNKNOWN, label):
        newest = max(event.at for event in record.events)
        shipment.events.filter(status=label, at__gt=newest).delete()


def _locked(shipments: QuerySet[Shipment]) -> list[Shipment]:
    """Lock the parcels through their orders, which an import locks as well."""
    orders = Order.objects.filter(pk__in=shipments.values("order")).order_by("key")
    return list(shipments.filter(order__in=list(orders.select_for_update())))


def _what_is_missing(shipment: Shipment, tracker: Tracker) -> dict[str, str]:
    """Return the tracker's carrier and link, where the parcel has none of its own."""
    is_link = tracker.public_url.startswith("https://") and " " not in tracker.public_url
    return {
        "carrier": "" if shipment.carrier else tracker.carrier,
        "tracking_url": tracker.public_url if is_link and not tracking_link(shipment) else "",
    }


class Event(BaseModel):
    description: str
    result: JsonValue = None


@csrf_exempt
@require_POST
def easypost_webhook(request: HttpRequest) -> HttpResponse:
    signature = request.headers.get("X-Hmac-Signature") or request.headers.get(
        "X-Hmac-Signature-V2"
    )
    if not signature or not settings.DESKHAND_EASYPOST_WEBHOOK_SECRET:
        return _answer(f"Set the same secret in EasyPost and in {SECRET}.", 401)
    if not easypost.is_signed(request.body, request.headers):
        return _fault(f"A delivery was not signed with {SECRET}, or came too late.", 401)
    try:
        event = Event.model_validate_json(request.body)
        is_tracker = event.description in ("tracker.created", "tracker.updated")
        tracker = Tracker.model_validate(event.result) if is_tracker else None
    except ValidationError as error:
        fault = error.errors()[0]
        place = ".".join(map(str, fault["loc"])) or "body"
        return _fault(f"A delivery could not be read ({place}: {fault['msg']}).", 400)
    Outage.clear(SOURCE)
    if tracker is None:
        return _answer("Ignored: it is not about a tracker.")
    return _answer("Taken." if take_pushed(tracker) else "Ignored: no order has this parcel.")


def _fault(cause: str, status: int) -> HttpResponse:
    Outage.report(SOURCE, cause)
    return _answer(cause, status)


def _answer(detail: str, status: int = 200) -> HttpResponse:
    return JsonResponse({"detail": detail}, status=status)
