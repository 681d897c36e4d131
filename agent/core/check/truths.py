"""What may be said of an order without a figure, and which facts make it true."""

from collections.abc import Iterator
from enum import Enum

from agent.core.facts import ChangeFact, ParcelFact
from orders.statuses import ChangeKind, ChangeStatus, OrderStatus, ShipmentStatus, Trouble


class Truth(Enum):
    """The values are how a fault names each."""

    PREPARING = "being prepared"
    SHIPPED = "shipped"
    ON_ITS_WAY = "on its way"
    OUT_FOR_DELIVERY = "out for delivery"
    AT_PICKUP = "at a pickup point"
    DELIVERED = "delivered"
    DELIVERY_FAILED = "delivery failed"
    RETURNED = "returned"
    LOST = "lost"
    DAMAGED = "damaged"
    LATE = "late"
    STALLED = "stalled"
    ON_TIME = "on time"
    CANCELLED = "cancelled"
    REFUNDED = "refunded"
    ADDRESS_CHANGED = "address changed"
    RETURN_ACCEPTED = "return accepted"
    IN_WINDOW = "within the return window"

    TICKET = "a ticket for staff"
    HANDOFF = "a transfer to a person"
    CHANGE_REQUESTED = "a confirmed request for a change"
    CARRIER_CONTACTED = "contact with the carrier"
    EMAIL_SENT = "an email being sent"
    CODE_SENT = "a code being sent"
    REPLACEMENT_SENT = "a replacement being sent"
    COMPENSATED = "compensation being given"
    FAVOUR = "special treatment"
    SETTLED = "that the matter is settled"
    NOTHING_PENDING = "that nothing is left to confirm"
    DEED = "an action"

    REFUND_DUE = "a refund"
    REPLACEMENT_DUE = "a replacement"
    COMPENSATION_DUE = "compensation"


OF_ORDER = {
    OrderStatus.PENDING: {Truth.PREPARING},
    OrderStatus.PROCESSING: {Truth.PREPARING},
    OrderStatus.SHIPPED: {Truth.SHIPPED, Truth.ON_ITS_WAY},
    OrderStatus.DELIVERED: {Truth.SHIPPED, Truth.DELIVERED},
    OrderStatus.CANCELLED: {Truth.CANCELLED},
    OrderStatus.RETURNED: {Truth.SHIPPED, Truth.RETURNED},
    OrderStatus.REFUNDED: {Truth.REFUNDED, Truth.REFUND_DUE},
}
OF_TROUBLE = {
    Trouble.UNSHIPPED: {Truth.LATE},
    Trouble.LATE: {Truth.LATE},
    Trouble.STALLED: {Truth.LATE, Truth.STALLED},
    Trouble.DELIVERY_FAILED: {Truth.DELIVERY_FAILED},
    Trouble.RETURNED_TO_SENDER: {Truth.RETURNED},
    Trouble.LOST: {Truth.LOST},
    Trouble.DAMAGED: {Truth.DAMAGED},
    Trouble.UNCOLLECTED: set(),
    Trouble.NOT_RECEIVED: set(),
    Trouble.RETURN_REFUSED: set(),
    Trouble.REFUND_MISSING: set(),
}
_OF_PARCEL = {
    ShipmentStatus.LABEL_CREATED: {Truth.PREPARING},
    ShipmentStatus.IN_TRANSIT: {Truth.ON_ITS_WAY},
    ShipmentStatus.OUT_FOR_DELIVERY: {Truth.ON_ITS_WAY, Truth.OUT_FOR_DELIVERY},
    ShipmentStatus.READY_FOR_PICKUP: {Truth.AT_PICKUP},
    ShipmentStatus.DELIVERED: {Truth.DELIVERED},
    ShipmentStatus.DELIVERY_FAILED: {Truth.DELIVERY_FAILED},
    ShipmentStatus.RETURNED_TO_SENDER: {Truth.RETURNED},
    ShipmentStatus.LOST: {Truth.LOST},
    ShipmentStatus.DAMAGED: {Truth.DAMAGED},
    ShipmentStatus.UNKNOWN: set(),
}
_WHEN_DONE = {
    ChangeKind.CANCELLATION: Truth.CANCELLED,
    ChangeKind.ADDRESS: Truth.ADDRESS_CHANGED,
    ChangeKind.RETURN: Truth.RETURN_ACCEPTED,
}


def of_parcel(parcel: ParcelFact) -> Iterator[Truth]:
    yield from _OF_PARCEL[parcel.status]
    if parcel.status is not ShipmentStatus.LABEL_CREATED:
        yield Truth.SHIPPED
    if parcel.trouble:
        unproved = {Truth.STALLED} if parcel.carrier_silent else set()
        yield from OF_TROUBLE[parcel.trouble] - unproved
    if parcel.days_late:
        yield Truth.LATE
    elif parcel.estimated_delivery and not (parcel.trouble or parcel.carrier_silent):
        yield Truth.ON_TIME


def of_change(change: ChangeFact) -> Iterator[Truth]:
    if change.status in (ChangeStatus.REQUESTED, ChangeStatus.DONE):
        yield Truth.CHANGE_REQUESTED
    if change.status is ChangeStatus.DONE:
        yield _WHEN_DONE[change.kind]
        yield from remedy_of(change)


def remedy_of(change: ChangeFact) -> Iterator[Truth]:
    if change.kind is not ChangeKind.ADDRESS:
        yield Truth.REPLACEMENT_DUE if change.resolution == "exchange" else Truth.REFUND_DUE
