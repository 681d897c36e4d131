from django.utils.timezone import localdate
from django.utils.translation import gettext_lazy

from agent.core.facts import ParcelFact, Scan
from agent.core.steps import Kind, Observation
from agent.core.updates import day, days
from agent.tools.references import OwnShipment
from agent.tools.tool import Context, tool
from orders.carriers.following import Contact, refresh
from orders.carriers.known import tracking_link
from orders.delivery import Verdict, days_since, judge_parcel
from orders.models import Order, ShopPolicy, TrackingEvent
from orders.statuses import OrderStatus, ShipmentStatus, Trouble

SCANS_KEPT = 6

STANDING = {
    ShipmentStatus.LABEL_CREATED: "has a label, and the carrier does not have it yet",
    ShipmentStatus.IN_TRANSIT: "is on its way",
    ShipmentStatus.OUT_FOR_DELIVERY: "is out for delivery",
    ShipmentStatus.READY_FOR_PICKUP: "is waiting at a pickup point for the customer to collect",
    ShipmentStatus.DELIVERED: "is recorded as delivered",
    ShipmentStatus.DELIVERY_FAILED: "could not be delivered: the delivery attempt failed",
    ShipmentStatus.RETURNED_TO_SENDER: "is being returned to the shop",
    ShipmentStatus.LOST: "is reported lost by the carrier",
    ShipmentStatus.DAMAGED: "is reported damaged by the carrier",
    ShipmentStatus.UNKNOWN: "has shipped, and has no status from the carrier",
}


@tool(progress=gettext_lazy("Tracked the parcel"), lookup=True)
def track_shipping(context: Context, tracking_number: OwnShipment) -> Observation:
    """Find out where a parcel is, when it was last scanned, and whether it is late or stalled."""
    shipment, order = tracking_number, tracking_number.order
    has_waited = any(each.carrier_silent for each in context.state.facts(ParcelFact))
    contact = refresh(shipment, has_waited=has_waited)
    events = list(shipment.events.reverse()[:SCANS_KEPT])
    last_scan = next(iter(events), None)
    verdict = judge_parcel(shipment, last_scan, ShopPolicy.current(), context.now)
    if order.status == OrderStatus.DELIVERED and _shop_knows_better(order, verdict, last_scan):
        verdict = Verdict(ShipmentStatus.DELIVERED)
    parcel = ParcelFact(
        tracking_number=shipment.tracking_number,
        order=order.number,
        parcels_in_order=order.shipments.exclude(key="").count(),
        carrier=shipment.carrier,
        status=verdict.status,
        estimated_delivery=shipment.estimated_delivery,
        scans=tuple(
            Scan(
                on=localdate(event.at),
                status=ShipmentStatus(event.status),
                location=event.location,
                description=event.description,
            )
            for event in events
        ),
        days_late=verdict.days_late,
        days_without_scan=verdict.days_without_scan,
        trouble=None if OrderStatus(order.status).closed else verdict.trouble,
        tracking_url=tracking_link(shipment),
        last_scan_age=days_since(events[0].at, context.now) if events else 0,
        is_live=contact is Contact.ANSWERED,
        carrier_silent=contact is Contact.UNANSWERED,
    )
    return Observation(Kind.FOUND, _summary(parcel), parcel)


def _shop_knows_better(order: Order, verdict: Verdict, last_scan: TrackingEvent | None) -> bool:
    """A delivered order's parcels are no longer followed, so their scans may just have stopped."""
    is_newer = last_scan and order.updated_at and order.updated_at > last_scan.at
    return verdict.status is ShipmentStatus.UNKNOWN or bool(verdict.status.travelling and is_newer)


def _summary(parcel: ParcelFact) -> str:
    which = "The parcel" if parcel.parcels_in_order == 1 else "One parcel"
    sentences = [f"{which} of order {parcel.order} {_standing(parcel)}."]
    if scan := parcel.last_scan:
        place = f" in {scan.location}" if scan.location else ""
        sentences.append(f"Its last scan was on {day(scan.on)}{place}.")
    if parcel.carrier_silent:
        if parcel.last_scan_age:
            sentences.append(f"That was {days(parcel.last_scan_age)} ago.")
        sentences.append("The carrier did not answer, so this may be out of date: say so.")
    if parcel.needs_link:
        sentences.append(f"Its tracking page: {parcel.tracking_url}")
    return " ".join(sentences)


def _standing(parcel: ParcelFact) -> str:
    standing = STANDING[parcel.status]
    if parcel.trouble is Trouble.STALLED and parcel.carrier_silent:
        return f"has had no known scan for {days(parcel.days_without_scan)}"
    if parcel.trouble is Trouble.STALLED:
        return f"has stalled: it has had no scan for {days(parcel.days_without_scan)}"
    if parcel.trouble is Trouble.LATE:
        return f"{standing}, but it is late by {days(parcel.days_late)}"
    if parcel.status.travelling and parcel.estimated_delivery and not parcel.days_late:
        on_time = "" if parcel.carrier_silent else " on time,"
        return f"{standing},{on_time} and is expected on {day(parcel.estimated_delivery)}"
    return standing
