"""Checks a whole file of orders or tracking numbers before it is saved, and writes the export."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from config.lib.tables import Table
from config.lib.text_files import TextFile, Unreadable
from orders.catalogue.importers.columns import is_store_export
from orders.importers.base import BadLine, Entry, Options
from orders.importers.cells import is_rounded
from orders.importers.checked_files import CheckedFile
from orders.importers.columns import KNOWN_TITLES, recognise
from orders.importers.jsonl import JsonLines
from orders.importers.order_tables import OrderTable
from orders.models import Order
from orders.numbers import order_key
from orders.records import OrderRecord
from orders.records.saving import BATCH

NOTES_KEPT = 20

Entries = Iterator[Entry[OrderRecord]]


class OrderLines(JsonLines[OrderRecord]):
    NOUN, RECORD = "order", OrderRecord

    def __init__(self, text: TextFile) -> None:
        super().__init__(text)
        self._first_seen: dict[str, int] = {}

    def _record(self, fields: Any, line: int) -> OrderRecord:
        if isinstance(fields, dict) and "variants" in fields and "number" not in fields:
            raise Unreadable(f"line {line}: this is a product, not an order; use import_products")
        record = super()._record(fields, line)
        for number in (parcel.tracking_number for parcel in record.shipments):
            if is_rounded(number):
                raise BadLine(line, f"tracking number {number} has lost its digits")
        if (first := self._first_seen.setdefault(order_key(record.number), line)) != line:
            raise BadLine(line, f"order {record.number} is already on line {first}")
        return record


class OrderFile(CheckedFile[OrderRecord]):
    HOLDS, LINES, TITLES = "orders", OrderLines, KNOWN_TITLES

    def __init__(self, options: Options) -> None:
        super().__init__(options)
        self._is_tracking_file = False
        self._unjoined: list[str] = []  # a note for each parcel whose order is not stored

    def _table_reader(self, table: Table) -> OrderTable:
        self.columns = recognise(table.titles, self.examples, self.options.columns)
        if "number" not in self.columns.places and is_store_export(table.titles):
            raise Unreadable("this is a file of products, not of orders; use import_products")
        self._is_tracking_file = self.columns.is_tracking_file
        return OrderTable(table, self.columns, self.options, self._shop_currency)

    def _in_batches(self, entries: Entries) -> Iterator[tuple[int, list[OrderRecord]]]:
        if self._is_tracking_file:
            entries = _of_stored_orders(entries, self._unjoined)
        records = self._valid(entries)
        while batch := list(islice(records, BATCH)):
            self._shop_currency.is_stated |= any(order.currency for _, order in batch)
            yield batch[-1][0], [order for _, order in batch]

    def _add_notes(self) -> None:
        if self._shop_currency.code and not self._is_tracking_file:
            self.usual_currency = self._shop_currency.code
            self.notes.append(
                f"the file names no currency, so orders that have none get {self.usual_currency}, "
                "as in Shop basics."
            )
        if self.count:  # a carrier's list also has other shops' parcels, and older ones
            self.notes += self._unjoined[:NOTES_KEPT]
            if (more := len(self._unjoined) - NOTES_KEPT) > 0:
                self.notes.append(f"and {more:,} more orders that are not here.")
        elif self._unjoined:
            raise Unreadable(*self._unjoined)


def export_lines() -> Iterator[str]:
    orders = Order.objects.select_related("customer").prefetch_related(
        "items", "refunds", "shipments__events"
    )
    # Sorted here, because each database collates text in its own way.
    numbered = sorted(Order.objects.values_list("number", "pk"))
    for start in range(0, len(numbered), BATCH):
        batch = orders.filter(pk__in=[pk for _, pk in numbered[start : start + BATCH]])
        for order in sorted(batch, key=lambda order: order.number):
            yield OrderRecord.of(order).model_dump_json()


def _of_stored_orders(entries: Entries, unjoined: list[str]) -> Entries:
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
