"""The shop's vocabulary. Free of Django, so that the agent's core can speak it too."""

from enum import StrEnum, auto


class OrderStatus(StrEnum):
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
    def closed(self) -> bool:
        """Nothing more will reach the customer."""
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
        """More scans are expected."""
        return self in (
            ShipmentStatus.LABEL_CREATED,
            ShipmentStatus.IN_TRANSIT,
            ShipmentStatus.OUT_FOR_DELIVERY,
            ShipmentStatus.UNKNOWN,
        )


class Trouble(StrEnum):
    """Something wrong with a delivery, which staff have to look into."""

    UNSHIPPED = auto()
    LATE = auto()
    STALLED = auto()
    DELIVERY_FAILED = auto()
    RETURNED_TO_SENDER = auto()
    LOST = auto()
    DAMAGED = auto()
    NOT_RECEIVED = auto()


def choices(vocabulary: type[StrEnum]) -> list[tuple[str, str]]:
    return [(word.value, word.replace("_", " ").capitalize()) for word in vocabulary]
