"""Reads and writes Deskhand's own format, JSON Lines with one order or product on each line."""

import json
from collections.abc import Iterator
from decimal import Decimal
from itertools import islice
from typing import Any, ClassVar, Generic

from pydantic import BaseModel, ValidationError

from config.lib import card_numbers
from config.lib.text_files import TextFile, Unreadable
from orders.importers.base import MAX_ROWS, BadLine, Kind
from orders.importers.cells import is_rounded
from orders.models import Order
from orders.numbers import order_key
from orders.records import OrderRecord
from orders.records.saving import BATCH

TOO_LARGE = "its JSON is nested too deeply or holds too long a number"


class JsonLines(Generic[Kind]):
    NOUN: ClassVar[str]
    RECORD: type[Kind]

    def __init__(self, text: TextFile, limit: int | None) -> None:
        self.kind = f"{self.NOUN}s in JSON Lines"
        self._text, self._limit = text, limit
        self._ignored: set[str] = set()

    def entries(self) -> Iterator[tuple[int, Kind] | BadLine]:
        for number, line in enumerate(islice(self._text.lines(), self._limit), start=1):
            if number > MAX_ROWS:
                raise Unreadable(f"more than {MAX_ROWS:,} lines; split the file")
            if not line.strip():
                continue
            if number == 1 and line.startswith(("[\n", "[{")):
                advice = f"write each {self.NOUN} on a line of its own"
                raise Unreadable(f"line 1: a JSON array; {advice}")
            try:
                record = self._record(_parse(line, number), number)
            except BadLine as problem:
                yield problem
            else:
                self._ignored.update(unknown_fields(record))
                yield number, record

    def notes(self) -> list[str]:
        ignored = f"unknown fields ignored: {', '.join(sorted(self._ignored)):.1000}"
        return self._text.notes + [ignored] * bool(self._ignored)

    def _record(self, fields: Any, line: int) -> Kind:
        try:
            return self.RECORD.model_validate(fields)
        except ValidationError as error:
            raise BadLine(line, "; ".join(explain(error))) from error
        except (RecursionError, ValueError) as error:
            raise BadLine(line, TOO_LARGE) from error


class OrderLines(JsonLines[OrderRecord]):
    NOUN, RECORD = "order", OrderRecord

    def __init__(self, text: TextFile, limit: int | None) -> None:
        super().__init__(text, limit)
        self._first_seen: dict[str, int] = {}

    def _record(self, fields: Any, line: int) -> OrderRecord:
        if isinstance(fields, dict) and "variants" in fields and "number" not in fields:
            raise Unreadable(f"line {line}: this is a product, not an order; use import_products")
        record = super()._record(fields, line)
        for number in (parcel.tracking_number for parcel in record.shipments):
            if is_rounded(number):
                raise BadLine(line, f"tracking number {number} has lost its digits")
        if (first := self._first_seen.setdefault(order_key(record.number), line)) != line:
            raise BadLine(line, f"order {record.number} is already on line {first}")
        return record


def is_json(text: TextFile) -> bool:
    first = next((line.strip() for line in text.lines() if line.strip()), "")
    return first.startswith(("{", "[{")) or first == "[" or text.path.suffix.lower() == ".jsonl"


def export_lines() -> Iterator[str]:
    orders = Order.objects.select_related("customer").prefetch_related(
        "items", "refunds", "shipments__events"
    )
    # Sorted here, because each database collates text in its own way.
    numbered = sorted(Order.objects.values_list("number", "pk"))
    for start in range(0, len(numbered), BATCH):
        batch = orders.filter(pk__in=[pk for _, pk in numbered[start : start + BATCH]])
        for order in sorted(batch, key=lambda order: order.number):
            yield OrderRecord.of(order).model_dump_json()


def _parse(line: str, number: int) -> Any:
    try:
        return json.loads(line.rstrip(), parse_float=Decimal)
    except json.JSONDecodeError as error:
        raise BadLine(number, f"not JSON ({error.msg}, column {error.colno})") from error
    except (RecursionError, ValueError) as error:
        raise BadLine(number, TOO_LARGE) from error


def explain(error: ValidationError) -> Iterator[str]:
    """Yields each of Pydantic's errors as a short message that names the field."""
    for fault in error.errors():
        place = ".".join(map(str, fault["loc"]))
        cause = fault["msg"].removeprefix("Value error, ")
        if fault["type"] == "model_type":
            cause = "expected a JSON object"
        if fault["type"] != "missing":
            cause += f" (got {card_numbers.mask(repr(fault['input'])[:200]):.60})"
        yield f"{place}: {cause}" if place else cause


def unknown_fields(record: BaseModel, prefix: str = "") -> Iterator[str]:
    """Yields the names of the fields that a record and its parts ignored, such as `items.size`."""
    for name in record.model_extra or ():
        yield prefix + name
    for name, value in vars(record).items():
        if isinstance(value, list):
            for part in value:
                if isinstance(part, BaseModel):
                    yield from unknown_fields(part, f"{prefix}{name}.")
        elif hasattr(value, "model_extra"):
            yield from unknown_fields(value, f"{prefix}{name}.")
