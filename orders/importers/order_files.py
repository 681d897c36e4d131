"""Imports an order file: detects its format, checks all of it, and then saves it in batches."""

import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

from config.lib.tables import is_workbook, open_table
from config.lib.text_files import Unreadable, open_text
from orders.importers.base import MAX_BYTES, BadLine, Entry, Options, Pulse, Spool
from orders.importers.columns import KNOWN_TITLES, Columns, recognise
from orders.importers.jsonl import JsonLines, is_json
from orders.importers.notation import Unsettled
from orders.importers.order_tables import OrderTable
from orders.importers.status_words import UnknownStatus
from orders.models import Order
from orders.numbers import order_key
from orders.records import OrderRecord
from orders.records.saving import BATCH, Saved

PROBLEMS_KEPT = 200
NOTES_KEPT = 20
ORDERS_SHOWN = 5
# SQLite keeps no queue for its write lock. A waiter looks again at least every 0.1 s, so it may
# get the lock while the next batch is being loaded, and cannot miss the pause.
PAUSE_SECONDS = (0.0,) * 14 + (0.11,)


class OrderFile:
    """A file's valid orders, and what checking it found, for the command and the preview page."""

    def __init__(self, options: Options, scratch: IO[bytes]) -> None:
        self.options = options
        self.kind = ""
        self.titles: list[str] = []
        self.examples: list[str] = []  # each column's first value
        self.columns: Columns | None = None
        self.order_count = 0
        self.first_orders: list[OrderRecord] = []
        self.unknown_statuses: dict[str, list[str]] = {}  # with what each may mean
        self.is_readable = True  # if False, skipping bad rows cannot rescue the file
        self.notes: list[str] = []
        self._problems: list[str] = []
        self._problem_count = 0
        self._spool = Spool[list[OrderRecord]](scratch)
        self._batches: dict[int, tuple[int, int]] = {}  # by the line of each one's last order

    @property
    def problems(self) -> list[str]:
        more = self._problem_count - len(self._problems)
        return self._problems + [f"and {more:,} more"] * bool(more)

    @property
    def can_be_saved(self) -> bool:
        is_sound = self.options.skip_bad_rows or not self._problems
        return is_sound and self.is_readable and self.order_count > 0

    def batches(self, after_line: int = 0) -> Iterator[tuple[int, list[OrderRecord]]]:
        """Yields the valid orders in batches, each with the line of its last order."""
        for (last_line, span), pause in zip(self._batches.items(), cycle(PAUSE_SECONDS)):
            if last_line > after_line:
                yield last_line, self._spool.get(*span)
                time.sleep(pause)

    def add_problem(self, problem: object) -> None:
        self._problem_count += 1
        if len(self._problems) < PROBLEMS_KEPT:
            self._problems.append(str(problem))

    def read(self, path: Path, limit: int | None, pulse: Pulse) -> None:
        unjoined: list[str] = []
        with TemporaryFile() as scratch:
            reader = self._reader(path, scratch, limit, pulse)
            entries = reader.entries()
            if self.columns and self.columns.is_tracking_file:
                entries = _of_stored_orders(entries, unjoined)
            orders = self._valid_orders(entries, pulse)
            while batch := list(islice(orders, BATCH)):
                self._batches[batch[-1][0]] = self._spool.put([record for _, record in batch])
        self.kind, self.notes = reader.kind, reader.notes()
        if self.order_count:  # a carrier's list also has other shops' parcels, and older ones
            self.notes += unjoined[:NOTES_KEPT]
            if (more := len(unjoined) - NOTES_KEPT) > 0:
                self.notes.append(f"and {more:,} more orders that are not here.")
        elif unjoined:
            raise Unreadable(*unjoined)
        elif not self._problems:
            raise Unreadable("the file holds no orders")

    def _reader(
        self, path: Path, scratch: IO[bytes], limit: int | None, pulse: Pulse
    ) -> JsonLines | OrderTable:
        options = self.options
        if not is_workbook(path, MAX_BYTES):
            text = open_text(path, MAX_BYTES, options.encoding)
            if is_json(text):
                return JsonLines(text, limit)
        table = open_table(path, [*KNOWN_TITLES, *options.columns], MAX_BYTES, options.encoding)
        self.titles, self.examples = table.titles, table.examples()
        self.columns = recognise(table.titles, self.examples, options.columns)
        orders = OrderTable(table, self.columns, options, scratch)
        orders.load(limit, pulse)
        return orders

    def _valid_orders(
        self, entries: Iterator[Entry], pulse: Pulse
    ) -> Iterator[tuple[int, OrderRecord]]:
        """Yields the valid orders, and records the bad lines as problems."""
        for entry in entries:
            pulse()
            if not isinstance(entry, BadLine):
                self.order_count += 1
                self.first_orders += [entry[1]] * (self.order_count <= ORDERS_SHOWN)
                yield entry
                continue
            cause = entry.__cause__
            if isinstance(cause, Unsettled):
                raise Unreadable(str(entry))
            if isinstance(cause, UnknownStatus) and self._problem_count < PROBLEMS_KEPT:
                self.unknown_statuses[cause.word] = cause.choices
            self.add_problem(entry)


@contextmanager
def checked(
    path: Path, options: Options, limit: int | None = None, pulse: Pulse = lambda: None
) -> Iterator[OrderFile]:
    """Reads and checks a file, and yields it ready to save. `limit` caps a preview's rows."""
    with TemporaryFile() as scratch:
        file = OrderFile(options, scratch)
        try:
            file.read(path, limit, pulse)
        except Unreadable as error:
            file.is_readable = False
            for problem in error.args:
                file.add_problem(problem)
        yield file


def summary(counts: Counter[Saved]) -> str:
    older = f", {counts[Saved.OLDER]} older than what is stored" * bool(counts[Saved.OLDER])
    return f"{counts[Saved.CREATED]} new, {counts[Saved.UPDATED]} updated{older}"


def _of_stored_orders(entries: Iterator[Entry], unjoined: list[str]) -> Iterator[Entry]:
    """Leaves out a tracking file's rows for unknown orders, and lists them in `unjoined`."""
    while batch := list(islice(entries, BATCH)):
        keys = [order_key(entry[1].number) for entry in batch if not isinstance(entry, BadLine)]
        stored = set(Order.objects.filter(key__in=keys).values_list("key", flat=True))
        for entry in batch:
            if isinstance(entry, BadLine) or order_key(entry[1].number) in stored:
                yield entry
            else:
                unjoined.append(
                    f"line {entry[0]}: there is no order {entry[1].number}, so its tracking number "
                    "was left out; import the order first."
                )
