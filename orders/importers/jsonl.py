"""Reads and writes Deskhand's own format, JSON Lines with one order on each line."""

import json
from collections.abc import Iterator
from decimal import Decimal
from itertools import islice

from pydantic import BaseModel, ValidationError

from config.lib import card_numbers
from config.lib.text_files import TextFile, Unreadable
from orders.importers.base import MAX_ROWS, BadLine, Entry
from orders.importers.cells import is_rounded
from orders.models import Order
from orders.numbers import order_key
from orders.records import OrderRecord
from orders.records.saving import BATCH


class JsonLines:
    kind = "orders as JSON Lines"

    def __init__(self, text: TextFile, limit: int | None) -> None:
        self._text, self._limit = text, limit
        self._ignored: set[str] = set()

    def entries(self) -> Iterator[Entry]:
        first_seen: dict[str, int] = {}
        for number, line in enumerate(islice(self._text.lines(), self._limit), start=1):
            if number > MAX_ROWS:
                raise Unreadable(f"more than {MAX_ROWS:,} lines; split the file")
            if not line.strip():
                continue
            if number == 1 and line.startswith(("[\n", "[{")):
                raise Unreadable("line 1: a JSON array; write each order on a line of its own")
            try:
                record = _parse(line, number)
                if (first := first_seen.setdefault(order_key(record.number), number)) != number:
                    raise BadLine(number, f"order {record.number} is already on line {first}")
            except BadLine as problem:
                yield problem
            else:
                self._ignored.update(unknown_fields(record))
                yield number, record

    def notes(self) -> list[str]:
        ignored = f"unknown fields ignored: {', '.join(sorted(self._ignored)):.1000}"
        return self._text.notes + [ignored] * bool(self._ignored)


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


def _parse(line: str, number: int) -> OrderRecord:
    try:
        record = OrderRecord.model_validate(json.loads(line.rstrip(), parse_float=Decimal))
    except json.JSONDecodeError as error:
        raise BadLine(number, f"not JSON ({error.msg}, column {error.colno})") from error
    except ValidationError as error:
        raise BadLine(number, "; ".join(explain(error))) from error
    except (RecursionError, ValueError) as error:
        raise BadLine(number, "its JSON is nested too deeply or holds too long a number") from error
    for parcel in record.shipments:
        if is_rounded(parcel.tracking_number):
            raise BadLine(number, f"tracking number {parcel.tracking_number} has lost its digits")
    return record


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
                yield from unknown_fields(part, f"{prefix}{name}.")
        elif hasattr(value, "model_extra"):
            yield from unknown_fields(value, f"{prefix}{name}.")
