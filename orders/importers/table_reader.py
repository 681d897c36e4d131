"""Reads a CSV or XLSX table in two passes. Tables of orders and of products both build on it."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import closing
from typing import Any, ClassVar, Generic

from config.lib.tables import Rows, Table, match_key
from config.lib.text_files import Unreadable
from orders.importers.base import MAX_ROWS, BadLine, Entry, Kind, Options, Pulse, Span, Spool
from orders.importers.cells import CellReader
from orders.importers.columns import Columns
from orders.importers.notation import Notation
from orders.importers.shop_currency import ShopCurrency

SUM = re.compile(r"((grand |sub)?totals?|sum(me)?|gesamt|jumlah|tổng|合计):?", re.IGNORECASE)
REMARK, COPY = "skipped as a total or a remark", "skipped as a copy of an earlier row"


class TableReader(Generic[Kind]):
    """First groups the rows and learns the file's notation, and then makes a record of each group.

    Rows wait in a scratch file, so those of one record may stand anywhere in a large table.
    """

    kind: str  # what the preview calls the file
    DATES: ClassVar[Collection[str]]  # the fields from which the notation is learned
    AMOUNTS: ClassVar[Collection[str]]

    def __init__(
        self, table: Table, columns: Columns, options: Options, currency: ShopCurrency
    ) -> None:
        self._table, self._columns, self._options = table, columns, options
        self._currency = currency
        self._cells = CellReader(columns, Notation(options.date_order, options.decimal_mark))
        self._dates = [name for name in columns.places if name in self.DATES]
        self._amounts = [name for name in columns.places if name.split()[0] in self.AMOUNTS]
        self._spans: dict[str, list[Span]] = defaultdict(list)  # each record's rows, by its key
        self._strays: list[BadLine] = []  # rows that belong to no record
        self._is_cut_short = False
        left_out = {match_key(title) for title in options.columns}
        self._unread = {
            place: title
            for place, title in enumerate(table.titles)
            if title and place not in columns.places.values() and match_key(title) not in left_out
        }
        self._empty = set(self._unread)  # of those, the ones in which nothing has been seen

    def entries(self, limit: int | None, pulse: Pulse) -> Iterator[Entry[Kind]]:
        """Yields the records and the bad lines. `limit` caps a preview's rows."""
        for name in self._amounts:
            self._currency.notice_title(self._columns.title(name))
        with closing(Spool[Any]()) as self._spool:
            self._load(self._limited_rows(limit, pulse))
            if problems := self._table.problems:
                raise Unreadable(*problems)  # a broken row may belong to any record
            for entry in self._records():
                pulse()
                yield entry

    def notes(self) -> list[str]:
        notes = self._table.notes + self._cells.listed_notes()
        if unread := self._unread_titles():
            notes.append(f"columns that were not read: {', '.join(unread):.2000}.")
        for what, field in self._unknowns():
            advice = f'; if a column holds it, use --column "TITLE={field}"' if field else ""
            notes.append(f"unknown, unless it is stored already: {what}{advice}.")
        return notes

    def _load(self, rows: Rows) -> None:
        """Puts the rows in `_spool`, and their places in `_spans`."""
        raise NotImplementedError

    def _records(self) -> Iterator[Entry[Kind]]:
        raise NotImplementedError

    def _unknowns(self) -> Iterator[tuple[str, str]]:
        """Yields each fact that the table lacks, and its field if another column may hold it."""
        raise NotImplementedError

    def _limited_rows(self, limit: int | None, pulse: Pulse) -> Rows:
        for count, row in enumerate(self._table.rows()):
            if count == limit:
                self._is_cut_short = True
                return
            if count == MAX_ROWS:
                raise Unreadable(f"more than {MAX_ROWS:,} rows; split the file")
            pulse()
            yield row

    def _notice(self, line: int, row: dict[str, str], raw: list[str]) -> None:
        """Learns from a row how dates and amounts are written, and which columns are filled."""
        notation = self._cells.notation
        self._currency.notice_row(row, self._amounts)
        for name in self._dates:
            if name in row:
                notation.notice_date(row[name])
        for name in self._amounts:
            if name in row:
                notation.notice_amount(row[name])
            elif (cell := raw[self._columns.places[name]].strip()) and any(map(str.isalpha, cell)):
                self._cells.note(line, name, f"is {cell!r}, not an amount, so it is unknown")
        self._empty -= {at for at in self._empty if raw[at] and raw[at].strip()}

    def _unread_titles(self) -> list[str]:
        return [title for place, title in self._unread.items() if place not in self._empty]
