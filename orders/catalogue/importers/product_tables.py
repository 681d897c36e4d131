"""Reads a CSV or XLSX table of products. A subclass says what a store's rows mean."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from functools import cached_property
from typing import ClassVar

from config.lib.tables import Rows, match_key
from orders.catalogue.importers.columns import MAX_OPTIONS
from orders.catalogue.records import (
    MAX_DESCRIPTION,
    ProductRecord,
    VariantRecord,
    plain_description,
)
from orders.importers import cells
from orders.importers.base import BadLine, Entry, Span
from orders.importers.cells import Fields, Row
from orders.importers.jsonl import validated
from orders.importers.notation import BadCell
from orders.importers.table_reader import COPY, REMARK, SUM, TableReader

# A spreadsheet writes TRUE and FALSE in its own language.
YES = {"1", "true", "yes", "y", "wahr", "vrai", "verdadero"}
NO = {"0", "false", "no", "n", "falsch", "faux", "falso"}
FLAGS = dict.fromkeys(YES, True) | dict.fromkeys(NO, False)
UNCATEGORISED = {"uncategorized", "uncategorised", "unkategorisiert", "nonclassé", "sincategorizar"}


class ProductTable(TableReader[ProductRecord]):
    DATES = ("sale_starts", "sale_ends")
    AMOUNTS = ("price", "sale_price")
    KEY_FIELDS: ClassVar[set[str]]  # of which a row needs one, unless it is a total or a remark

    @cached_property
    def _has(self) -> set[str]:
        return set(self._columns.places)

    @cached_property
    def _option_numbers(self) -> list[int]:
        return [n for n in range(1, MAX_OPTIONS + 1) if f"option{n}_value" in self._has]

    def _group(self, row: Row, span: Span) -> None:
        """Adds the row to its product's list in `_spans`."""
        raise NotImplementedError

    def _product(self, rows: list[Row]) -> tuple[Row, Fields, list[Row]]:
        """Returns the product's own row, its fields, and the rows of its variants."""
        raise NotImplementedError

    def _variant(self, row: Row, head: Row) -> Fields:
        raise NotImplementedError

    def _offered(
        self, rows: list[Row], variants: list[VariantRecord], head: Row
    ) -> list[VariantRecord]:
        """Returns what a customer can choose, where a row stands for more than one thing."""
        return variants

    def _load(self, rows: Rows) -> None:
        places = self._columns.places
        # In these, "None" and "N/A" are real values.
        words = {f: at for f, at in places.items() if f == "name" or f.endswith("_value")}
        markup = {f: at for f, at in places.items() if f.endswith("description")}
        others = {f: at for f, at in places.items() if f not in words and f not in markup}
        seen: set[int] = set()
        for line, raw in rows:
            row = cells.filled(raw, others)
            row |= {f: cells.unescaped(text) for f, text in _texts(raw, words)}
            row |= _texts(raw, markup)
            if self._is_remark(row, raw):
                self._cells.notes[REMARK].add(line)
            elif (digest := hash(tuple(raw))) in seen:
                self._cells.notes[COPY].add(line)
            else:
                seen.add(digest)
                self._notice(line, row, raw)
                self._group(Row(line, row), self._spool.put(Row(line, row)))

    def _records(self) -> Iterator[Entry[ProductRecord]]:
        if not (self._is_cut_short and self._spans):  # or a stray's product may follow the cut
            yield from self._strays
        for spans in self._spans.values():
            rows = [self._spool.get(*span) for span in spans]
            try:
                self._cells.refuse_formula_errors(rows)
                yield from self._products(rows)
            except BadLine as problem:
                yield problem

    def _unknowns(self) -> Iterator[tuple[str, str]]:
        if self._has.isdisjoint(self.AMOUNTS):
            yield "the prices of every product", "price"
        if self._has.isdisjoint(("stock", "in_stock")):
            yield "the stock of every product", "stock"

    def _is_remark(self, row: dict[str, str], raw: list[str]) -> bool:
        """Whether the row is a total, a ruled line or a sentence below the table."""
        first, *others = filter(str.strip, raw)
        if not others and len(raw) > 2:
            return True
        if SUM.fullmatch(first.strip()):  # a product may be called Total
            return not any(name in self.KEY_FIELDS and row[name] != first.strip() for name in row)
        return not any(map(str.isalnum, "".join(raw)))

    def _products(self, rows: list[Row]) -> Iterator[Entry[ProductRecord]]:
        """Yields the product of these rows, or else the problem of each that is bad."""
        head, fields, variant_rows = self._product(rows)
        variants, problems = [], []
        lines: dict[frozenset[tuple[str, str]], int] = {}
        for row in variant_rows:
            try:
                variant = validated(VariantRecord, self._variant(row, head), row.line)
            except BadLine as problem:
                problems.append(problem)
            else:
                variants.append(variant)
                same = frozenset([*variant.options.items(), ("", variant.external_id)])
                if (first := lines.setdefault(same, row.line)) != row.line:
                    problems.append(BadLine(row.line, f"it has the same options as line {first}"))
        if problems:
            yield from problems
            return
        fields = self._shared(head, variant_rows) | fields
        fields["variants"] = self._offered(variant_rows, variants, head)
        yield head.line, validated(ProductRecord, fields, head.line)

    def _shared(self, head: Row, variants: list[Row]) -> Fields:
        """Returns the fields that every kind of table gives in the same way."""
        if "name" not in head.cells:
            raise BadLine(head.line, f"{self._columns.title('name')} is empty")
        price = next((row.cells["price"] for row in variants if "price" in row.cells), "")
        return {
            "name": " ".join(head.cells["name"].split()),
            "url": cells.link(head.cells.get("url", "")),
            "currency": self._cells.read(head, "currency", cells.named_currency)
            or cells.currency(price)
            or cells.currency(self._columns.title("price").rpartition("(")[2]),
        }

    def _description(self, parts: Iterable[str], details: dict[str, str]) -> str | None:
        """Returns the descriptions and then details such as `Material: Wool`, a line for each."""
        if self._has.isdisjoint(("description", "short_description")) and not details:
            return None
        listed = "\n".join(f"{name}: {value}" for name, value in details.items())[:MAX_DESCRIPTION]
        text = plain_description(*parts)[: max(MAX_DESCRIPTION - len(listed) - 1, 0)]
        return f"{text}\n{listed}".strip()

    def _tags(self, tags: Iterable[str], categories: Iterable[str]) -> list[str] | None:
        if self._has.isdisjoint(("tags", "categories")):
            return None
        levels = (level for category in categories for level in category.split(">"))
        wanted = [*tags, *(level for level in levels if match_key(level) not in UNCATEGORISED)]
        return list(dict.fromkeys(tag.strip()[:255] for tag in wanted if tag.strip()))[:500]

    def _sku(self, row: Row) -> str:
        if cells.is_rounded(sku := row.cells.get("sku", "")):
            self._cells.read(row, "sku", cells.code)  # which says that its digits are lost
        return sku.removeprefix("'")

    def _price(self, row: Row, name: str = "price") -> Decimal | None:
        return cells.three_decimals(self._cells.amount(row, name))

    def _word(self, row: Row, name: str, meanings: Mapping[str, bool | None]) -> bool | None:
        def meaning(cell: str) -> bool | None:
            word = cell.lower().replace(" ", "").removesuffix(".0").replace("\u2212", "-")
            if word not in meanings:
                known = ", ".join(word for word in meanings if word not in FLAGS)
                raise BadCell(
                    f"{cell!r:.60} is not true or false{f', or {known}' if known else ''}"
                )
            return meanings[word]

        return self._cells.read(row, name, meaning)

    def _stock(self, row: Row) -> int | None:
        """Returns the count. It is unknown if there are none but the shop sells more anyway."""
        stock = self._cells.read(row, "stock", self._cells.notation.whole_number)
        sells_on = {**FLAGS, "continue": True, "notify": True, "deny": False}
        if stock is not None and stock <= 0 and self._word(row, "backorders", sells_on):
            self._cells.note(row.line, "stock", "has run out but is still sold, so it is unknown")
            return None
        return stock and max(stock, 0)  # it is negative once oversold


def _texts(raw: Sequence[str], places: dict[str, int]) -> Iterator[tuple[str, str]]:
    for name, at in places.items():
        if raw[at] and (text := cells.unprotected(raw[at])):
            yield name, text
