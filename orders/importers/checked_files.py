"""Checks the whole of a file before any of it is saved, and runs the commands that import one."""

import time
from argparse import ArgumentTypeError
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import fields
from itertools import cycle
from pathlib import Path
from typing import Any, ClassVar, Generic, Self, TypeVar

from django.core.management import CommandError, CommandParser

from config.lib.shop_time import ShopCommand
from config.lib.tables import Table, is_workbook, open_table
from config.lib.text_files import Unreadable, open_text
from orders.importers.base import MAX_BYTES, BadLine, Entry, Kind, Options, Pulse, Span, Spool
from orders.importers.columns import Columns
from orders.importers.jsonl import JsonLines, is_json
from orders.importers.notation import DATE_ORDERS, DECIMAL_MARKS, Unsettled
from orders.importers.shop_currency import ShopCurrency
from orders.importers.status_words import UnknownStatus
from orders.importers.table_reader import TableReader
from orders.records.saving import Saved

PROBLEMS_KEPT = 200
RECORDS_SHOWN = 5  # in a preview
# SQLite keeps no queue for its write lock. A waiter looks again at least every 0.1 s, so it may
# get the lock while the next batch is being loaded, and cannot miss the pause.
PAUSE_SECONDS = 0.11


class CheckedFile(Generic[Kind]):
    """A file's valid records, which wait in a scratch file, and what checking it found."""

    HOLDS: ClassVar[str]  # such as "orders"
    LINES: type[JsonLines[Kind]]
    TITLES: ClassVar[Collection[str]]  # by which a table's header is found
    BATCHES_BETWEEN_PAUSES = 15

    def __init__(self, options: Options) -> None:
        self.options = options
        self.count = 0
        self.first_records: list[Kind] = []
        self.is_readable = True  # if False, skipping bad rows cannot rescue the file
        self.notes: list[str] = []
        self.kind = ""
        self.titles: list[str] = []
        self.examples: list[str] = []  # each column's first value
        self.columns: Columns | None = None
        self.unknown_statuses: dict[str, list[str]] = {}  # with what each may mean
        self.usual_currency = ""  # for records that have none, in the file or stored
        self._shop_currency = ShopCurrency()
        self._problems: list[str] = []
        self._problem_count = 0
        self._spool = Spool[list[Kind]]()
        self._batches: dict[int, Span] = {}  # by a rising number, to resume from

    @classmethod
    @contextmanager
    def checked(
        cls, path: Path, options: Options, limit: int | None = None, pulse: Pulse = lambda: None
    ) -> Iterator[Self]:
        """Reads and checks a file, and yields it ready to save. `limit` caps a preview's rows."""
        file = cls(options)
        with closing(file._spool):
            try:
                file._check(path, limit, pulse)
            except Unreadable as error:
                file.is_readable = False
                for problem in error.args:
                    file._add_problem(problem)
            yield file

    @property
    def problems(self) -> list[str]:
        more = self._problem_count - len(self._problems)
        return self._problems + [f"and {more:,} more"] * bool(more)

    @property
    def can_be_saved(self) -> bool:
        is_sound = self.options.skip_bad_rows or not self._problems
        return is_sound and self.is_readable and self.count > 0

    def batches(self, after_line: int = 0) -> Iterator[tuple[int, list[Kind]]]:
        """Yields the valid records in batches, each with its number: for orders, its last line."""
        pauses = cycle([0.0] * (self.BATCHES_BETWEEN_PAUSES - 1) + [PAUSE_SECONDS])
        for (last_line, span), pause in zip(self._batches.items(), pauses, strict=False):
            if last_line > after_line:
                yield last_line, self._spool.get(*span)
                time.sleep(pause)

    def _table_reader(self, table: Table) -> TableReader[Kind]:
        """Sets `columns`, and returns the reader for this kind of table."""
        raise NotImplementedError

    def _in_batches(self, entries: Iterator[Entry[Kind]]) -> Iterable[tuple[int, list[Kind]]]:
        """Passes the entries through `_valid`, and returns the records in numbered batches."""
        raise NotImplementedError

    def _add_notes(self) -> None:
        """Chooses the usual currency, and adds the notes that are about the whole file."""
        raise NotImplementedError

    def _check(self, path: Path, limit: int | None, pulse: Pulse) -> None:
        reader = self._reader(path)
        self.kind = reader.kind
        for number, batch in self._in_batches(reader.entries(limit, pulse)):
            self._batches[number] = self._spool.put(batch)
        self.notes = reader.notes()
        self._add_notes()
        if not (self.count or self._problems):
            raise Unreadable(f"the file holds no {self.HOLDS}")

    def _reader(self, path: Path) -> JsonLines[Kind] | TableReader[Kind]:
        encoding = self.options.encoding
        if not is_workbook(path, MAX_BYTES):
            text = open_text(path, MAX_BYTES, encoding)
            if is_json(text):
                return self.LINES(text)
        table = open_table(path, [*self.TITLES, *self.options.columns], MAX_BYTES, encoding)
        self.titles, self.examples = table.titles, table.examples()
        return self._table_reader(table)

    def _valid(self, entries: Iterator[Entry[Kind]]) -> Iterator[tuple[int, Kind]]:
        """Yields the valid records, and keeps the bad lines as problems."""
        for entry in entries:
            if isinstance(entry, BadLine):
                self._add_bad_line(entry)
                continue
            self.count += 1
            if self.count <= RECORDS_SHOWN:
                self.first_records.append(entry[1])
            yield entry

    def _add_bad_line(self, problem: BadLine) -> None:
        cause = problem.__cause__
        if isinstance(cause, Unsettled):
            raise Unreadable(str(problem))
        if isinstance(cause, UnknownStatus) and self._problem_count < PROBLEMS_KEPT:
            self.unknown_statuses[cause.word] = cause.choices
        self._add_problem(problem)

    def _add_problem(self, problem: object) -> None:
        self._problem_count += 1
        if len(self._problems) < PROBLEMS_KEPT:
            self._problems.append(str(problem))


def summary(counts: Counter[Saved]) -> str:
    older = f", {counts[Saved.OLDER]} older than what is stored" * bool(counts[Saved.OLDER])
    return f"{counts[Saved.CREATED]} new, {counts[Saved.UPDATED]} updated{older}"


def pair(text: str) -> tuple[str, str]:
    name, sign, meaning = text.rpartition("=")
    if not sign:
        raise ArgumentTypeError(f"{text!r} has no = in it")
    return name.strip(), meaning.strip().lower()


PAIRS: dict[str, Any] = {"action": "append", "type": pair, "default": []}
File = TypeVar("File", bound=CheckedFile[Any])


class ImportCommand(ShopCommand):
    """The options and the report that `import_orders` and `import_products` share."""

    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add("file", type=Path)
        add("--encoding", default="", help="such as cp1258; detected if not given")
        add("--date-order", choices=DATE_ORDERS, help="whether 03/04/2027 starts with the day")
        add("--decimal-mark", choices=DECIMAL_MARKS, help="which mark comes before the cents")
        add("--column", metavar="TITLE=FIELD", help="what a column holds; repeatable", **PAIRS)
        add("--skip-bad-rows", action="store_true", help="save those that have no bad row")

    @contextmanager
    def checked(self, kind: type[File], path: Path, given: dict[str, Any]) -> Iterator[File]:
        """Checks the file and prints what was found. It raises if nothing may be saved."""
        if not path.is_file():
            raise CommandError(f"{path} is not a file.")
        chosen = {each.name: given[each.name] for each in fields(Options) if given.get(each.name)}
        chosen |= {"columns": dict(given["column"]), "statuses": dict(given.get("status", []))}
        with kind.checked(path, Options(**chosen)) as file:
            for note in file.notes:
                self.stderr.write(f"{path}: {note}")
            problems = "".join(f"\n  {problem}" for problem in file.problems)
            if not file.can_be_saved:
                if file.is_readable and file.count:
                    problems += f"\nTo import the other {file.HOLDS}, use --skip-bad-rows."
                raise CommandError(f"Nothing was imported from {path}:{problems}")
            if problems:
                self.stderr.write(f"Skipped, with the other rows of their {file.HOLDS}:{problems}")
            yield file
