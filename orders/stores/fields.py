"""Reads a store's values. One odd field, such as a mistyped email, must not cost a whole order."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from decimal import Decimal

from pydantic import TypeAdapter, ValidationError

from orders.numbers import tracking_key
from orders.records import Moment, ShipmentRecord, is_email
from orders.stores.platform import NotTaken

_MOMENT: TypeAdapter[datetime] = TypeAdapter(Moment)


@contextmanager
def readable() -> Iterator[None]:
    """Turn an error in a store's data into `NotTaken`, with no value, as that may be personal."""
    try:
        yield
    except ValidationError as error:
        first = error.errors()[0]
        field = ".".join(map(str, first["loc"])) or "A date"
        raise NotTaken(f"{field}: {first['msg']}.") from None
    except KeyError as error:
        raise NotTaken(f"The store's data has no {error} field.") from None
    except (TypeError, ValueError, AttributeError, ArithmeticError, RecursionError):
        raise NotTaken("The store's data is not in the shape that its API documents.") from None


def text(value: object, longest: int = 200) -> str:
    storable = re.sub("[\0\ud800-\udfff]", "", "" if value is None else str(value))
    return " ".join(storable.split())[:longest]


def identifier(value: object) -> str:
    if not re.fullmatch("[0-9]{1,64}", str(value)):
        raise NotTaken("An id in the store's data is not a number.")
    return str(value)


def email(value: object) -> str:
    return address.lower() if is_email(address := text(value)) else ""


def money(value: object) -> Decimal | None:
    return None if value in (None, "") else round(Decimal(str(value)), 3)


def moment(value: object) -> datetime:
    return _MOMENT.validate_python(value)


def link(value: object) -> str:
    return str(value) if re.fullmatch(r"https?://[!-~]{1,490}", str(value)) else ""


def tracked(parcels: list[dict[str, object]]) -> list[ShipmentRecord]:
    """Return the parcels that have a tracking number, each once."""
    records = map(ShipmentRecord.model_validate, parcels)
    by_key = {tracking_key(record.tracking_number): record for record in records}
    return [record for key, record in by_key.items() if key]
