"""A table of orders, in which an order's rows may stand anywhere."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from typing import IO

from orders.importers import cells
from orders.importers.columns import Columns
from orders.importers.notation import BadCell, Notation
from orders.importers.reading import MAX_ROWS, BadLine, Entry, Options, Pulse
from orders.importers.rows import MILESTONES, Row, RowReader
from orders.importers.spool import Spool
from orders.importers.status_words import StatusWords
from orders.importers.tables import Table
from orders.importers.texts import Unreadable
from orders.numbers import order_key

DATES = ("placed_at", "updated_at", "estimated_delivery", *MILESTONES)
AMOUNTS = ("total", "refunded", "item_price", "item_total")
EXPORT_TITLES = 20  # nobody expects every column of a wider table to be read
SUM = re.compile(r"((grand |sub)?totals?|sum(me)?|gesamt|jumlah|tổng|合计):?", re.IGNORECASE)


class OrderTable:
    """Rows wait in the `scratch` file, so that memory holds only where each order's rows are."""

    def __init__(
        self, table: Table, columns: Columns, options: Options, scratch: IO[bytes]
    ) -> None:
        self.joins_only = columns.is_tracking_file
        self.kind = "tracking numbers" if self.joins_only else "orders"
        self._table, self._columns = table, columns
        self._spool = Spool[tuple[int, int, dict[str, str]]](scratch)
        notation = Notation(options.date_order, options.decimal_mark)
        self._reader = RowReader(columns, notation, StatusWords(options.statuses))
        self._spans: dict[str, list[tuple[int, int]]] = defaultdict(list)
        self._strays: list[BadLine] = []
        self._skipped: list[int] = []
        self._repeated: set[int] = set()

    def load(self, limit: int | None, pulse: Pulse) -> None:
        places, notation = self._columns.places, self._reader.notation
        if "number" not in places:
            raise Unreadable(
                f"line {self._table.header_line} looks like the header, but none of its columns "
                'is known as the order number; use --column "TITLE=number"'
            )
        if places.keys() == {"number", "carrier"}:
            raise Unreadable(
                'no column is known as the tracking number; use --column "TITLE=tracking_number"'
            )
        amounts = [name for name in places if name.split()[0] in AMOUNTS]
        number = ""
        for count, (line, raw) in enumerate(islice(self._table.rows(), limit)):
            if count == MAX_ROWS:
                raise Unreadable(f"more than {MAX_ROWS:,} rows; split the file")
            pulse()
            row = cells.filled(raw, places)
            if _is_remark(row, raw):
                self._skipped.append(line)
            elif number := row.get("number") or (number if _is_item_only(row) else ""):
                for name in DATES & row.keys():
                    notation.notice_date(row[name])
                for name in amounts & row.keys():
                    notation.notice_amount(row[name])
                span = self._spool.put((line, hash(tuple(raw)), row))
                self._spans[_key(number, line)].append(span)
            else:
                self._strays.append(BadLine(line, f"{self._columns.title('number')} is empty"))
        if problems := self._table.problems:
            raise Unreadable(*problems)  # such a row's order cannot be told, so none is safe

    def entries(self) -> Iterator[Entry]:
        yield from self._strays
        for spans in self._spans.values():
            rows = list(self._rows(spans))
            try:
                self._refuse_formula_errors(rows)
                yield rows[0].line, self._reader.record(rows)
            except BadLine as problem:
                yield problem
                yield from self._other_faults(rows, problem.line)

    def notes(self) -> list[str]:
        lines = {
            "skipped as a total or a remark": self._skipped,
            "skipped as a copy of an earlier row": self._repeated,
            "a phone number that a spreadsheet rounded was left out": self._reader.rounded_phones,
        }
        notes = [f"{_lines(sorted(at))}: {what}." for what, at in lines.items() if at]
        if len(self._table.titles) < EXPORT_TITLES and (unread := self._columns.unread):
            notes.append(f"columns that were not read: {', '.join(unread):.500}.")
        return self._table.notes + notes

    def _rows(self, spans: list[tuple[int, int]]) -> Iterator[Row]:
        """Two items can be alike, but from a copy of its first row on, an order is repeating."""
        seen: dict[int, None] = {}
        is_repeating = False
        for span in spans:
            line, digest, row = self._spool.get(*span)
            is_repeating = is_repeating or digest == next(iter(seen), None)
            if is_repeating and digest in seen:
                self._repeated.add(line)
            else:
                seen[digest] = None
                yield Row(line, row)

    def _refuse_formula_errors(self, rows: list[Row]) -> None:
        for line, row in rows:
            if not cells.FORMULA_ERRORS.isdisjoint(row.values()):
                name = next(name for name in row if row[name] in cells.FORMULA_ERRORS)
                raise BadLine(line, f"{self._columns.title(name)}: a formula gave {row[name]}")

    def _other_faults(self, rows: list[Row], reported: int) -> Iterator[BadLine]:
        for line, row in rows:
            try:
                if line > reported:
                    self._reader.record([Row(line, {"number": rows[0].cells["number"]} | row)])
            except BadLine as problem:
                yield problem


def _key(number: str, line: int) -> str:
    try:
        return order_key(cells.order_number(number))
    except BadCell:
        return f"line {line}"  # it is reported with its order


def _is_item_only(row: dict[str, str]) -> bool:
    """A further item of the order above, as merged cells leave it."""
    has_item = "item_name" in row or "item_sku" in row
    return has_item and all(name.startswith("item_") for name in row)


def _is_remark(row: dict[str, str], raw: list[str]) -> bool:
    """A row of sums, a ruled line, or a sentence below the table."""
    number = row.get("number", "")
    if number[-1:].isdigit() and not row.keys().isdisjoint(("placed_at", "email")):
        return False
    first, *others = (cell.strip() for cell in raw if cell.strip())
    if SUM.fullmatch(first) or SUM.fullmatch(number) or not re.search(r"[^\W_]", "".join(raw)):
        return True
    if number:
        is_prose = number.count(" ") > 1 or not re.search(r"\d", number)
        return is_prose and not others and len(raw) > 1
    only_sums = all(name in (*AMOUNTS, "item_quantity") for name in row)
    return only_sums or not (others or _is_item_only(row))


def _lines(numbers: list[int]) -> str:
    more = f" and {len(numbers) - 10:,} more" * (len(numbers) > 10)
    return f"line{'s' * (len(numbers) > 1)} {', '.join(map(str, numbers[:10]))}{more}"
