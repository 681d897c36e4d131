"""Turns stored JSON of any shape into labelled fields and tables for the trace page."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any

from agent.core.formats import day, words

MOST_ROWS = 50
LABELS = {"on": "Date", "sku": "SKU", "url": "Link", "sql": "SQL", "order_id": "Order"}
VOCABULARIES = {"status", "trouble", "kind", "rule", "category"}


@dataclass(frozen=True)
class Field:
    label: str
    text: str = ""
    columns: Sequence[str] = ()
    rows: Sequence[Sequence[str]] = ()
    rows_left_out: int = 0


def fields(data: Mapping[str, Any]) -> list[Field]:
    """Returns a `Field` for each value that is not empty."""
    found = []
    for name, value in _with_named_cells(data).items():
        if isinstance(value, dict):
            found += fields(value)
        elif _is_table(value):
            found.append(_table(name, value))
        elif name != "type" and (text := _text(name, value)):
            found.append(Field(label(name), text))
    return found


def label(name: str) -> str:
    return LABELS.get(name) or words(name).capitalize()


def _with_named_cells(data: Mapping[str, Any]) -> Mapping[str, Any]:
    """Turns a query result's separate `columns` and `rows` into one dictionary for each row."""
    match data:
        case {"columns": [*names], "rows": [*rows], **rest} if rows:
            are_distinct = len({*map(str, names)}) == len(names)
            if are_distinct and all(isinstance(r, list) and len(r) == len(names) for r in rows):
                return rest | {"rows": [dict(zip(map(str, names), r, strict=True)) for r in rows]}
    return data


def _is_table(value: Any) -> bool:
    kinds = {type(row) for row in value} if isinstance(value, list) else set()
    return kinds in ({dict}, {list})


def _table(name: str, every_row: list[Any]) -> Field:
    shown, columns = every_row[:MOST_ROWS], []
    if isinstance(shown[0], dict):
        names = dict.fromkeys(key for row in shown for key in row if key != "type")
        columns = [key for key in names if any(_text(key, row.get(key)) for row in shown)]
        rows = [[_text(key, row.get(key)) for key in columns] for row in shown]
    else:
        rows = [[_text("", cell) for cell in row] for row in shown]
    return Field(label(name), "", list(map(label, columns)), rows, len(every_row) - len(shown))


def _text(name: str, value: Any) -> str:
    match value:
        case None:
            return ""
        case bool():
            return "Yes" if value else "No"
        case list():
            return ("; " if _is_table(value) else ", ").join(_text(name, each) for each in value)
        case dict():
            texts = ((key, _text(key, each)) for key, each in value.items() if key != "type")
            return ", ".join(f"{label(key)}: {text}" for key, text in texts if text)
        case str() if name in VOCABULARIES:
            return words(value)
    return _as_a_date(str(value))


def _as_a_date(text: str) -> str:
    with suppress(ValueError):
        if re.fullmatch(r"\d{4}-\d\d-\d\d", text):
            return day(date.fromisoformat(text))
        if re.match(r"\d{4}-\d\d-\d\dT", text):
            moment = datetime.fromisoformat(text)
            return f"{day(moment)}, {moment:%H:%M %Z}".strip()
    return text
