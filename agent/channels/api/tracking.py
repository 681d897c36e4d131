"""Scans from a shop that has its own source of tracking."""

from django.http import HttpRequest
from ninja import Router, Schema
from ninja.errors import HttpError
from pydantic import ConfigDict, Field, field_validator

from agent.channels.api.errors import BadFields, Refusal
from agent.channels.api.orders import ignored
from orders.carriers.updates import NoSuchParcel, take_from_shop
from orders.numbers import tracking_key
from orders.records import EventRecord, ShipmentRecord

MOST_EVENTS = 500

router = Router()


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
    return Tracked(orders=numbers, status=parcels[-1].status, ignored_fields=ignored(body))
