"""What every format's reader is given, and what it gives back.

A scratch file for what a large import cannot keep in memory.
"""

import pickle
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import IO, Generic, Protocol, TypeVar

from config.lib.text_files import MEGABYTE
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


Thing = TypeVar("Thing")


class Spool(Generic[Thing]):
    """Everything is put in before anything is got out."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._end = 0

    def put(self, thing: Thing) -> tuple[int, int]:
        """Returns where it is."""
        start, size = self._end, self._file.write(pickle.dumps(thing, pickle.HIGHEST_PROTOCOL))
        self._end += size
        return start, size

    def get(self, start: int, size: int) -> Thing:
        self._file.seek(start)
        thing: Thing = pickle.loads(self._file.read(size))
        return thing
