"""Order records: the validated form in which files, stores and the API hand over an order.

A record has the shape of one line of the JSON Lines format. `saving.py` stores records.
"""

import re
from datetime import UTC, date, datetime, time
from decimal import Decimal
from operator import not_
from typing import Annotated, Any, ClassVar, Self

import pydantic
from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.utils import timezone
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    field_validator,
    model_validator,
)
from pydantic_core import PydanticCustomError, PydanticKnownError

from config.lib import card_numbers
from orders.models import Order
from orders.numbers import order_key, tracking_key
from orders.statuses import OrderStatus, ShipmentStatus

LONGEST_NOTE, LONGEST_PAYMENT_METHOD = 5000, 200
USUAL_EMAIL = re.compile(
    r"[\w+-]{1,40}(\.[\w+-]{1,20}){0,2}@([a-z\d]{1,40}\.){1,3}[a-z]{2,20}", re.ASCII
)


def _as_word(value: object) -> object:
    """Turns `In transit` into `in_transit`."""
    return (
        "_".join(value.lower().split()).replace("canceled", "cancelled")
        if isinstance(value, str)
        else value
    )


def _in_utc(moment: datetime) -> datetime:
    if not 1970 < moment.year < 3000:
        raise ValueError("the year must be between 1971 and 2999")
    return (moment if moment.tzinfo else timezone.make_aware(moment)).astimezone(UTC)


def is_email(value: str) -> bool:
    if USUAL_EMAIL.fullmatch(value):  # Django's check is ten times slower
        return True
    try:
        validate_email(value)
    except ValidationError:
        return False
    return len(value) <= 254 and value.isprintable()


def _as_email(value: str) -> str:
    if not is_email(value):
        raise ValueError("this is not an email address")
    return value.lower()


def _as_currency(value: str) -> str:
    if not (len(value) == 3 and value.isascii() and value.isalpha()):
        raise ValueError("this is not a currency's three-letter code, such as USD")
    return value.upper()


def _at_most_three_decimals(amount: Decimal) -> Decimal:
    if round(amount, 3) != amount:  # Pydantic's own `decimal_places` is several times slower
        raise PydanticKnownError("decimal_max_places", {"decimal_places": 3})
    return amount


def safe_note(text: str) -> str:
    """Masks a note's card numbers, and shortens it instead of refusing its order."""
    return _shortened(card_numbers.mask(text[: 2 * LONGEST_NOTE]), LONGEST_NOTE)


def safe_payment_method(text: str) -> str:
    masked = card_numbers.mask_any_length(text[: 2 * LONGEST_PAYMENT_METHOD])
    return _shortened(masked, LONGEST_PAYMENT_METHOD)


def _shortened(text: str, longest: int) -> str:
    return text if len(text) <= longest else f"{text[: longest - 1]}…"


Text = Annotated[str, Field(max_length=200)]
LongText = Annotated[str, Field(max_length=500)]
Money = Annotated[Decimal, Field(gt=-(10**12), lt=10**12), AfterValidator(_at_most_three_decimals)]
Currency = Annotated[str, AfterValidator(_as_currency)]
Moment = Annotated[datetime, AfterValidator(_in_utc)]
ParcelStatus = Annotated[ShipmentStatus, BeforeValidator(_as_word)]


def _is_none(value: object) -> bool:
    return value is None


class Record(BaseModel):
    # Unknown fields are kept so that the importer can say that it ignored them.
    model_config = ConfigDict(extra="allow", str_strip_whitespace=True, coerce_numbers_to_str=True)
    NULL_IS_UNKNOWN: ClassVar[tuple[str, ...]] = ()  # fields where null is not the default

    @model_validator(mode="before")
    @classmethod
    def _blank_is_absent(cls, fields: Any) -> Any:
        if not isinstance(fields, dict):
            return fields
        given = {}
        for name, value in fields.items():
            if isinstance(value, str):
                if "\0" in value:
                    raise _nul_error(name, value)
                if value:
                    given[name] = value
            elif value is not None or name in cls.NULL_IS_UNKNOWN:
                given[name] = value
        return given


def _nul_error(field: object, value: str) -> pydantic.ValidationError:
    fault = PydanticCustomError("nul", "text cannot hold a NUL character")
    return pydantic.ValidationError.from_exception_data(
        "Record", [{"type": fault, "loc": (str(field),), "input": value}]
    )


class CustomerRecord(Record):
    email: Annotated[Text, AfterValidator(_as_email)] = ""
    name: Text = ""
    phone: str = Field("", max_length=50)


class AddressRecord(Record):
    name: Text = ""
    line1: Text = ""
    line2: Text = ""
    city: Text = ""
    region: Text = ""
    postal_code: Text = ""
    country: Text = ""


class ItemRecord(Record):
    NULL_IS_UNKNOWN = ("quantity",)

    sku: Text = ""
    name: LongText = ""
    quantity: int | None = Field(1, ge=0, le=1_000_000)
    unit_price: Money | None = None
    paid: Money | None = Field(None, exclude_if=_is_none)  # for the line, after discounts

    @property
    def units(self) -> int:
        """The number of units that can be chosen. A line of unknown quantity counts as one."""
        return 1 if self.quantity is None else self.quantity


class EventRecord(Record):
    at: Moment
    status: ParcelStatus = ShipmentStatus.UNKNOWN
    location: Text = ""
    description: LongText = ""


class PackedRecord(Record):
    NULL_IS_UNKNOWN = ("quantity",)

    sku: Text = ""
    name: LongText = Field("", exclude_if=not_)  # for an item that has no SKU
    quantity: int | None = Field(1, ge=0, le=1_000_000)


class ShipmentRecord(Record):
    carrier: Text = ""
    tracking_number: str = Field("", max_length=100)
    status: ParcelStatus = ShipmentStatus.UNKNOWN
    estimated_delivery: date | None = None
    tracking_url: str = Field("", max_length=500, pattern=r"^https?://\S+$", exclude_if=not_)
    events: list[EventRecord] = Field(default_factory=list)
    items: list[PackedRecord] = Field(default_factory=list, exclude_if=not_)


class RefundRecord(Record):
    at: Moment | None = None  # a shop's export gives only the sum
    amount: Money


class OrderRecord(Record):
    number: str = Field(max_length=64)
    external_id: str = Field("", max_length=64, exclude_if=not_)
    placed_at: Moment | None = None
    updated_at: Moment | None = Field(None, exclude_if=not_)
    status: Annotated[OrderStatus, BeforeValidator(_as_word)] = OrderStatus.UNKNOWN
    currency: Currency = ""
    total: Money | None = None
    discount_code: Text = Field("", exclude_if=not_)
    discount_amount: Annotated[Money, AfterValidator(abs)] | None = Field(None, exclude_if=_is_none)
    shipping_cost: Money | None = Field(None, exclude_if=_is_none)
    tax: Money | None = Field(None, exclude_if=_is_none)
    payment_method: Annotated[str, AfterValidator(safe_payment_method)] = Field("", exclude_if=not_)
    note: Annotated[str, AfterValidator(safe_note)] = Field("", exclude_if=not_)
    customer: CustomerRecord = CustomerRecord()
    shipping_address: AddressRecord = AddressRecord()
    items: list[ItemRecord] = Field(default_factory=list)
    shipments: list[ShipmentRecord] = Field(default_factory=list)
    refunds: list[RefundRecord] = Field(default_factory=list, exclude_if=not_)

    @property
    def as_of(self) -> datetime | None:
        """The latest date in the record. The record cannot have been written before it."""
        return self.updated_at or max(filter(None, self._dates()), default=None)

    @property
    def lists_every_parcel(self) -> bool:
        """Whether this is a whole order. A record with only parcels may be adding one."""
        return not self.model_fields_set.isdisjoint(("placed_at", "total", "items"))

    def predates(self, moment: datetime | None) -> bool:
        return bool(moment and (as_of := self.as_of) and as_of < moment)

    def _dates(self) -> list[datetime | None]:
        scans = [event.at for shipment in self.shipments for event in shipment.events]
        return [self.placed_at, *scans, *(refund.at for refund in self.refunds)]

    @field_validator("number")
    @classmethod
    def _names_something(cls, number: str) -> str:
        if not order_key(number):
            raise ValueError("an order number needs more than spaces and #")
        return number

    @field_validator("shipments")
    @classmethod
    def _each_parcel_once(cls, shipments: list[ShipmentRecord]) -> list[ShipmentRecord]:
        keys = [key for each in shipments if (key := tracking_key(each.tracking_number))]
        if len(keys) != len(set(keys)):
            raise ValueError("two shipments have the same tracking number")
        return shipments

    @classmethod
    def of(cls, order: Order) -> Self:
        """Returns the record of a stored order."""

        def copy(row: object, kind: type[Record], **fields: object) -> dict[str, object]:
            """Adds the rest of the record's fields from the row, where they have the same names."""
            for name in kind.model_fields.keys() - fields.keys():
                value = getattr(row, name)
                fields[name] = order.money(value) if isinstance(value, Decimal) else value
            return fields

        contact = {"name": order.contact_name, "phone": order.contact_phone}
        fields = copy(
            order,
            OrderRecord,
            customer={"email": order.customer.email, **contact},
            shipping_address=order.address,
            items=[copy(item, ItemRecord) for item in order.items.all()],
            refunds=[copy(refund, RefundRecord) for refund in order.refunds.all()],
            shipments=[
                copy(
                    parcel,
                    ShipmentRecord,
                    events=[copy(e, EventRecord) for e in parcel.events.all()],
                )
                for parcel in order.shipments.all()
            ],
        )
        return cls.model_validate(fields)


class RowRecord(OrderRecord):
    """An order read from a table, with the extra dates that show how recent the row is."""

    milestones: list[Moment]  # when it was paid, shipped or cancelled

    def predates(self, moment: datetime | None) -> bool:
        """Compares only as exactly as the cell allows, since spreadsheets drop seconds or times."""
        if not (moment and (as_of := self.as_of) and as_of < moment):
            return False
        if timezone.localtime(as_of).time() == time.min:
            return timezone.localdate(as_of) < timezone.localdate(moment)
        return as_of < moment.replace(second=moment.second if as_of.second else 0, microsecond=0)

    def _dates(self) -> list[datetime | None]:
        return [*super()._dates(), *self.milestones]
