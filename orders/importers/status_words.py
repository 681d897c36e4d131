"""Translates other systems' words for an order's or a parcel's status into ours."""

import re
from collections.abc import Mapping
from functools import lru_cache

from config.lib.tables import match_key
from orders.importers.notation import BadCell
from orders.statuses import OrderStatus, ShipmentStatus

ORDER_WORDS = {
    OrderStatus.UNKNOWN: "",
    OrderStatus.PENDING: """pending payment, payment pending, awaiting payment, unpaid, on hold,
        failed, expired, new, draft, checkout draft, payment processing, placed, order placed,
        not paid, incomplete, pending availability, manual verification required""",
    OrderStatus.PROCESSING: """paid, authorized, partially paid, partially refunded, confirmed,
        open, in progress, preparing, packed, ready to ship, awaiting shipment, unshipped,
        awaiting fulfillment, unfulfilled, not shipped, scheduled, label created,
        awaiting fulfilment, backordered, awaiting pickup, ready for pickup, to ship,
        not fulfilled, awaiting dispatch, awaiting collection, waiting for pick up""",
    # Once part of an order has left, it can no longer be cancelled or sent elsewhere.
    OrderStatus.SHIPPED: """completed, complete, fulfilled, dispatched, despatched, sent,
        in transit, out for delivery, partial, partially fulfilled, partially shipped,
        partial shipped, partially delivered, shipping, posted""",
    OrderStatus.DELIVERED: "picked up, collected, delivered to buyer",
    OrderStatus.CANCELLED: "canceled, voided, void, restocked, trash, declined",
    OrderStatus.RETURNED: "returned to sender, returned to seller",
    OrderStatus.REFUNDED: "fully refunded",
}
PARCEL_WORDS = {
    ShipmentStatus.LABEL_CREATED: """pre transit, label printed, label purchased, info received,
        pending, ready, new, created, processing""",
    ShipmentStatus.IN_TRANSIT: "transit, on the way, accepted, inducted, received",
    ShipmentStatus.OUT_FOR_DELIVERY: "",
    ShipmentStatus.READY_FOR_PICKUP: "available for pickup",
    ShipmentStatus.DELIVERED: "",
    ShipmentStatus.DELIVERY_FAILED: "failure, failed, attempted delivery, undeliverable, exception",
    ShipmentStatus.RETURNED_TO_SENDER: "return to sender, returned",
    ShipmentStatus.LOST: "",
    ShipmentStatus.DAMAGED: "",
    ShipmentStatus.UNKNOWN: "shipped, fulfilled, dispatched, sent, completed, not shipped",
}
PAID = {"completed", "complete", "partial", "success", "successful", "succeeded", "captured", "cod"}
TWO_PARTS = re.compile(r" [-–/(]|[:,]")
ENDINGS = ("delivered", "returned", "refunded", "cancelled")
VOID_LABEL = {"cancelled", "canceled", "voided", "void", "refunded"}


class UnknownStatus(BadCell):
    def __init__(self, word: str, choices: list[str]) -> None:
        super().__init__(
            f"{word!r:.60} is not a known status; "
            f'use --status "{word:.60}=STATUS" with one of {", ".join(choices)}'
        )
        self.word, self.choices = word, choices


class StatusWords:
    def __init__(self, chosen: Mapping[str, str]) -> None:
        self._orders, self._parcels = (
            {
                match_key(word): str(status)
                for status, words in table.items()
                for word in filter(None, (status, *words.split(",")))
            }
            | {match_key(word): status for word, status in chosen.items() if status in table}
            for table in (ORDER_WORDS, PARCEL_WORDS)
        )
        self.known = lru_cache(maxsize=256)(self._known)

    def _known(self, word: str) -> OrderStatus | None:
        status = self._orders.get(match_key(word.lower().removeprefix("wc-")))
        return OrderStatus(status) if status else self._in_two_parts(word)

    def _in_two_parts(self, word: str) -> OrderStatus | None:
        """Reads a status like `Shipped - Delivered to Buyer`, whose second part may be final."""
        first, *rest = TWO_PARTS.split(word, maxsplit=1)
        if not rest or not (known := self._orders.get(match_key(first))):
            return None
        status, detail = OrderStatus(known), rest[0].strip()
        ending = self._orders.get(match_key(detail.partition(" ")[0]))
        if ending in ENDINGS:
            return OrderStatus(ending)
        if not status.unshipped:
            return status
        # An unknown detail may say that it has left.
        more = self._orders.get(match_key(detail))
        if not more:
            return None
        return status if OrderStatus(more).unshipped else OrderStatus(more)

    def order(self, word: str) -> OrderStatus:
        if status := self.known(word):
            return status
        raise UnknownStatus(word, list(OrderStatus))

    def payment(self, word: str) -> OrderStatus:
        """Reads a payment status, in which `completed` means paid and not shipped."""
        return OrderStatus.PROCESSING if match_key(word) in PAID else self.order(word)

    def parcel(self, word: str) -> ShipmentStatus | None:
        """Reads a parcel's status. Returns None for a label that was never used."""
        if status := self._parcels.get(match_key(word)):
            return ShipmentStatus(status)
        if match_key(word) in VOID_LABEL:
            return None
        raise UnknownStatus(word, list(ShipmentStatus))
