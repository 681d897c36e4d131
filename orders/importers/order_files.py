"""Imports an order file: detects its format, checks all of it, and then saves it in batches."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

from config.lib.tables import is_workbook, open_table
from config.lib.text_files import Unreadable, open_text
from orders.catalogue.importers.columns import is_store_export
from orders.importers.base import MAX_BYTES, BadLine, Entry, Options, Pulse
from orders.importers.checked_files import PROBLEMS_KEPT, RECORDS_SHOWN, CheckedFile
from orders.importers.columns import KNOWN_TITLES, recognise
from orders.importers.jsonl import OrderLines, is_json
from orders.importers.order_tables import OrderTable
from orders.importers.status_words import UnknownStatus
from orders.models import Order
from orders.numbers import order_key
from orders.records import OrderRecord
from orders.records.saving import BATCH, Saved

NOTES_KEPT = 20


class OrderFile(CheckedFile[OrderRecord]):
    """A file's valid orders, and what checking it found, for the command and the preview page."""

    HOLDS = "orders"

    def __init__(self, options: Options, scratch: IO[bytes]) -> None:
        super().__init__(options, scratch)
        self.first_orders: list[OrderRecord] = []

    def _read(self, path: Path, limit: int | None, pulse: Pulse) -> None:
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
        if not (self.columns and self.columns.is_tracking_file):
            self.usual_currency = self._shop_currency.code
        if self.usual_currency:
            self.notes.append(
                f"the file names no currency, so orders that have none get {self.usual_currency}, "
                "as in Shop basics."
            )
        if self.count:  # a carrier's list also has other shops' parcels, and older ones
            self.notes += unjoined[:NOTES_KEPT]
            if (more := len(unjoined) - NOTES_KEPT) > 0:
                self.notes.append(f"and {more:,} more orders that are not here.")
        elif unjoined:
            raise Unreadable(*unjoined)

    def _reader(
        self, path: Path, scratch: IO[bytes], limit: int | None, pulse: Pulse
    ) -> OrderLines | OrderTable:
        options = self.options
        if not is_workbook(path, MAX_BYTES):
            text = open_text(path, MAX_BYTES, options.encoding)
            if is_json(text):
                return OrderLines(text, limit)
        table = open_table(path, [*KNOWN_TITLES, *options.columns], MAX_BYTES, options.encoding)
        self.titles, self.examples = table.titles, table.examples()
        self.columns = recognise(table.titles, self.examples, options.columns)
        if "number" not in self.columns.places and is_store_export(table.titles):
            raise Unreadable("this is a file of products, not of orders; use import_products")
        orders = OrderTable(table, self.columns, options, scratch, self._shop_currency)
        orders.load(limit, pulse)
        return orders

    def _valid_orders(
        self, entries: Iterator[Entry], pulse: Pulse
    ) -> Iterator[tuple[int, OrderRecord]]:
        """Yields the valid orders, and records the bad lines as problems."""
        for entry in entries:
            pulse()
            if not isinstance(entry, BadLine):
                self.count += 1
                self._shop_currency.notice_stated(entry[1].currency)
                self.first_orders += [entry[1]] * (self.count <= RECORDS_SHOWN)
                yield entry
                continue
            cause = entry.__cause__
            if isinstance(cause, UnknownStatus) and self._problem_count < PROBLEMS_KEPT:
                self.unknown_statuses[cause.word] = cause.choices
            self._add_bad_line(entry)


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
