"""Deskhand's own format: one order per line, as JSON."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import islice
from pathlib import Path

from django.db import transaction
from pydantic import BaseModel, ValidationError

from orders.importers.text_files import NOT_TEXT, UNDECODABLE, open_text
from orders.models import Order
from orders.numbers import order_key
from orders.records import OrderRecord
from orders.services import save_order

MAX_LINE_CHARACTERS = 1_000_000
BATCH = 100  # SQLite has one write lock, and chat needs it between batches


class BadLine(Exception):
    pass


@dataclass
class Report:
    created: int = 0
    updated: int = 0
    problems: list[str] = field(default_factory=list)
    ignored_fields: set[str] = field(default_factory=set)


def import_file(path: Path) -> Report:
    """Check the whole file, and save its orders only if every line is good."""
    report = _check(path)
    if report.problems:
        return report
    lines = _lines(path)
    while batch := [_parse(line) for _, line in islice(lines, BATCH)]:
        with transaction.atomic():
            created = sum(save_order(record) for record in batch)
        report.created += created
        report.updated += len(batch) - created
    return report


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


def _check(path: Path) -> Report:
    report = Report()
    first_seen: dict[str, int] = {}
    for number, line in _lines(path):
        try:
            record = _parse(line)
            if (first := first_seen.setdefault(order_key(record.number), number)) != number:
                raise BadLine(f"order {record.number} is already on line {first}")
        except BadLine as problem:
            report.problems.append(f"line {number}: {problem}")
        else:
            report.ignored_fields.update(unknown_fields(record))
    if not first_seen and not report.problems:
        report.problems.append("the file holds no orders")
    return report


def _lines(path: Path) -> Iterator[tuple[int, str]]:
    with open_text(path) as file:
        lines = iter(lambda: file.readline(MAX_LINE_CHARACTERS + 1), "")
        for number, line in enumerate(lines, start=1):
            if line.strip():
                yield number, line
            if len(line) > MAX_LINE_CHARACTERS:
                return  # the rest of this line would be numbered as new lines


def _parse(line: str) -> OrderRecord:
    if len(line) > MAX_LINE_CHARACTERS:
        raise BadLine(f"longer than {MAX_LINE_CHARACTERS:,} characters")
    if UNDECODABLE in line:
        raise BadLine(NOT_TEXT)
    try:
        return OrderRecord.model_validate(json.loads(line.rstrip(), parse_float=Decimal))
    except json.JSONDecodeError as error:
        raise BadLine(f"not JSON ({error.msg}, column {error.colno})") from error
    except ValidationError as error:
        raise BadLine("; ".join(explain(error))) from error
    except (RecursionError, ValueError) as error:
        raise BadLine("its JSON is nested too deeply or holds too long a number") from error


def explain(error: ValidationError) -> Iterator[str]:
    for fault in error.errors():
        place = ".".join(map(str, fault["loc"]))
        cause = fault["msg"].removeprefix("Value error, ")
        if fault["type"] == "model_type":
            cause = "expected a JSON object"
        if fault["type"] != "missing":
            cause += f" (got {fault['input']!r:.60})"
        yield f"{place}: {cause}" if place else cause


def unknown_fields(record: BaseModel, prefix: str = "") -> Iterator[str]:
    yield from (prefix + name for name in record.model_extra or ())
    for name, value in record:
        for child in value if isinstance(value, list) else [value]:
            if isinstance(child, BaseModel):
                yield from unknown_fields(child, f"{prefix}{name}.")
