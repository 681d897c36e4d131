"""Well-known carriers. To add one, add a line to `CARRIERS`."""

import re
from dataclasses import dataclass

from orders.models import Shipment


@dataclass(frozen=True)
class Carrier:
    names: str  # a pattern for the ways that shops write it
    page: str
    at_easypost: str = ""  # blank leaves it to EasyPost to tell from the number
    shape: str = ""  # a pattern for its numbers, where no other carrier's look the same


CARRIERS = (
    Carrier(
        "ups|united parcel service",
        "https://www.ups.com/track?tracknum={}",
        "UPS",
        shape="1Z[0-9A-Z]{16}",
    ),
    Carrier(
        "usps|(us|united states) postal service",
        "https://tools.usps.com/go/TrackConfirmAction?tLabels={}",
        "USPS",
        shape=r"9[345]\d{20}|[A-Z]{2}\d{9}US",
    ),
    Carrier("fed ?ex|federal express", "https://www.fedex.com/fedextrack/?trknbr={}", "FedEx"),
    Carrier("dhl\\w*", "https://www.dhl.com/us-en/home/tracking.html?tracking-id={}"),
    Carrier(
        "royal ?mail",
        "https://www.royalmail.com/track-your-item#/tracking-results/{}",
        shape=r"[A-Z]{2}\d{9}GB",
    ),
    Carrier(
        "canada ?post|postes canada",
        "https://www.canadapost-postescanada.ca/track-reperage/en#/search?searchFor={}",
        shape=r"[A-Z]{2}\d{9}CA",
    ),
    Carrier(
        "australia ?post|aus ?post",
        "https://auspost.com.au/mypost/track/#/details/{}",
        shape=r"[A-Z]{2}\d{9}AU",
    ),
    Carrier(
        "la ?poste|colissimo",
        "https://www.laposte.fr/outils/suivre-vos-envois?code={}",
        shape=r"[A-Z]{2}\d{9}FR",
    ),
)


def recognise(shipment: Shipment) -> Carrier | None:
    """Find a parcel's carrier by its name or, failing that, by the shape of its number."""
    name = " ".join(re.findall("[a-z0-9]+", shipment.carrier.lower().replace(".", "")))
    named = (each for each in CARRIERS if re.match(rf"({each.names})\b", name))
    shaped = (each for each in CARRIERS if each.shape and re.fullmatch(each.shape, shipment.key))
    return next(named, None) or next(shaped, None)


def tracking_link(shipment: Shipment) -> str:
    if shipment.tracking_url.startswith(("https://", "http://")):
        return shipment.tracking_url
    carrier = recognise(shipment) if shipment.key.isascii() else None
    # No carrier's page knows the demo shop's invented numbers.
    if carrier and shipment.key and not shipment.order.customer.is_demo:
        return carrier.page.format(shipment.key)
    return ""
