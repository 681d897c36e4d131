"""What every format's reader is given, and what it gives back."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Protocol

from orders.importers.texts import MEGABYTE
from orders.records import OrderRecord

MAX_BYTES = 200 * MEGABYTE
MAX_ROWS = 1_000_000


@dataclass(frozen=True)
class Options:
    """What the person who imports a file says about it."""

    encoding: str = ""
    date_order: str = ""
    decimal_mark: str = ""
    columns: dict[str, str] = field(default_factory=dict)  # a field for a title
    statuses: dict[str, str] = field(default_factory=dict)  # a status for a word
    skip_bad_rows: bool = False
    overwrite: bool = False


class BadLine(Exception):
    """It spoils one order, and leaves the others sound."""

    def __init__(self, line: int, cause: str) -> None:
        super().__init__(f"line {line}: {cause}")
        self.line = line


Entry = tuple[int, OrderRecord] | BadLine  # an order, with the line on which it starts
Pulse = Callable[[], None]  # called now and then, to show that a long read is alive


class Reader(Protocol):
    kind: str
    joins_only: bool  # its orders must exist already

    def entries(self) -> Iterator[Entry]:
        """Orders come in the order of their lines."""

    def notes(self) -> list[str]:
        """Once the entries have been read."""
