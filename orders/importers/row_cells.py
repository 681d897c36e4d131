"""Reads single cells of a table's rows, and remembers which ones had to be left out."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any, NamedTuple, TypeVar

from orders.importers.columns import Columns
from orders.importers.notation import BadCell, Notation
from orders.importers.reading import BadLine

Value = TypeVar("Value")
Fields = dict[str, Any]


class Row(NamedTuple):
    line: int
    cells: dict[str, str]  # those that are not empty, by field

    @property
    def item(self) -> tuple[str, str] | None:
        name, sku = self.cells.get("item_name", ""), self.cells.get("item_sku", "")
        return (name, sku) if name or sku else None


@dataclass
class CellReader:
    columns: Columns
    notation: Notation
    notes: dict[str, set[int]] = field(default_factory=lambda: defaultdict(set))  # with their lines

    def read(self, row: Row, name: str, reader: Callable[[str], Value]) -> Value | None:
        try:
            return reader(row.cells[name]) if name in row.cells else None
        except BadCell as error:
            raise BadLine(row.line, f"{self.columns.title(name)}: {error}") from error

    def amount(self, row: Row, name: str) -> Decimal | None:
        return self.read(row, name, self.notation.amount)

    def optional(self, row: Row, name: str, reader: Callable[[str], Value]) -> Value | None:
        """For a detail that is not worth refusing the order over."""
        try:
            return self.read(row, name, reader)
        except BadLine:
            self.note(row.line, name, "could not be read, so it is unknown")
            return None

    def note(self, line: int, name: str, what: str) -> None:
        self.notes[f"{self.columns.title(name)} {what}"].add(line)
