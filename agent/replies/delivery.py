"""Writes the sentences that say where an order or a parcel is."""

from collections.abc import Iterable, Sequence

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from agent.core.facts import ItemFact, OrderFact, ParcelContents, ParcelFact, TicketFact
from agent.replies.formats import day, days, every, paragraph
from orders.statuses import OrderStatus, ShipmentStatus, Trouble

ORDER = {
    OrderStatus.UNKNOWN: gettext_lazy(
        "I found order %(order)s, but I have no record of whether it has shipped."
    ),
    OrderStatus.PENDING: gettext_lazy("Order %(order)s is pending and hasn't shipped yet."),
    OrderStatus.PROCESSING: gettext_lazy(
        "Order %(order)s is being prepared and hasn't shipped yet."
    ),
    OrderStatus.SHIPPED: gettext_lazy(
        "Order %(order)s has shipped, but I don't have a tracking number for it."
    ),
    OrderStatus.DELIVERED: gettext_lazy("Order %(order)s is recorded as delivered."),
    OrderStatus.CANCELLED: gettext_lazy("Order %(order)s was cancelled, so it won't be delivered."),
    OrderStatus.RETURNED: gettext_lazy("Order %(order)s was returned to us."),
    OrderStatus.REFUNDED: gettext_lazy("Order %(order)s was refunded."),
}
PARCEL = {
    ShipmentStatus.LABEL_CREATED: gettext_lazy(
        "%(parcel)s has its shipping label and is waiting for the carrier."
    ),
    ShipmentStatus.IN_TRANSIT: gettext_lazy("%(parcel)s is on its way."),
    ShipmentStatus.OUT_FOR_DELIVERY: gettext_lazy("%(parcel)s is out for delivery."),
    ShipmentStatus.READY_FOR_PICKUP: gettext_lazy(
        "%(parcel)s is waiting for you at a pickup point."
    ),
    ShipmentStatus.DELIVERED: gettext_lazy("%(parcel)s is recorded as delivered."),
    ShipmentStatus.DELIVERY_FAILED: gettext_lazy(
        "%(parcel)s couldn't be delivered: the carrier's attempt failed."
    ),
    ShipmentStatus.RETURNED_TO_SENDER: gettext_lazy("%(parcel)s is being returned to us."),
    ShipmentStatus.LOST: gettext_lazy("%(parcel)s has been reported lost by the carrier."),
    ShipmentStatus.DAMAGED: gettext_lazy("%(parcel)s has been reported damaged by the carrier."),
    ShipmentStatus.UNKNOWN: gettext_lazy("%(parcel)s has shipped."),
}
CARRIER_SILENT = gettext_lazy("The carrier didn't answer, so this may be out of date.")


def about_order(order: OrderFact) -> list[str]:
    """Describes an order that has no tracked parcel to describe."""
    sentences = [ORDER[order.status] % {"order": order.number}]
    if order.trouble and not (order.status.unshipped and order.order_note):  # it may be a pre-order
        sentences.append(_("It should have reached you by now."))
    return sentences


def about_split(order: OrderFact, parcels: Sequence[ParcelFact]) -> str:
    """Gives each tracked parcel a paragraph, with what it holds and where it is."""
    values = {"order": order.number, "count": len(order.tracking_numbers)}
    opening = _("Order %(order)s was sent in %(count)d parcels.") % values
    rest, paragraphs = about_contents(order), []
    for parcel in parcels:
        own = [_holds(p) for p in order.parcels if p.tracking_number == parcel.tracking_number]
        holds = [each for each in rest if each in own]
        rest = [each for each in rest if each not in holds]
        paragraphs.append(paragraph([*holds, *about_parcel(parcel)]))
    return "\n\n".join(filter(None, [opening, *paragraphs, paragraph(rest)]))


def about_contents(order: OrderFact) -> list[str]:
    """Says what each parcel holds and what is still to come, unless the order travels as one."""
    if order.status.closed or not order.parcels:
        return []
    if not any(parcel.items for parcel in order.parcels):
        return [_("I have no record of which items are in which parcel.")]
    sentences = [_holds(parcel) for parcel in order.parcels]
    if order.not_shipped:
        sentences.append(_("Not shipped yet: %(items)s.") % {"items": _listing(order.not_shipped)})
    return sentences


def _holds(parcel: ParcelContents) -> str:
    name = _("A parcel with no tracking number")
    if parcel.tracking_number:
        name = _("Parcel %(tracking)s") % {"tracking": parcel.tracking_number}
    said = _("%(parcel)s holds %(items)s.")
    if not parcel.items:
        said = _("%(parcel)s has no list of contents on record.")
    return said % {"parcel": name, "items": _listing(parcel.items)}


def about_note(order: OrderFact) -> list[str]:
    said = _("The note on the order says: “%(note)s”")
    return [said % {"note": order.order_note}] if order.order_note else []


def _listing(items: Iterable[ItemFact]) -> str:
    return every([item.label for item in items])


def about_parcel(parcel: ParcelFact) -> list[str]:
    name = _("The parcel for order %(order)s") % {"order": parcel.order}
    if parcel.parcels_in_order > 1:
        name = _("Parcel %(tracking)s") % {"tracking": parcel.tracking_number}
    sentences = [str(CARRIER_SILENT)] if parcel.carrier_silent else []
    sentences += [*_parcel_status(parcel, name), *_last_scan(parcel)]
    if parcel.carrier_silent and parcel.trouble is not Trouble.STALLED:  # else it has been said
        sentences += _age(parcel)
    return sentences + _link(parcel)


def caveats(parcels: Iterable[ParcelFact]) -> list[str]:
    """Warns that a carrier did not answer. A model may omit that, and an email has no cards."""
    return [
        paragraph([str(CARRIER_SILENT), *_last_scan(parcel), *_age(parcel), *_link(parcel)])
        for parcel in parcels
        if parcel.carrier_silent
    ]


def _parcel_status(parcel: ParcelFact, name: str) -> list[str]:
    if parcel.trouble is Trouble.STALLED:
        values = {"parcel": name, "days": days(parcel.days_without_scan)}
        if parcel.carrier_silent:
            return [_("%(parcel)s has had no scan that I know of for %(days)s.") % values]
        return [_("%(parcel)s has had no scan for %(days)s.") % values]
    sentences = [PARCEL[parcel.status] % {"parcel": name}]
    if parcel.status is ShipmentStatus.UNKNOWN and not parcel.carrier_silent:
        sentences.append(_("I have no status from the carrier yet."))
    if parcel.trouble is Trouble.LATE:
        sentences.append(_("It is late by %(days)s.") % {"days": days(parcel.days_late)})
    elif parcel.status.travelling and parcel.estimated_delivery and not parcel.days_late:
        sentences.append(
            _("It is expected on %(date)s.") % {"date": day(parcel.estimated_delivery)}
        )
    return sentences


def _last_scan(parcel: ParcelFact) -> list[str]:
    if not (scan := parcel.last_scan):
        return []
    values = {"date": day(scan.on), "place": scan.location}
    if scan.location:
        return [_("The last scan was on %(date)s in %(place)s.") % values]
    return [_("The last scan was on %(date)s.") % values]


def _age(parcel: ParcelFact) -> list[str]:
    if parcel.last_scan_age:
        return [_("That was %(days)s ago.") % {"days": days(parcel.last_scan_age)}]
    return [_("That was today.")] if parcel.last_scan else []


def _link(parcel: ParcelFact) -> list[str]:
    # In brackets, so that neither a full stop nor a Chinese sentence becomes part of it.
    said = _("You can follow it on the tracking page (%(link)s).")
    return [said % {"link": parcel.tracking_url}] if parcel.needs_link else []


def about_ticket(ticket: TicketFact, disputed: bool) -> list[str]:
    sentences = [_("Since you don't have it, a person needs to check.")] if disputed else []
    if ticket.is_new:
        said = _(
            "I'm sorry about this. I've opened ticket %(ticket)s so our team can look into it."
        )
    else:
        said = _("I'm sorry about this. Our team already has it, as ticket %(ticket)s.")
    return [*sentences, said % {"ticket": ticket.number}]
