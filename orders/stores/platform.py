"""The interface that each kind of store implements, and the errors that it can raise."""

import base64
import hmac
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from typing import Any, ClassVar

from django.http import HttpRequest

from config.lib import http
from config.lib.encryption import UNREADABLE, Unreadable
from config.lib.logs import SHORTEST_SECRET
from orders.catalogue.records import ProductRecord
from orders.models import Store
from orders.records import ItemRecord, OrderRecord, ShipmentRecord

SECONDS = 15
THROTTLED_SECONDS = 30  # where the store does not say

Payload = dict[str, Any]


class Refused(http.RemoteError):
    """The store said no, and would say so again."""


class Throttled(http.RemoteError):
    """The store did nothing, and asks us to wait."""

    def __init__(self, seconds: float) -> None:
        super().__init__("The store is limiting our requests.")
        self.seconds = seconds


class Failed(http.RemoteError):
    """The store answered with an error of its own, and may have acted before it."""

    def __init__(self, answer: http.Answer) -> None:
        super().__init__(f"The store failed, with status {answer.status}.")
        self.answer = answer


class InDoubt(http.RemoteError):
    """The store may have acted, and will never show whether it did. Only staff can find out."""


class NotTaken(Exception):
    """An order or a webhook cannot be saved. The message tells staff what is wrong."""


class Ignored(Exception):
    """Deskhand has no use for an order or a webhook. The message tells staff why."""


class NotSigned(Exception):
    """A webhook does not prove that the store sent it. Any message tells staff what to correct."""


class TooEarly(Exception):
    """A webhook arrived before the order or the fulfilment that it is about."""

    def __init__(self, order_id: str, missing: str) -> None:
        super().__init__(f"Its {missing} has not arrived.")
        self.order_id = order_id


@dataclass(frozen=True)
class FulfilmentReport:
    id: str
    updated_at: datetime
    parcels: Sequence[ShipmentRecord]  # none, if it was cancelled or has no tracking


@dataclass(frozen=True)
class ReceivedReport:
    """Some units that a customer sent back, and when the shop took them in."""

    item: ItemRecord
    at: datetime


@dataclass(frozen=True)
class Report:
    """An order as its store has it."""

    record: OrderRecord
    fulfilments: Sequence[FulfilmentReport] = ()
    obstacle: str = ""  # why only staff may change it now
    received: Sequence[ReceivedReport] = ()


@dataclass(frozen=True)
class Line:
    """Some units of an item that an edit takes off an order, or puts on it."""

    name: str
    sku: str
    quantity: int
    unit_price: Decimal | None
    paid: Decimal | None  # for these units, after discounts, as the customer was shown


@dataclass(frozen=True)
class RefundReport:
    amount: Decimal
    at: datetime
    note: str  # where `Platform.refund` put its key, so that our own refund can be found
    is_paid: bool  # False while the store has recorded it and does not show the money as sent


@dataclass(frozen=True)
class Refunds:
    """An order's refunds, without those that failed, in the currency that the customer paid in."""

    made: Sequence[RefundReport]
    refundable: Decimal  # what was paid and has not been refunded


@dataclass(frozen=True)
class Page:
    """One page of orders or of products."""

    rows: Sequence[Payload]
    cursor: str  # of the next page, and empty on the last


class Platform(ABC):
    """One kind of store, such as Shopify. `docs/stores.md` says which methods are needed."""

    name: ClassVar[str]
    topics: ClassVar[Sequence[str]]  # that staff subscribe to
    key_advice: ClassVar[str]
    webhook_advice: ClassVar[str]

    do_not_call_in_templates = True  # the set-up page reads the class

    def __init__(self, store: Store) -> None:
        self.store = store

    @abstractmethod
    def check(self) -> str:
        """Try everything that the connection needs. Returns a caveat for staff, if there is one."""

    @abstractmethod
    def page(self, since: datetime | None, cursor: str) -> Page:
        """Return a page of the orders that changed since then, in the shape that `read` takes."""

    @abstractmethod
    def fetch(self, order_id: str) -> Payload:
        """Return one order, in the shape that `read` takes."""

    @abstractmethod
    def read(self, order: Payload) -> Report:
        """Convert an order, with no network call. Raise `Ignored` for one such as a draft."""

    def product_page(self, since: datetime | None, cursor: str) -> Page:
        """Return a page of the products that changed since then, each with all of its variants.

        Raise `Refused`, with what staff should grant, if the credentials cannot read products.
        """
        return Page([], "")

    def fetch_products(self, reference: str) -> Sequence[Payload]:
        """Return the product with this id, or nothing if the store has deleted it.

        The reference may also be whatever else `handle` gave to `intake.read_product_soon`.
        """
        raise NotTaken("Deskhand cannot read one product from this kind of store.")

    def read_product(self, product: Payload) -> ProductRecord:
        """Convert a product. The record and its variants carry the store's ids."""
        raise Ignored("Deskhand reads no products from this kind of store.")

    @abstractmethod
    def cancel(self, order_id: str) -> None:
        """Cancel the order with no refund. The store may finish this after it has answered."""

    @abstractmethod
    def set_address(self, order_id: str, address: dict[str, str]) -> None: ...

    def edit_items(self, order_id: str, removed: Sequence[Line], added: Sequence[Line]) -> None:
        """Take these units off the order and put those on, without charging or refunding."""
        raise Refused("Write-back cannot change an order's items in this kind of store.")

    def refunds(self, order_id: str) -> Refunds:
        """Read all of the order's refunds afresh."""
        raise Refused("Deskhand cannot issue a refund in this kind of store.")

    def refund(self, order_id: str, amount: Decimal, currency: str, key: str) -> None:
        """Pay the amount back to the original payment method, with the key in the refund's note.

        Raise `Refused`, `Throttled` or `Unreachable` only if no money can have moved, since the
        refund may then be sent again.
        """
        raise Refused("Deskhand cannot issue a refund in this kind of store.")

    def verify_webhook(self, request: HttpRequest) -> str:
        """Return the topic of a webhook that the store sent, or else raise `NotSigned`."""
        raise NotSigned

    def handle(self, topic: str, payload: Payload) -> str:
        """Act on a verified webhook, with no network call, and say what was done."""
        raise Ignored("Deskhand has no use for this topic.")

    def is_ping(self, body: bytes) -> bool:
        """Return whether this is the unsigned request with which the store tests the address."""
        return False

    def request(self, method: str, path: str, **options: Any) -> http.Answer:
        """Call the store, and raise for the error statuses that mean the same from every store."""
        if isinstance(self.store.secret, Unreadable):
            raise Refused(UNREADABLE)
        answer = http.request(method, self.store.address + path, seconds=SECONDS, **options)
        if answer.status == 429:
            wait = answer.headers.get("Retry-After", "").partition(".")[0]
            raise Throttled(min(int(wait), 3600) if wait.isdecimal() else THROTTLED_SECONDS)
        if 300 <= answer.status < 400:
            target = answer.headers.get("Location", "").partition("?")[0]
            raise Refused(f"The address redirects to {target}. Enter the store's own address.")
        if answer.status >= 500:
            raise Failed(answer)
        return answer

    def describe(self, fault: Exception) -> str:
        """Return an error's message with secrets hidden, as a store may repeat what we sent."""
        text = str(fault).replace("\0", "").encode(errors="replace").decode()
        for secret in (self.store.secret, self.store.token):
            if len(secret) >= SHORTEST_SECRET:  # a mistyped short one would match ordinary words
                text = text.replace(secret, "[hidden]")
        return text


def require_hmac(request: HttpRequest, header: str, keys: Sequence[str], advice: str) -> None:
    """Raise `NotSigned` unless the header holds the body's HMAC-SHA256 under a key, in base64."""
    signature = request.headers.get(header, "").encode(errors="replace")
    if not signature:  # anyone can post to the address, so this is no fault of the store's
        raise NotSigned
    digests = (hmac.digest(key.encode(), request.body, "sha256") for key in keys if key)
    if not any(hmac.compare_digest(base64.b64encode(each), signature) for each in digests):
        raise NotSigned(advice)


def require_token(request: HttpRequest, header: str, token: str, advice: str) -> None:
    """Raise `NotSigned` unless the header holds the token. An empty token matches nothing."""
    if not (sent := request.headers.get(header, "")):
        raise NotSigned
    if not hmac.compare_digest(sent.encode(errors="replace"), token.encode()):
        raise NotSigned(advice)
