"""The EasyPost client: its tracker object, its API calls and its webhook signatures."""

import hmac
import unicodedata
from datetime import UTC, date, time, timedelta
from email.utils import parsedate_to_datetime
from typing import Annotated, Any

from django.conf import settings
from django.http.request import HttpHeaders
from django.utils import timezone
from django.utils.timezone import localdate
from pydantic import AfterValidator, BaseModel, Field, ValidationError, model_validator

from config.lib import http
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
STATUS_DETAILS = {"lost": ShipmentStatus.LOST, "damaged": ShipmentStatus.DAMAGED}
MAX_BYTES = 2_000_000
NO_ACCOUNT = "CREDENTIALS_NOT_FOUND"
SIGNATURE_LIFE = timedelta(minutes=5)  # room for a clock that is a little off
FAULTS = {
    401: "EasyPost does not accept DESKHAND_EASYPOST_KEY",
    402: "The EasyPost account needs payment",
    403: "EasyPost does not accept DESKHAND_EASYPOST_KEY",
    408: "EasyPost timed out",
    429: "EasyPost is limiting our requests",
}

# A carrier's text is cut to fit, since one odd scan should not cost us the others.
ShortText = Annotated[
    str, AfterValidator(lambda text: " ".join(text.replace("\0", "").split())[:200])
]


class EasyPostObject(BaseModel):
    @model_validator(mode="before")
    @classmethod
    def _null_is_absent(cls, fields: Any) -> Any:
        if not isinstance(fields, dict):
            return fields
        return {name: value for name, value in fields.items() if value not in (None, "")}


class WithStatus(EasyPostObject):
    status: str = ""
    status_detail: str = ""

    @property
    def parcel_status(self) -> ShipmentStatus:
        status = STATUSES.get(self.status, ShipmentStatus.UNKNOWN)
        if status in (ShipmentStatus.DELIVERED, ShipmentStatus.RETURNED_TO_SENDER):
            return status
        return STATUS_DETAILS.get(self.status_detail, status)


class Place(EasyPostObject):
    city: ShortText = ""
    state: ShortText = ""
    country: ShortText = ""

    def __str__(self) -> str:
        city = self.city.title() if self.city.isupper() else self.city
        return ", ".join(filter(None, [city, self.state or self.country]))[:200]


class Scan(WithStatus):
    at: Moment | None = Field(None, alias="datetime")
    message: ShortText = ""
    tracking_location: Place = Place()


class CarrierDetail(EasyPostObject):
    est_delivery_date_local: date | None = None


class Tracker(WithStatus):
    id: str = Field(pattern=r"^[\w-]{1,100}$")
    tracking_code: ShortText
    carrier: ShortText = ""
    public_url: ShortText = ""
    created_at: Moment | None = None
    updated_at: Moment | None = None
    est_delivery_date: Moment | None = None
    carrier_detail: CarrierDetail = CarrierDetail()
    tracking_details: list[Scan] = []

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
        """Build a record without what the carrier does not know, so that the shop's data stays."""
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


class Refused(http.RemoteError):
    """The fault is with this one parcel, and not with the service."""


class Forgotten(Refused):
    """The tracker is not this account's, as after a change from a test key to a real one."""


class NoCarrierAccount(Refused):
    """EasyPost tracks some carriers only through the shop's own account with them."""


def create_tracker(code: str, carrier: str, seconds: float) -> Tracker:
    """Create a tracker, which is billed. A repeat within three months returns the first, free."""
    tracker = {"tracking_code": code} | ({"carrier": carrier} if carrier else {})
    return _read(_call("POST", "trackers", seconds, json={"tracker": tracker}))


def read_tracker(tracker_id: str, seconds: float) -> Tracker:
    answer = _call("GET", f"trackers/{tracker_id}", seconds)
    error_text = _error_text(answer)
    if answer.status == 404 and error_text and NO_ACCOUNT not in error_text:
        raise Forgotten("EasyPost no longer has this tracker.")
    return _read(answer)


def is_signed(body: bytes, headers: HttpHeaders) -> bool:
    """Check either of EasyPost's signatures. The second also covers the time, method and path."""
    if _matches(body, headers.get("X-Hmac-Signature", "")):
        return True
    sent_at = headers.get("X-Timestamp", "")
    signed = f"{sent_at}POST{headers.get('X-Path', '')}".encode() + body
    return _is_recent(sent_at) and _matches(signed, headers.get("X-Hmac-Signature-V2", ""))


def _matches(signed: bytes, signature: str) -> bool:
    secret = unicodedata.normalize("NFKD", settings.DESKHAND_EASYPOST_WEBHOOK_SECRET).encode()
    expected = "hmac-sha256-hex=" + hmac.new(secret, signed, "sha256").hexdigest()
    return bool(secret) and hmac.compare_digest(expected.encode(), signature.lower().encode())


def _is_recent(timestamp: str) -> bool:
    try:
        sent_at = parsedate_to_datetime(timestamp)
    except (ValueError, OverflowError):
        return False
    # EasyPost writes UTC as -0000, which Python reads as no zone.
    return abs(timezone.now() - sent_at.replace(tzinfo=sent_at.tzinfo or UTC)) <= SIGNATURE_LIFE


def _call(method: str, path: str, seconds: float, **options: Any) -> http.Answer:
    url = f"{settings.DESKHAND_EASYPOST_URL.rstrip('/')}/v2/{path}"
    key = (settings.DESKHAND_EASYPOST_KEY, "")
    return http.request(method, url, auth=key, seconds=seconds, max_bytes=MAX_BYTES, **options)


def _read(answer: http.Answer) -> Tracker:
    if not answer.ok and NO_ACCOUNT in _error_text(answer):
        raise NoCarrierAccount(f"EasyPost has no account with this carrier ({NO_ACCOUNT}).")
    is_about_the_parcel = 400 <= answer.status < 500 and answer.status not in FAULTS
    if is_about_the_parcel and (error_text := _error_text(answer)):
        raise Refused(f"EasyPost refused it: {error_text}")
    if not answer.ok:
        fault = FAULTS.get(answer.status, "EasyPost failed")
        raise http.RemoteError(f"{fault} (status {answer.status}).")
    try:
        return Tracker.model_validate(answer.json())
    except ValidationError as error:
        raise http.RemoteError("EasyPost's answer is not a tracker.") from error


def _error_text(answer: http.Answer) -> str:
    try:
        error = answer.json()["error"]
        return "".join(filter(str.isprintable, f"{error['message']} ({error['code']})"))
    except (http.RemoteError, LookupError, TypeError):
        return ""
