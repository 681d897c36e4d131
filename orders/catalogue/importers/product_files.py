"""Imports a product file: detects its format and checks all of it. It also writes the export."""

import re
from argparse import ArgumentTypeError
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any

from babel.numbers import is_currency

from config.lib.querysets import in_batches
from config.lib.tables import is_workbook, open_table
from config.lib.text_files import Unreadable, open_text
from orders.catalogue.importers import columns
from orders.catalogue.importers.product_tables import Entry, ProductTable
from orders.catalogue.importers.shopify import ShopifyTable
from orders.catalogue.importers.woocommerce import WooCommerceTable
from orders.catalogue.records import ProductRecord
from orders.catalogue.saving import batches
from orders.importers import columns as order_columns
from orders.importers.base import MAX_BYTES, BadLine, Options, Pulse
from orders.importers.checked_files import RECORDS_SHOWN, CheckedFile
from orders.importers.jsonl import JsonLines, is_json
from orders.models import Order, Product
from orders.numbers import name_key


class ProductLines(JsonLines[ProductRecord]):
    NOUN, RECORD = "product", ProductRecord

    def _record(self, fields: Any, line: int) -> ProductRecord:
        if isinstance(fields, dict) and "number" in fields and "name" not in fields:
            raise Unreadable(f"line {line}: this is an order, not a product; use import_orders")
        return super()._record(fields, line)


class ProductFile(CheckedFile[ProductRecord]):
    HOLDS = "products"
    BATCHES_BETWEEN_PAUSES = 3  # a batch also writes the search index, so it takes longer

    def __init__(self, options: Options, scratch: IO[bytes]) -> None:
        super().__init__(options, scratch)
        self.first_products: list[ProductRecord] = []
        self._lacks_currency = False

    def records(self) -> Iterator[ProductRecord]:
        for _, records in self.batches():
            yield from records

    def _read(self, path: Path, limit: int | None, pulse: Pulse) -> None:
        with TemporaryFile() as scratch:
            reader = self._reader(path, scratch, limit)
            entries = (
                reader.entries(limit, pulse, self._shop_currency)
                if isinstance(reader, ProductTable)
                else reader.entries()
            )
            for number, batch in enumerate(batches(self._valid(entries)), start=1):
                pulse()
                self._batches[number] = self._spool.put(batch)
        self.notes = reader.notes()
        if self._lacks_currency and (self._shop_currency.code or isinstance(reader, ProductTable)):
            chosen = self._shop_currency.chosen
            self.usual_currency = self._shop_currency.code if chosen else _currency_of_orders()
            source = "as in Shop basics" if chosen else "as in your orders"
            known = f"{self.usual_currency}, {source}" if self.usual_currency else "unknown"
            self.notes.append(
                f"unless it is stored already, the currency is {known}; use --currency to name it."
            )

    def _reader(
        self, path: Path, scratch: IO[bytes], limit: int | None
    ) -> ProductLines | ProductTable:
        options = self.options
        if not is_workbook(path, MAX_BYTES):
            text = open_text(path, MAX_BYTES, options.encoding)
            if is_json(text):
                self.kind = "products in JSON Lines"
                return ProductLines(text, limit)
        titles = [*columns.KNOWN_TITLES, *order_columns.KNOWN_TITLES, *options.columns]
        table = open_table(path, titles, MAX_BYTES, options.encoding)
        self.titles, self.examples = table.titles, table.examples()
        self.columns = found = columns.recognise(table.titles, options.columns)
        columns.refuse_other_tables(found, self.examples, table.header_line)
        self.kind = "Shopify's product export" if columns.is_shopify(found) else "a product table"
        kind = ShopifyTable if columns.is_shopify(found) else WooCommerceTable
        return kind(table, found, options, scratch)

    def _valid(self, entries: Iterator[Entry]) -> Iterator[ProductRecord]:
        """Yields the valid products, and records the bad lines as problems."""
        first_seen: dict[int, int] = {}
        for entry in entries:
            if isinstance(entry, BadLine):
                self._add_bad_line(entry)
                continue
            line, record = entry
            if (first := min(first_seen.setdefault(key, line) for key in _keys(record))) != line:
                self._add_problem(BadLine(line, f"{record.name!r:.60} is already on line {first}"))
                continue
            if currency := record.currency or self.options.currency:
                record.currency = currency
            self._shop_currency.notice_stated(currency)
            self._lacks_currency |= not currency
            self.count += 1
            self.first_products += [record] * (self.count <= RECORDS_SHOWN)
            yield record


def currency_code(text: str) -> str:
    if not is_currency(code := text.strip().upper()):
        raise ArgumentTypeError(f"{text!r} is not a currency's three-letter code, such as USD")
    return code


def shop_address(text: str) -> str:
    if not re.fullmatch(r"https?://[^\s/?#][^\s?#]{0,200}", text):
        raise ArgumentTypeError(f"{text!r} is not an address such as https://shop.example")
    return text.rstrip("/")


def export_lines() -> Iterator[str]:
    for product in in_batches(Product.objects.prefetch_related("variants"), 200):
        yield ProductRecord.of(product).model_dump_json()


def _keys(record: ProductRecord) -> list[int]:
    """Two products of a file that share one of these could not be told apart later."""
    identity = (record.external_id, record.handle, record.url, name_key(record.name) or record.name)
    return [hash((*identity, sku)) for sku in record.skus or [""]]


def _currency_of_orders() -> str:
    orders = Order.objects.filter(customer__is_demo=False).exclude(currency="")
    currencies = list(orders.order_by().values_list("currency", flat=True).distinct()[:2])
    return currencies[0] if len(currencies) == 1 else ""
