"""Reads a CSV or XLSX table of orders, and groups its rows by order wherever they stand."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import groupby
from operator import itemgetter

from config.lib.tables import Rows, Table, match_key
from config.lib.text_files import Unreadable
from orders.importers import cells
from orders.importers.base import BadLine, Entry, Options, Span
from orders.importers.cells import Row
from orders.importers.columns import Columns, missing_column
from orders.importers.notation import BadCell
from orders.importers.rows import DELIVERY_DATES, MILESTONES, RowReader
from orders.importers.shop_currency import ShopCurrency
from orders.importers.status_words import StatusWords
from orders.importers.table_reader import COPY, REMARK, SUM, TableReader
from orders.numbers import order_key
from orders.records import OrderRecord
from orders.statuses import OrderStatus

AMOUNTS = ("total", "refunded", "item_price", "item_total", "item_paid", "line_amount")
CHARGES = ("discount_amount", "shipping_cost", "tax", "item_discount")
FREE_TEXT = ("note", "payment_method")
ORDERS_STUDIED = 1_000
ORDER_ROWS = {"order", "sale", "orderpayment"}  # in a list of transactions
COUNT = re.compile(
    r"[\d ]*(record\(s\)|(records?|rows?|results) (downloaded|exported|found|selected))",
    re.IGNORECASE,
)
# The facts that an import reports as missing: (name, field) and the test for each.
UNKNOWNS: dict[tuple[str, str], Callable[[OrderRecord], bool]] = {
    ("status", "status"): lambda order: order.status is OrderStatus.UNKNOWN,
    ("quantities", "item_quantity"): lambda order: any(i.quantity is None for i in order.items),
    ("date", "placed_at"): lambda order: not order.placed_at,
    ("total", "total"): lambda order: order.total is None,
    ("day of delivery", "delivered_at"): lambda order: (
        order.status is OrderStatus.DELIVERED
        and not any(parcel.events for parcel in order.shipments)
    ),
}

StoredRow = tuple[str, int, int, dict[str, str]]  # its order's key, its line, a hash, its cells


class OrderTable(TableReader[OrderRecord]):
    DATES = ("placed_at", "updated_at", "estimated_delivery", *MILESTONES, *DELIVERY_DATES)
    AMOUNTS = AMOUNTS

    def __init__(
        self, table: Table, columns: Columns, options: Options, currency: ShopCurrency
    ) -> None:
        if "number" not in columns.places:
            raise missing_column(table, "the order number", "number")
        if columns.places.keys() == {"number", "carrier"}:
            raise Unreadable(
                'no column is known as the tracking number; use --column "TITLE=tracking_number"'
            )
        super().__init__(table, columns, options, currency)
        self.kind = "tracking numbers" if columns.is_tracking_file else "orders"
        self._reader = RowReader(self._cells, StatusWords(options.statuses), currency)
        self._with_several_rows: dict[str, None] = {}  # the keys of the first such orders
        self._unknown = Counter[tuple[str, str]]()

    def _load(self, rows: Rows) -> None:
        for key, group in groupby(self._order_rows(rows), itemgetter(0)):
            adjacent, spans = list(group), self._spans[key]
            if (spans or adjacent[1:]) and len(self._with_several_rows) < ORDERS_STUDIED:
                self._with_several_rows[key] = None
            spans.append(self._spool.put(adjacent))

    def _order_rows(self, rows: Rows) -> Iterator[StoredRow]:
        """Yields the rows that belong to orders."""
        number = ""
        for line, raw in rows:
            _refuse_swallowed_rows(line, raw)
            row = cells.filled(raw, self._columns.places)
            if row.get("note") in cells.FORMULA_ERRORS:  # as one that begins with + or - becomes
                self._cells.note(line, "note", "was taken for a formula, and left out")
                del row["note"]
            if _is_remark(row, raw):
                self._cells.notes[REMARK].add(line)
            elif "row_type" in row and match_key(row["row_type"]) not in ORDER_ROWS:
                self._cells.note(line, "row_type", "is not an order, so the row was skipped")
            elif number := row.get("number") or (number if _is_item_only(row) else ""):
                self._notice(line, row, raw)
                yield _key(number, line), line, hash(tuple(raw)), row
            else:
                self._strays.append(BadLine(line, f"{self._columns.title('number')} is empty"))

    def _records(self) -> Iterator[Entry[OrderRecord]]:
        """Yields the orders and the bad lines, in the order of the file."""
        yield from self._strays
        if self._reader.amounts.may_total_lines:
            keys = self._with_several_rows
            self._reader.amounts.study(list(self._rows(self._spans[key])) for key in keys)
        for spans in self._spans.values():
            rows = list(self._rows(spans))
            try:
                self._cells.refuse_formula_errors(rows)
                record = self._reader.record(rows)
            except BadLine as problem:
                yield problem
                yield from self._other_faults(rows, problem.line)
            else:
                for key, lacks in UNKNOWNS.items():
                    if lacks(record):
                        self._unknown[key] += 1
                yield rows[0].line, record

    def _unknowns(self) -> Iterator[tuple[str, str]]:
        for (what, field), count in () if self._columns.is_tracking_file else self._unknown.items():
            can_be_mapped = self._unread_titles() and field not in self._columns.places
            yield (
                f"the {what} of {count:,} order{'s' * (count > 1)}",
                field if can_be_mapped else "",
            )

    def _rows(self, spans: list[Span]) -> Iterator[Row]:
        """Yields an order's rows without the copies that joined exports leave.

        Two items may be identical, so copies are skipped only once the first row has repeated.
        """
        seen: dict[int, None] = {}
        is_repeating = False
        for _, line, digest, row in (each for span in spans for each in self._spool.get(*span)):
            is_repeating = is_repeating or digest == next(iter(seen), None)
            if is_repeating and digest in seen:
                self._cells.notes[COPY].add(line)
            else:
                seen[digest] = None
                yield Row(line, row)

    def _other_faults(self, rows: list[Row], reported: int) -> Iterator[BadLine]:
        """Yields the problems of an order's later rows, so that one run reports them all."""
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


def _refuse_swallowed_rows(line: int, raw: list[str]) -> None:
    """A spreadsheet that opens a report with a stray quote puts the next rows into that cell."""
    if "\t" in "".join(raw) and any(
        "\n" in cell and cell.count("\t") >= max(len(raw) - 1, 3) for cell in raw
    ):
        raise Unreadable(
            f"line {line}: a stray quote has pulled other rows into one cell; "
            "import the report as it was downloaded, without saving it from a spreadsheet"
        )


def _is_item_only(row: dict[str, str]) -> bool:
    """Whether the row is only another item of the order above, as merged cells leave it."""
    has_item = "item_name" in row or "item_sku" in row
    return has_item and all(name.startswith("item_") or name in FREE_TEXT for name in row)


def _is_remark(row: dict[str, str], raw: list[str]) -> bool:
    """Whether the row is a total, a ruled line or a sentence below the table."""
    number = row.get("number", "")
    if number[-1:].isdigit() and "@" in row.get("email", ""):
        return False
    if any(map(COUNT.match, filter(None, raw))):
        return True
    if number[-1:].isdigit() and not row.keys().isdisjoint(("placed_at", "email")):
        return False
    first, *others = (cell.strip() for cell in raw if cell.strip())
    if SUM.fullmatch(first) or SUM.fullmatch(number) or not re.search(r"[^\W_]", "".join(raw)):
        return True
    if number:
        is_prose = number.count(" ") > 1 or not re.search(r"\d", number)
        describes_column = number.count(" ") > 1 and number.endswith(".")
        return describes_column or (is_prose and not others and len(raw) > 1)
    only_sums = all(name in (*AMOUNTS, *CHARGES, *FREE_TEXT, "item_quantity") for name in row)
    return only_sums or not (others or _is_item_only(row))
