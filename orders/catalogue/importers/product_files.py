"""Checks a whole file of products before it is saved, and writes the export."""

import re
from argparse import ArgumentTypeError
from collections.abc import Iterator
from typing import Any

from babel.numbers import is_currency

from config.lib.querysets import in_batches
from config.lib.tables import Table
from config.lib.text_files import Unreadable
from orders.catalogue.importers import columns
from orders.catalogue.importers.product_tables import ProductTable
from orders.catalogue.importers.shopify import ShopifyTable
from orders.catalogue.importers.woocommerce import WooCommerceTable
from orders.catalogue.records import ProductRecord
from orders.catalogue.saving import batches
from orders.importers import columns as order_columns
from orders.importers.base import BadLine, Entry
from orders.importers.checked_files import CheckedFile
from orders.importers.jsonl import JsonLines
from orders.models import Order, Product
from orders.numbers import name_key

Entries = Iterator[Entry[ProductRecord]]


class ProductLines(JsonLines[ProductRecord]):
    NOUN, RECORD = "product", ProductRecord

    def _record(self, fields: Any, line: int) -> ProductRecord:
        if isinstance(fields, dict) and "number" in fields and "name" not in fields:
            raise Unreadable(f"line {line}: this is an order, not a product; use import_orders")
        return super()._record(fields, line)


class ProductFile(CheckedFile[ProductRecord]):
    HOLDS, LINES = "products", ProductLines
    TITLES = columns.KNOWN_TITLES | order_columns.KNOWN_TITLES
    BATCHES_BETWEEN_PAUSES = 3  # a batch also writes the search index, so it takes longer
    _lacks_currency = False

    def _table_reader(self, table: Table) -> ProductTable:
        self.columns = columns.recognise(table.titles, self.options.columns)
        columns.refuse_other_tables(table, self.columns, self.examples)
        reader = ShopifyTable if columns.is_shopify(self.columns) else WooCommerceTable
        return reader(table, self.columns, self.options, self._shop_currency)

    def _in_batches(self, entries: Entries) -> Iterator[tuple[int, list[ProductRecord]]]:
        records = (record for _, record in self._valid(self._screened(entries)))
        return enumerate(batches(records), start=1)

    def _screened(self, entries: Entries) -> Entries:
        """Refuses a product that is in the file twice, and gives the rest the chosen currency."""
        first_seen: dict[int, int] = {}
        for entry in entries:
            if isinstance(entry, BadLine):
                yield entry
                continue
            line, record = entry
            if (first := min(first_seen.setdefault(key, line) for key in _keys(record))) != line:
                yield BadLine(line, f"{record.name!r:.60} is already on line {first}")
                continue
            if currency := record.currency or self.options.currency:
                record.currency = currency
                self._shop_currency.is_stated = True
            else:
                self._lacks_currency = True
            yield entry

    def _add_notes(self) -> None:
        is_table = self.columns is not None
        if self._lacks_currency and (self._shop_currency.code or is_table):
            chosen = self._shop_currency.chosen
            self.usual_currency = self._shop_currency.code if chosen else _currency_of_orders()
            source = "as in Shop basics" if chosen else "as in your orders"
            known = f"{self.usual_currency}, {source}" if self.usual_currency else "unknown"
            self.notes.append(
                f"unless it is stored already, the currency is {known}; use --currency to name it."
            )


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
