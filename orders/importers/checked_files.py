"""Checks the whole of a file before any of it is saved, and runs the commands that import one."""

import time
from argparse import ArgumentTypeError
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any, ClassVar, Generic, Self

from django.core.management import CommandError, CommandParser

from config.lib.shop_time import ShopCommand
from config.lib.text_files import Unreadable
from orders.importers.base import BadLine, Kind, Options, Pulse, Spool
from orders.importers.columns import Columns
from orders.importers.notation import DATE_ORDERS, DECIMAL_MARKS, Unsettled
from orders.importers.shop_currency import ShopCurrency

PROBLEMS_KEPT = 200
RECORDS_SHOWN = 5  # in a preview
# SQLite keeps no queue for its write lock. A waiter looks again at least every 0.1 s, so it may
# get the lock while the next batch is being loaded, and cannot miss the pause.
PAUSE_SECONDS = 0.11


class CheckedFile(Generic[Kind]):
    """A file's valid records, which wait in a scratch file, and what checking it found."""

    HOLDS: ClassVar[str]  # such as "orders"
    BATCHES_BETWEEN_PAUSES = 15

    def __init__(self, options: Options, scratch: IO[bytes]) -> None:
        self.options = options
        self.count = 0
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
        self._spool = Spool[list[Kind]](scratch)
        self._batches: dict[int, tuple[int, int]] = {}  # by a rising number, to resume from

    @classmethod
    @contextmanager
    def checked(
        cls, path: Path, options: Options, limit: int | None = None, pulse: Pulse = lambda: None
    ) -> Iterator[Self]:
        """Reads and checks a file, and yields it ready to save."""
        with TemporaryFile() as scratch:
            file = cls(options, scratch)
            file.check(path, limit, pulse)
            yield file

    @property
    def problems(self) -> list[str]:
        more = self._problem_count - len(self._problems)
        return self._problems + [f"and {more:,} more"] * bool(more)

    @property
    def can_be_saved(self) -> bool:
        is_sound = self.options.skip_bad_rows or not self._problems
        return is_sound and self.is_readable and self.count > 0

    def check(self, path: Path, limit: int | None = None, pulse: Pulse = lambda: None) -> None:
        """Reads the file, and records its problems. `limit` caps a preview's rows."""
        try:
            self._read(path, limit, pulse)
            if not (self.count or self._problems):
                raise Unreadable(f"the file holds no {self.HOLDS}")
        except Unreadable as error:
            self.is_readable = False
            for problem in error.args:
                self._add_problem(problem)

    def batches(self, after_line: int = 0) -> Iterator[tuple[int, list[Kind]]]:
        """Yields the valid records in batches, each with its number: for orders, its last line."""
        pauses = cycle([0.0] * (self.BATCHES_BETWEEN_PAUSES - 1) + [PAUSE_SECONDS])
        for (last_line, span), pause in zip(self._batches.items(), pauses, strict=False):
            if last_line > after_line:
                yield last_line, self._spool.get(*span)
                time.sleep(pause)

    def _read(self, path: Path, limit: int | None, pulse: Pulse) -> None:
        raise NotImplementedError

    def _add_bad_line(self, problem: BadLine) -> None:
        if isinstance(problem.__cause__, Unsettled):
            raise Unreadable(str(problem))
        self._add_problem(problem)

    def _add_problem(self, problem: object) -> None:
        self._problem_count += 1
        if len(self._problems) < PROBLEMS_KEPT:
            self._problems.append(str(problem))


def pair(text: str) -> tuple[str, str]:
    name, sign, meaning = text.rpartition("=")
    if not sign:
        raise ArgumentTypeError(f"{text!r} has no = in it")
    return name.strip(), meaning.strip().lower()


PAIRS: dict[str, Any] = {"action": "append", "type": pair, "default": []}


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

    def options(self, given: dict[str, Any], **others: Any) -> Options:
        return Options(
            encoding=given["encoding"],
            date_order=given["date_order"] or "",
            decimal_mark=given["decimal_mark"] or "",
            columns=dict(given["column"]),
            skip_bad_rows=given["skip_bad_rows"],
            **others,
        )

    def check_file(self, path: Path, file: CheckedFile[Any]) -> None:
        """Checks the file and prints what was found. It raises if nothing may be saved."""
        if not path.is_file():
            raise CommandError(f"{path} is not a file.")
        file.check(path)
        for note in file.notes:
            self.stderr.write(f"{path}: {note}")
        problems = "".join(f"\n  {problem}" for problem in file.problems)
        if not file.can_be_saved:
            if file.is_readable and file.count:
                problems += f"\nTo import the other {file.HOLDS}, use --skip-bad-rows."
            raise CommandError(f"Nothing was imported from {path}:{problems}")
        if problems:
            self.stderr.write(f"Skipped, with the other rows of their {file.HOLDS}:{problems}")
