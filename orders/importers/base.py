"""What the readers of all formats share: options, limits, bad lines and a scratch file."""

import pickle
from collections.abc import Callable
from dataclasses import dataclass, field
from tempfile import TemporaryFile
from typing import Generic, TypeVar

from config.lib.text_files import MEGABYTE
from orders.records import Record

MAX_BYTES = 200 * MEGABYTE
MAX_ROWS = 1_000_000


@dataclass(frozen=True)
class Options:
    """The choices of the person who imports a file."""

    encoding: str = ""
    date_order: str = ""
    decimal_mark: str = ""
    columns: dict[str, str] = field(default_factory=dict)  # maps a column's title to a field
    statuses: dict[str, str] = field(default_factory=dict)  # maps a word to a status
    skip_bad_rows: bool = False
    overwrite: bool = False
    currency: str = ""  # of products
    shop_url: str = ""  # from which the products' links are made


class BadLine(Exception):
    """A problem that stops one order or product from being imported, but not the others."""

    def __init__(self, line: int, cause: str) -> None:
        super().__init__(f"line {line}: {cause}")
        self.line = line


Thing = TypeVar("Thing")
Kind = TypeVar("Kind", bound=Record)
Entry = tuple[int, Kind] | BadLine  # an order or a product, with the line on which it starts
Pulse = Callable[[], None]  # called now and then, to show that a long read is alive
Span = tuple[int, int]  # an offset and a size


class Spool(Generic[Thing]):
    """Keeps objects in a scratch file instead of memory. Put them all in before getting any."""

    def __init__(self) -> None:
        self._file = TemporaryFile()  # noqa: SIM115 (see `close`)
        self._end = 0

    def put(self, thing: Thing) -> Span:
        start, size = self._end, self._file.write(pickle.dumps(thing, pickle.HIGHEST_PROTOCOL))
        self._end += size
        return start, size

    def get(self, start: int, size: int) -> Thing:
        self._file.seek(start)
        thing: Thing = pickle.loads(self._file.read(size))
        return thing

    def close(self) -> None:
        self._file.close()
