"""Reads a CSV or XLSX table of products. A subclass says what a store's rows mean."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from typing import IO, ClassVar

from pydantic import ValidationError

from config.lib.tables import Table, match_key
from config.lib.text_files import Unreadable
from orders.catalogue.importers.columns import MAX_OPTIONS
from orders.catalogue.records import (
    MAX_DESCRIPTION,
    ProductRecord,
    VariantRecord,
    plain_description,
)
from orders.importers import cells
from orders.importers.base import MAX_ROWS, BadLine, Options, Pulse, Spool
from orders.importers.cells import CellReader, Fields, Row
from orders.importers.columns import Columns
from orders.importers.jsonl import explain
from orders.importers.notation import BadCell, Notation
from orders.importers.order_tables import SUM
from orders.importers.shop_currency import ShopCurrency

# A spreadsheet writes TRUE and FALSE in its own language.
YES = {"1", "true", "yes", "y", "wahr", "vrai", "verdadero"}
NO = {"0", "false", "no", "n", "falsch", "faux", "falso"}
FLAGS = dict.fromkeys(YES, True) | dict.fromkeys(NO, False)
UNCATEGORISED = {"uncategorized", "uncategorised", "unkategorisiert", "nonclassé", "sincategorizar"}

Entry = tuple[int, ProductRecord] | BadLine  # a product, with the line on which it starts
Span = tuple[int, int]


class ProductTable:
    """Reads a table's products. Rows wait in the `scratch` file, so they may stand anywhere."""

    KEY_FIELDS: ClassVar[set[str]]  # of which a row needs one, unless it is a total or a remark

    def __init__(
        self, table: Table, columns: Columns, options: Options, scratch: IO[bytes]
    ) -> None:
        self._table, self._columns, self._options = table, columns, options
        self._has = columns.places.keys()
        self._cells = CellReader(columns, Notation(options.date_order, options.decimal_mark))
        self._spool = Spool[Row](scratch)
        self._spans: dict[str, list[Span]] = defaultdict(list)
        self._strays: list[BadLine] = []
        self._numbers = [n for n in range(1, MAX_OPTIONS + 1) if f"option{n}_value" in self._has]
        self._unread: set[int] = set()

    def entries(self, limit: int | None, pulse: Pulse, currency: ShopCurrency) -> Iterator[Entry]:
        """Yields the products and the bad lines. `limit` caps a preview's rows."""
        if self._load(limit, pulse) or not self._spans:  # or a stray's product may follow the cut
            yield from self._strays
        currency.notice_title(self._columns.title("price"))
        for spans in self._spans.values():
            rows = [self._spool.get(*span) for span in spans]
            for row in rows:
                currency.notice_row(row.cells, ("price", "sale_price"))
            try:
                self._cells.refuse_formula_errors(rows)
                yield from self._products(rows)
            except BadLine as problem:
                yield problem

    def notes(self) -> list[str]:
        notes = self._table.notes + self._cells.listed_notes()
        if unread := [self._table.titles[place] for place in sorted(self._unread)]:
            notes.append(f"columns that were not read: {', '.join(unread):.2000}.")
        for what, fields in ("prices", {"price", "sale_price"}), ("stock", {"stock", "in_stock"}):
            if self._has.isdisjoint(fields):
                notes.append(
                    f"unknown, unless it is stored already: the {what} of every product; if a "
                    f'column holds it, use --column "TITLE={what.removesuffix("s")}".'
                )
        return notes

    def _group(self, row: Row, span: Span) -> None:
        """Adds the row to its product's list in `_spans`."""
        raise NotImplementedError

    def _end_groups(self) -> None:
        """Joins the rows that could not be placed until all had been read."""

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

    def _load(self, limit: int | None, pulse: Pulse) -> bool:
        """Reads the rows, and returns whether that was all of them."""
        places = self._columns.places
        # In these, "None" and "N/A" are real values.
        words = {f: at for f, at in places.items() if f == "name" or f.endswith("_value")}
        markup = {f: at for f, at in places.items() if f.endswith("description")}
        others = {f: at for f, at in places.items() if f not in words and f not in markup}
        left_out = set(map(match_key, self._options.columns))
        empty = {
            at for at, t in enumerate(self._table.titles) if match_key(t) not in {"", *left_out}
        }
        empty -= set(places.values())
        seen: set[int] = set()
        is_whole = True
        for count, (line, raw) in enumerate(self._table.rows()):
            pulse()
            if count == limit:
                is_whole = False
                break
            if count == MAX_ROWS:
                raise Unreadable(f"more than {MAX_ROWS:,} rows; split the file")
            row = cells.filled(raw, others)
            row |= {f: cells.unescaped(text) for f, text in _texts(raw, words)}
            row |= _texts(raw, markup)
            self._unread |= {at for at in empty - self._unread if raw[at] and raw[at].strip()}
            if self._is_remark(row, raw):
                self._cells.notes["skipped as a total or a remark"].add(line)
            elif (digest := hash(tuple(raw))) in seen:
                self._cells.notes["skipped as a copy of an earlier row"].add(line)
            else:
                seen.add(digest)
                self._notice(Row(line, row), raw)
                self._group(Row(line, row), self._spool.put(Row(line, row)))
        if problems := self._table.problems:
            raise Unreadable(*problems)  # a broken row may belong to any product, so none is saved
        self._end_groups()
        return is_whole

    def _notice(self, row: Row, raw: list[str]) -> None:
        """Learns how the file writes amounts and dates."""
        for name in self._has & {"price", "sale_price"}:
            if name in row.cells:
                self._cells.notation.notice_amount(row.cells[name])
            elif any(map(str.isalpha, cell := raw[self._columns.places[name]].strip())):
                self._cells.note(row.line, name, f"is {cell!r}, not an amount, so it is unknown")
        for name in row.cells.keys() & {"sale_starts", "sale_ends"}:
            self._cells.notation.notice_date(row.cells[name])

    def _is_remark(self, row: dict[str, str], raw: list[str]) -> bool:
        """Whether the row is a total, a ruled line or a sentence below the table."""
        first, *others = filter(str.strip, raw)
        if not others and len(raw) > 2:
            return True
        if SUM.fullmatch(first.strip()):  # a product may be called Total
            return not any(name in self.KEY_FIELDS and row[name] != first.strip() for name in row)
        return not any(map(str.isalnum, "".join(raw)))

    def _products(self, rows: list[Row]) -> Iterator[Entry]:
        """Yields the product of these rows, or else the problem of each that is bad."""
        head, fields, variant_rows = self._product(rows)
        variants, problems = [], []
        lines: dict[frozenset[tuple[str, str]], int] = {}
        for row in variant_rows:
            try:
                variants.append(variant := VariantRecord(**self._variant(row, head)))
            except ValidationError as error:
                problems.append(BadLine(row.line, "; ".join(explain(error))))
            except BadLine as problem:
                problems.append(problem)
            else:
                same = frozenset([*variant.options.items(), ("", variant.external_id)])
                if (first := lines.setdefault(same, row.line)) != row.line:
                    problems.append(BadLine(row.line, f"it has the same options as line {first}"))
        if problems:
            yield from problems
            return
        fields = self._shared(head, variant_rows) | fields
        try:
            yield (
                head.line,
                ProductRecord(**fields, variants=self._offered(variant_rows, variants, head)),
            )
        except ValidationError as error:
            yield BadLine(head.line, "; ".join(explain(error)))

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

    def _sku(self, row: Row, name: str = "sku") -> str:
        if cells.is_rounded(sku := row.cells.get(name, "")):
            self._cells.read(row, name, cells.code)  # which says that its digits are lost
        return sku.removeprefix("'")

    def _price(self, row: Row, name: str = "price") -> Decimal | None:
        """Reads a price. One that is entered without tax often has more than three decimals."""
        price = self._cells.amount(row, name)
        return round(price, 3) if price and abs(price) < 10**12 else price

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
        stock = self._cells.read(row, "stock", self._count)
        sells_on = {**FLAGS, "continue": True, "notify": True, "deny": False}
        if stock is not None and stock <= 0 and self._word(row, "backorders", sells_on):
            self._cells.note(row.line, "stock", "has run out but is still sold, so it is unknown")
            return None
        return stock and max(stock, 0)  # it is negative once oversold

    def _count(self, cell: str) -> int:
        if cell.isascii() and cell.isdigit() and len(cell) < 10:
            return int(cell)
        try:
            number = self._cells.notation.amount(cell)
        except BadCell as error:
            if type(error) is not BadCell:
                raise
            raise BadCell(f"{cell!r:.60} is not a whole number") from error
        if number != int(number):
            raise BadCell(f"{cell!r:.60} is not a whole number")
        return int(number)


def _texts(raw: Sequence[str], places: dict[str, int]) -> Iterator[tuple[str, str]]:
    for name, at in places.items():
        if raw[at] and (text := cells.unprotected(raw[at])):
            yield name, text
