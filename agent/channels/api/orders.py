"""The API's routes for orders, tracking and returns. An order looks like a JSON Lines row."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from uuid import UUID

from django.db import IntegrityError
from django.http import HttpRequest, HttpResponse
from ninja import Router, Schema, Status
from ninja.errors import HttpError
from pydantic import BaseModel, ConfigDict, Field, field_validator

from agent.channels.api.errors import BadFields, Refusal
from orders.carriers.updates import NoSuchParcel, take_from_shop
from orders.changes import progress
from orders.importers.jsonl import unknown_fields
from orders.models import Order, OrderChange
from orders.numbers import order_key, tracking_key
from orders.records import EventRecord, OrderRecord, ShipmentRecord
from orders.records.saving import save_order, save_orders
from orders.statuses import Progress

MOST_EVENTS = 500
LARGEST_BATCH = 100  # `save_orders` writes this many in one transaction
EXAMPLE: dict[str, Any] = {
    "number": "SO-2026/0042",
    "placed_at": "2026-12-08T10:00:00Z",
    "status": "shipped",
    "currency": "USD",
    "total": "59.90",
    "customer": {"email": "buyer@example.com"},
    "shipping_address": {"line1": "1 Example Road", "city": "Austin", "postal_code": "78701"},
    "items": [{"sku": "LAMP-1", "name": "Desk lamp", "quantity": 1, "unit_price": "59.90"}],
    "shipments": [{"carrier": "UPS", "tracking_number": "1Z999AA10123456784"}],
}

router = Router()


class WholeOrder(OrderRecord):
    """Only `number` is required. Letter case and a leading `#` do not tell orders apart."""

    model_config = ConfigDict(title="Order", json_schema_extra={"examples": [EXAMPLE]})


class Batch(BaseModel):
    orders: list[WholeOrder] = Field(min_length=1, max_length=LARGEST_BATCH)

    @field_validator("orders")
    @classmethod
    def _each_order_once(cls, orders: list[WholeOrder]) -> list[WholeOrder]:
        places: dict[str, int] = {}
        for place, order in enumerate(orders):
            if (first := places.setdefault(order_key(order.number), place)) != place:
                raise ValueError(f"order {order.number} is both at {first} and at {place}")
        return orders


class Saved(Schema):
    number: str = Field(examples=[EXAMPLE["number"]])
    created: bool
    ignored_fields: list[str] = Field(description="Those that Deskhand does not know.")


class SavedBatch(Schema):
    orders: list[Saved]


@router.post(
    "/orders",
    summary="Create or update an order",
    response={200: Saved, 201: Saved, 409: Refusal, 422: BadFields},
)
def upsert_order(request: HttpRequest, body: WholeOrder) -> Status[Saved]:
    """A field that you leave out keeps its value, and scans are only ever added. Send
    `updated_at` if you have it: the newest version then wins, in whatever order they come.
    It is safe to send again."""
    with _refusing_a_lost_race():
        is_new = save_order(body)
    return Status(201 if is_new else 200, _saved(body, is_new))


@router.post(
    "/order-batches",
    summary=f"Create or update up to {LARGEST_BATCH} orders",
    response={200: SavedBatch, 409: Refusal, 422: BadFields},
)
def upsert_orders(request: HttpRequest, body: Batch) -> SavedBatch:
    """Each is treated as by `POST /orders`. If one is bad, none is saved."""
    orders = {order_key(order.number): order for order in body.orders}
    known = set(Order.objects.filter(key__in=orders).values_list("key", flat=True))
    with _refusing_a_lost_race():
        save_orders(sorted(body.orders, key=_locking_order))
    return SavedBatch(orders=[_saved(order, key not in known) for key, order in orders.items()])


@router.get(
    "/orders/{path:number}", summary="Read an order", response={200: WholeOrder, 404: Refusal}
)
def read_order(request: HttpRequest, number: str) -> HttpResponse:
    """With its parcels' scans. In the address, leave out a leading `#` or write it as `%23`."""
    order = None if "\0" in number else Order.objects.filter(key=order_key(number)).first()
    if order is None:
        raise HttpError(404, f"There is no order {number}.")
    return HttpResponse(OrderRecord.of(order).model_dump_json(), content_type="application/json")


def _locking_order(order: WholeOrder) -> tuple[str, str]:
    """Sort a batch, so that two batches that create the same customers cannot deadlock."""
    return order.customer.email, order_key(order.number)


@contextmanager
def _refusing_a_lost_race() -> Iterator[None]:
    try:
        yield
    except IntegrityError as error:
        raise HttpError(409, "Other requests were creating it too. Send this again.") from error


def _saved(order: WholeOrder, is_new: bool) -> Saved:
    return Saved(number=order.number, created=is_new, ignored_fields=_ignored_fields(order))


def _ignored_fields(record: BaseModel) -> list[str]:
    return sorted(set(unknown_fields(record)))


class Tracking(ShipmentRecord):
    model_config = ConfigDict(
        json_schema_extra={
            "examples": [
                {
                    "tracking_number": "1Z999AA10123456784",
                    "estimated_delivery": "2026-12-14",
                    "events": [
                        {"at": "2026-12-12T08:00:00Z", "status": "in_transit", "location": "Austin"}
                    ],
                }
            ]
        }
    )

    tracking_number: str = Field(max_length=100)
    order: str = Field("", max_length=64, description="Needed only to add a new parcel to it.")
    events: list[EventRecord] = Field([], max_length=MOST_EVENTS)

    @field_validator("tracking_number")
    @classmethod
    def _names_a_parcel(cls, number: str) -> str:
        if not tracking_key(number):
            raise ValueError("a tracking number needs letters or digits")
        return number


class Tracked(Schema):
    orders: list[str] = Field(description="Those that travel in this parcel.")
    status: str = Field(description="The parcel's status now.", examples=["in_transit"])
    ignored_fields: list[str] = Field(description="Those that Deskhand does not know.")


@router.post(
    "/tracking",
    summary="Add scans to a parcel",
    tags=["Tracking"],
    response={200: Tracked, 404: Refusal, 422: BadFields},
)
def add_tracking(request: HttpRequest, body: Tracking) -> Tracked:
    """Send new scans only, or all of them: a repeat is stored once. With no `status`, the parcel
    takes that of the newest scan. Scans that come late are kept, and do not set it back."""
    try:
        parcels = take_from_shop(body, body.order)
    except NoSuchParcel as error:
        raise HttpError(404, str(error)) from error
    numbers = [parcel.order.number for parcel in parcels]
    return Tracked(orders=numbers, status=parcels[-1].status, ignored_fields=_ignored_fields(body))


class Stage(Schema):
    progress: Progress


@router.post(
    "/changes/{change_id}/progress",
    summary="Move a return, a claim or a refund on",
    response={200: Stage, 404: Refusal, 409: Refusal, 422: BadFields},
)
def move_change(request: HttpRequest, change_id: UUID, body: Stage) -> Stage:
    """The id is that of the `change.done` webhook. A stage may be skipped, but none is undone.
    The customer is told. This moves no money, and it is safe to send again."""
    if not OrderChange.objects.filter(pk=change_id).exclude(confirmed_at=None).exists():
        raise HttpError(404, f"There is no change {change_id}.")
    try:
        progress.move(change_id, body.progress)
    except progress.NotPossible as why:
        raise HttpError(409, str(why)) from why
    return body
