"""The statuses of orders, parcels and changes. This module is free of Django, for agent.core."""

from enum import StrEnum, auto


class OrderStatus(StrEnum):
    UNKNOWN = auto()  # no record says, so it may have shipped
    PENDING = auto()
    PROCESSING = auto()
    SHIPPED = auto()
    DELIVERED = auto()
    CANCELLED = auto()
    RETURNED = auto()
    REFUNDED = auto()

    @property
    def unshipped(self) -> bool:
        return self in (OrderStatus.PENDING, OrderStatus.PROCESSING)

    @property
    def may_be_unshipped(self) -> bool:
        return self.unshipped or self is OrderStatus.UNKNOWN

    @property
    def has_shipped(self) -> bool:
        return self in (OrderStatus.SHIPPED, OrderStatus.DELIVERED)

    @property
    def closed(self) -> bool:
        """A closed order will send nothing more to the customer."""
        return self in (OrderStatus.CANCELLED, OrderStatus.RETURNED, OrderStatus.REFUNDED)


class ShipmentStatus(StrEnum):
    LABEL_CREATED = auto()
    IN_TRANSIT = auto()
    OUT_FOR_DELIVERY = auto()
    READY_FOR_PICKUP = auto()
    DELIVERED = auto()
    DELIVERY_FAILED = auto()
    RETURNED_TO_SENDER = auto()
    LOST = auto()
    DAMAGED = auto()
    UNKNOWN = auto()

    @property
    def travelling(self) -> bool:
        """A travelling parcel is expected to get more scans."""
        return self in (
            ShipmentStatus.LABEL_CREATED,
            ShipmentStatus.IN_TRANSIT,
            ShipmentStatus.OUT_FOR_DELIVERY,
            ShipmentStatus.UNKNOWN,
        )


class Trouble(StrEnum):
    """Something wrong with an order, which staff have to look into."""

    UNSHIPPED = auto()
    LATE = auto()
    STALLED = auto()
    DELIVERY_FAILED = auto()
    RETURNED_TO_SENDER = auto()
    LOST = auto()
    DAMAGED = auto()
    UNCOLLECTED = auto()  # at a pickup point. Only the parcel watch counts this as trouble
    NOT_RECEIVED = auto()
    RETURN_REFUSED = auto()
    REFUND_MISSING = auto()


class ChangeStatus(StrEnum):
    PROPOSED = auto()  # waits for the customer's yes
    REQUESTED = auto()  # confirmed, and waits for staff
    SENDING = auto()  # approved, and on its way to the order's store
    TO_MAKE = auto()  # approved, and waits for staff to make it in the order's store
    DONE = auto()  # for a return: accepted. The refund is a record of its own
    DECLINED = auto()  # by staff
    STOPPED = auto()  # the order changed first, so the policy no longer allows it
    WITHDRAWN = auto()  # by the customer, or by a newer proposal
    EXPIRED = auto()

    @classmethod
    def waiting(cls) -> tuple["ChangeStatus", ...]:
        """Returns the statuses that the customer sees as "requested"."""
        return cls.REQUESTED, cls.SENDING, cls.TO_MAKE


class Progress(StrEnum):
    """How far the goods and the money have got, after a change was agreed."""

    APPROVED = auto()
    ON_ITS_WAY = auto()  # back to the shop
    RECEIVED = auto()
    REFUNDED = auto()
    COMPLETED = auto()  # with no refund: the replacement was sent, or the store credit given

    @property
    def label(self) -> str:
        return self.replace("_", " ").capitalize()

    @property
    def is_final(self) -> bool:
        return self in (Progress.REFUNDED, Progress.COMPLETED)


class Rule(StrEnum):
    """The reasons for which the shop's policy can refuse a change."""

    STATUS = auto()
    SHIPPED = auto()
    NOT_ARRIVED = auto()
    WINDOW_CLOSED = auto()
    ALREADY_REQUESTED = auto()
    NOTHING_TO_RETURN = auto()
    FINAL_SALE = auto()
    OUT_OF_STOCK = auto()


def choices(vocabulary: type[StrEnum]) -> list[tuple[str, str]]:
    return [(word.value, word.replace("_", " ").capitalize()) for word in vocabulary]
