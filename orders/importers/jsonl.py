"""Reads Deskhand's own format, JSON Lines with one order or product on each line."""

import json
from collections.abc import Iterator
from decimal import Decimal
from functools import cache
from itertools import islice
from typing import Any, ClassVar, Generic, get_args

from pydantic import BaseModel, ValidationError

from config.lib import card_numbers
from config.lib.text_files import TextFile, Unreadable
from orders.importers.base import MAX_ROWS, BadLine, Entry, Kind, Pulse

DECODER = json.JSONDecoder(parse_float=Decimal)
TOO_LARGE = "its JSON is nested too deeply or holds too long a number"


class JsonLines(Generic[Kind]):
    NOUN: ClassVar[str]
    RECORD: type[Kind]

    def __init__(self, text: TextFile) -> None:
        self.kind = f"{self.NOUN}s in JSON Lines"
        self._text = text
        self._ignored: set[str] = set()

    def entries(self, limit: int | None, pulse: Pulse) -> Iterator[Entry[Kind]]:
        for number, line in enumerate(islice(self._text.lines(), limit), start=1):
            pulse()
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
            return validated(self.RECORD, fields, line)
        except (RecursionError, ValueError) as error:
            raise BadLine(line, TOO_LARGE) from error


def is_json(text: TextFile) -> bool:
    first = next((line.strip() for line in text.lines() if line.strip()), "")
    return first.startswith(("{", "[{")) or first == "[" or text.path.suffix.lower() == ".jsonl"


def _parse(line: str, number: int) -> Any:
    try:
        return DECODER.decode(line.rstrip())
    except json.JSONDecodeError as error:
        raise BadLine(number, f"not JSON ({error.msg}, column {error.colno})") from error
    except (RecursionError, ValueError) as error:
        raise BadLine(number, TOO_LARGE) from error


def validated(kind: type[Kind], fields: Any, line: int) -> Kind:
    """Returns the fields as a record, or raises a `BadLine` that names each fault."""
    try:
        return kind.model_validate(fields)
    except ValidationError as error:
        raise BadLine(line, "; ".join(explain(error))) from error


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
    for name in _part_names(type(record)):
        value = getattr(record, name)
        for part in value if isinstance(value, list) else [value]:
            yield from unknown_fields(part, f"{prefix}{name}.")


@cache
def _part_names(kind: type[BaseModel]) -> list[str]:
    """Returns the names of the fields that hold a record, or a list of records."""
    return [
        name
        for name, field in kind.model_fields.items()
        for held in get_args(field.annotation) or [field.annotation]
        if isinstance(held, type) and issubclass(held, BaseModel)
    ]
