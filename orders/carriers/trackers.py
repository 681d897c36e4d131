"""EasyPost's tracker object, and what it says in the shop's words."""

from datetime import UTC, date, time
from typing import Annotated, Any

from django.utils.timezone import localdate
from pydantic import AfterValidator, BaseModel, Field, model_validator

from orders.records import EventRecord, Moment, ShipmentRecord
from orders.statuses import ShipmentStatus

STATUSES = {
    "pre_transit": ShipmentStatus.LABEL_CREATED,
    "in_transit": ShipmentStatus.IN_TRANSIT,
    "out_for_delivery": ShipmentStatus.OUT_FOR_DELIVERY,
    "available_for_pickup": ShipmentStatus.READY_FOR_PICKUP,
    "delivered": ShipmentStatus.DELIVERED,
    "return_to_sender": ShipmentStatus.RETURNED_TO_SENDER,
    "failure": ShipmentStatus.DELIVERY_FAILED,
}
MISHAPS = {"lost": ShipmentStatus.LOST, "damaged": ShipmentStatus.DAMAGED}

# A carrier's text is cut to fit, since one odd scan should not cost us the others.
Words = Annotated[str, AfterValidator(lambda text: " ".join(text.replace("\0", "").split())[:200])]


class Part(BaseModel):
    @model_validator(mode="before")
    @classmethod
    def _null_is_absent(cls, fields: Any) -> Any:
        if not isinstance(fields, dict):
            return fields
        return {name: value for name, value in fields.items() if value not in (None, "")}


class Standing(Part):
    status: str = ""
    status_detail: str = ""

    @property
    def parcel_status(self) -> ShipmentStatus:
        status = STATUSES.get(self.status, ShipmentStatus.UNKNOWN)
        if status in (ShipmentStatus.DELIVERED, ShipmentStatus.RETURNED_TO_SENDER):
            return status
        return MISHAPS.get(self.status_detail, status)


class Place(Part):
    city: Words = ""
    state: Words = ""
    country: Words = ""

    def __str__(self) -> str:
        city = self.city.title() if self.city.isupper() else self.city
        return ", ".join(filter(None, [city, self.state or self.country]))[:200]


class Detail(Standing):
    at: Moment | None = Field(None, alias="datetime")
    message: Words = ""
    tracking_location: Place = Place()


class CarrierDetail(Part):
    est_delivery_date_local: date | None = None


class Tracker(Standing):
    id: str = Field(pattern=r"^[\w-]{1,100}$")
    tracking_code: Words
    carrier: Words = ""
    public_url: Words = ""
    created_at: Moment | None = None
    updated_at: Moment | None = None
    est_delivery_date: Moment | None = None
    carrier_detail: CarrierDetail = CarrierDetail()
    tracking_details: list[Detail] = []

    @property
    def has_failed(self) -> bool:
        """EasyPost answered, but it has no answer from the carrier."""
        return self.status == "error"

    @property
    def estimate(self) -> date | None:
        local, moment = self.carrier_detail.est_delivery_date_local, self.est_delivery_date
        if local or not moment:
            return local
        # Midnight UTC stands for a whole day, which a time zone would turn into the day before.
        return moment.date() if moment.timetz() == time(tzinfo=UTC) else localdate(moment)

    def record(self, **more: str) -> ShipmentRecord:
        """It leaves out what the carrier does not know, so that the shop's own word stands."""
        status = self.parcel_status
        events = [
            EventRecord(
                at=scan.at,
                status=scan.parcel_status,
                location=str(scan.tracking_location),
                description=scan.message,
            )
            for scan in self.tracking_details
            if scan.at
        ]
        return ShipmentRecord.model_validate(
            {
                "status": None if status is ShipmentStatus.UNKNOWN else status,
                "estimated_delivery": self.estimate,
                "events": events,
                **more,
            }
        )
