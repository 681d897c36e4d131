"""Imports an order file: detects its format, checks all of it, and then saves it in batches."""

import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

from config.lib.tables import is_workbook, open_table
from config.lib.text_files import Unreadable, open_text
from orders.importers.base import MAX_BYTES, BadLine, Entry, Options, Pulse, Reader, Spool
from orders.importers.columns import KNOWN_TITLES, Columns, recognise
from orders.importers.jsonl import JsonLines, is_json
from orders.importers.notation import Unsettled
from orders.importers.order_tables import OrderTable
from orders.importers.status_words import UnknownStatus
from orders.models import Order
from orders.numbers import order_key
from orders.records import OrderRecord
from orders.records.saving import BATCH, Saved, save_orders

PROBLEMS_KEPT = 200
NOTES_KEPT = 20
ORDERS_SHOWN = 5
# SQLite keeps no queue for its write lock. A waiter looks again at least every 0.1 s, so it may
# get the lock while the next batch is being loaded, and cannot miss the pause.
PAUSE_SECONDS = (0.0,) * 14 + (0.11,)


@dataclass
class Check:
    """What checking a file found, for the command's output and the preview page."""

    kind: str = ""
    titles: list[str] = field(default_factory=list)
    examples: list[str] = field(default_factory=list)  # each column's first value
    columns: Columns | None = None
    orders: int = 0
    first_orders: list[OrderRecord] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    problem_count: int = 0
    unknown_statuses: dict[str, list[str]] = field(default_factory=dict)  # with what each may mean
    is_readable: bool = True  # if False, skipping bad rows cannot rescue the file
    notes: list[str] = field(default_factory=list)

    def sift(self, entries: Iterator[Entry], pulse: Pulse) -> Iterator[tuple[int, OrderRecord]]:
        """Yields the valid orders, and records the bad lines as problems."""
        for entry in entries:
            pulse()
            if not isinstance(entry, BadLine):
                self.orders += 1
                self.first_orders += [entry[1]] * (self.orders <= ORDERS_SHOWN)
                yield entry
                continue
            match entry.__cause__:
                case Unsettled():
                    raise Unreadable(str(entry))
                case UnknownStatus(word=word, choices=choices) if (
                    self.problem_count < PROBLEMS_KEPT
                ):
                    self.unknown_statuses[word] = choices
            self.add_problem(entry)

    def add_problem(self, problem: object) -> None:
        self.problem_count += 1
        if len(self.problems) < PROBLEMS_KEPT:
            self.problems.append(str(problem))

    @property
    def listed_problems(self) -> list[str]:
        more = self.problem_count - len(self.problems)
        return self.problems + [f"and {more:,} more"] * bool(more)


class OrderFile:
    def __init__(self, options: Options, scratch: IO[bytes]) -> None:
        self.options = options
        self.check = Check()
        self._spool = Spool[list[OrderRecord]](scratch)
        self._batches: dict[int, tuple[int, int]] = {}  # by the line of each one's last order

    @property
    def can_be_saved(self) -> bool:
        is_sound = self.options.skip_bad_rows or not self.check.problems
        return is_sound and self.check.is_readable and self.check.orders > 0

    def batches(self, after_line: int = 0) -> Iterator[tuple[int, list[OrderRecord]]]:
        for (last_line, span), pause in zip(self._batches.items(), cycle(PAUSE_SECONDS)):
            if last_line > after_line:
                yield last_line, self._spool.get(*span)
                time.sleep(pause)

    def save(self) -> Counter[Saved]:
        return sum((self.save_batch(records) for _, records in self.batches()), Counter[Saved]())

    def save_batch(self, records: list[OrderRecord]) -> Counter[Saved]:
        return save_orders(records, overwrite=self.options.overwrite)

    def read(self, path: Path, limit: int | None, pulse: Pulse) -> None:
        check = self.check
        unjoined: list[str] = []
        with TemporaryFile() as scratch:
            reader = self._reader(path, scratch, limit, pulse)
            entries = reader.entries()
            if reader.joins_only:
                entries = _of_stored_orders(entries, unjoined)
            orders = check.sift(entries, pulse)
            while batch := list(islice(orders, BATCH)):
                self._batches[batch[-1][0]] = self._spool.put([record for _, record in batch])
        check.kind, check.notes = reader.kind, reader.notes()
        if check.orders:  # a carrier's list also has other shops' parcels, and older ones
            check.notes += unjoined[:NOTES_KEPT]
            if (more := len(unjoined) - NOTES_KEPT) > 0:
                check.notes.append(f"and {more:,} more orders that are not here.")
        elif unjoined:
            raise Unreadable(*unjoined)
        elif not check.problems:
            raise Unreadable("the file holds no orders")

    def _reader(self, path: Path, scratch: IO[bytes], limit: int | None, pulse: Pulse) -> Reader:
        check, options = self.check, self.options
        if not is_workbook(path, MAX_BYTES):
            text = open_text(path, MAX_BYTES, options.encoding)
            if is_json(text):
                return JsonLines(text, limit)
        table = open_table(path, [*KNOWN_TITLES, *options.columns], MAX_BYTES, options.encoding)
        check.titles, check.examples = table.titles, table.examples()
        check.columns = recognise(table.titles, check.examples, options.columns)
        orders = OrderTable(table, check.columns, options, scratch)
        orders.load(limit, pulse)
        return orders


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
            file.check.is_readable = False
            for problem in error.args:
                file.check.add_problem(problem)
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
