from django.utils.timezone import localdate
from django.utils.translation import gettext_lazy

from agent.core.facts import ParcelFact, Scan
from agent.core.steps import Kind, Observation
from agent.core.updates import day, days
from agent.tools.references import OwnShipment
from agent.tools.tool import Context, tool
from orders.delivery import judge_parcel
from orders.models import ShopPolicy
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
    ShipmentStatus.UNKNOWN: "has no status from the carrier yet",
}


@tool(progress=gettext_lazy("Tracked the parcel"), lookup=True)
def track_shipping(context: Context, tracking_number: OwnShipment) -> Observation:
    """Find out where a parcel is, when it was last scanned, and whether it is late or stalled."""
    shipment, order = tracking_number, tracking_number.order
    events = list(shipment.events.reverse()[:SCANS_KEPT])
    verdict = judge_parcel(shipment, next(iter(events), None), ShopPolicy.current(), context.now)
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
    )
    return Observation(Kind.FOUND, _summary(parcel), parcel)


def _summary(parcel: ParcelFact) -> str:
    standing = STANDING[parcel.status]
    if parcel.trouble is Trouble.STALLED:
        standing = f"has stalled: it has had no scan for {days(parcel.days_without_scan)}"
    elif parcel.trouble is Trouble.LATE:
        standing += f", but it is late by {days(parcel.days_late)}"
    elif parcel.status.travelling and parcel.estimated_delivery and not parcel.days_late:
        standing += f", on time, and is expected on {day(parcel.estimated_delivery)}"
    which = "The parcel" if parcel.parcels_in_order == 1 else "One parcel"
    summary = f"{which} of order {parcel.order} {standing}."
    if scan := parcel.last_scan:
        place = f" in {scan.location}" if scan.location else ""
        summary += f" Its last scan was on {day(scan.on)}{place}."
    return summary
