"""Chooses the parcels that get a tracker. Each is billed, and carriers reuse old numbers."""

from datetime import datetime, timedelta

from django.conf import settings
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from orders.delivery import UNDER_WAY
from orders.models import Shipment, TrackingEvent, Watch
from orders.statuses import ShipmentStatus

AT_REST = (ShipmentStatus.DELIVERED, ShipmentStatus.RETURNED_TO_SENDER, ShipmentStatus.LOST)


def not_yet_followed() -> QuerySet[Shipment]:
    """Return the parcels to follow before anyone asks. An undated order could be years old."""
    since = timezone.now() - timedelta(days=settings.DESKHAND_TRACK_DAYS)
    watched = Exists(Watch.objects.filter(key=OuterRef("key")))
    recent = worth_asking_about().filter(_active(since), ~watched)
    return recent.order_by("-order__placed_at", "-pk")


def worth_asking_about() -> QuerySet[Shipment]:
    since = timezone.now() - Watch.NUMBER_LIFE
    moving = Shipment.objects.exclude(key="").exclude(status__in=AT_REST)
    undated = Q(order__placed_at=None, order__first_seen_at__gte=since)
    return moving.filter(
        _active(since) | undated, order__status__in=UNDER_WAY, order__customer__is_demo=False
    )


def with_number(key: str, as_of: datetime) -> QuerySet[Shipment]:
    """Return the parcels that had this tracking number at that time."""
    return Shipment.objects.filter(
        _active(as_of - Watch.NUMBER_LIFE) | Q(order__placed_at=None), key=key
    )


def _active(since: datetime) -> Q:
    scanned = Exists(TrackingEvent.objects.filter(shipment=OuterRef("pk"), at__gte=since))
    return Q(order__placed_at__gte=since) | Q(estimated_delivery__gte=since.date()) | Q(scanned)
