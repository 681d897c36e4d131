"""Reads WooCommerce's product export, in which a variation's row names its parent.

A plain list with a product on each row is read as an export of simple products.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime, time, timedelta
from decimal import Decimal

from django.db.models import Count
from django.utils import timezone

from config.lib.tables import Rows, Table
from orders.catalogue.importers.product_tables import FLAGS, ProductTable
from orders.catalogue.importers.shopify import STATUSES
from orders.catalogue.records import VariantRecord, combinations
from orders.importers import cells
from orders.importers.base import BadLine, Options, Span
from orders.importers.cells import Fields, Row
from orders.importers.columns import Columns
from orders.importers.notation import BadCell
from orders.importers.shop_currency import ShopCurrency
from orders.models import Variant
from orders.numbers import plain

PUBLISHED: dict[str, bool | None] = {**FLAGS, "-1": False, "2": False}  # a draft, and in review
IN_STOCK: dict[str, bool | None] = {**FLAGS, "instock": True, "outofstock": False}
IN_STOCK |= {"backorder": None, "onbackorder": None}
BETWEEN_VALUES = re.compile(r"(?<!\\),")
LINE_END = re.compile(r"(\\?)\\n")


class WooCommerceTable(ProductTable):
    kind = "a product table"
    KEY_FIELDS = {"id", "name", "sku", "parent"}

    def __init__(
        self, table: Table, columns: Columns, options: Options, currency: ShopCurrency
    ) -> None:
        super().__init__(table, columns, options, currency)
        self._parents: dict[str, list[str]] = defaultdict(list)  # keys of `_spans`, by id and SKU
        self._variations: list[tuple[int, str, Span]] = []
        # In a plain list, an `ID` may only count the rows.
        self._is_export = bool(self._has & {"parent", "published"} or "id" in columns.chosen)
        is_flat = "parent" not in self._has
        self._variant_skus = _skus_of_variants() if is_flat else set()

    def _group(self, row: Row, span: Span) -> None:
        given = row.cells
        if "variation" in _kind(row) or ("parent" in given and "type" not in given):
            self._variations.append((row.line, given.get("parent", ""), span))
            return
        key = str(row.line)
        if "id" in given:
            same = self._parents[f"id:{_number(given['id'])}"]
            if same and self._is_export:
                cause = f"line {same[0]} has the same {self._columns.title('id')}"
                self._strays.append(BadLine(row.line, cause))
                return
            same.append(key)
        self._spans[key].append(span)
        if "sku" in given:
            self._parents[given["sku"].removeprefix("'").lower()].append(key)

    def _load(self, rows: Rows) -> None:
        """Joins each variation to its parent once all rows are read, since it may come first."""
        super()._load(rows)
        title = self._columns.title("parent")
        for line, parent, span in self._variations:
            name = re.sub(r"^id: +", "id:", parent.removeprefix("'").lower())
            keys = self._parents.get(name) or self._parents.get(f"id:{_number(name)}", [])
            if len(keys) == 1:
                self._spans[keys[0]].append(span)
                continue
            cause = f"{title}: {parent!r:.60} is not in the file; export it with its variations"
            if keys:
                cause = f"{title}: {parent!r:.60} could be line {keys[0]} or line {keys[1]}"
            self._strays.append(BadLine(line, cause if parent else f"{title} is empty"))

    def _product(self, rows: list[Row]) -> tuple[Row, Fields, list[Row]]:
        head, *variations = rows
        given = head.cells
        signs = [self._word(head, "published", PUBLISHED)]
        if "published" not in self._has:
            signs = [self._word(head, "status", {**STATUSES, "publish": True, "inactive": False})]
        # A draft's variations are all marked as drafts, but a disabled one is marked as private.
        variants = [row for row in variations if self._is_enabled(row, bool(signs[0]))]
        is_hidden = given.get("visibility", "").lower() == "hidden"
        # A grouped product is only a page that lists others.
        if is_hidden or "grouped" in _kind(head) or (variations and not variants):
            signs.append(False)
        if not variations and "variable" in _kind(head):
            self._cells.notes["a variable product with no variations in the file"].add(head.line)
        elif self._sku(head) in self._variant_skus:  # it would replace all the other variants
            cause = f"{self._sku(head)} is one of a product's variants, which a plain list lacks"
            raise BadLine(head.line, f"{cause}; use the store's whole export or JSON Lines")
        elif not variations:
            variants = [head]
        texts = [_with_line_ends(given.get(f, "")) for f in ("short_description", "description")]
        tags = [*_values(given.get("tags", "")), *_values(given.get("brand", ""))]
        fields: Fields = {
            "external_id": self._id(head),
            "description": self._description(texts, dict(self._details(head, variations))),
            "tags": self._tags(tags, _values(given.get("categories", ""))),
            "for_sale": None if signs == [None] else False not in signs,
        }
        if fields["external_id"] and self._options.shop_url:
            fields["url"] = f"{self._options.shop_url}/?p={fields['external_id']}"
        return head, fields, variants

    def _variant(self, row: Row, head: Row) -> Fields:
        # An order shows the parent's SKU for a variation that has none.
        fields: Fields = {"sku": self._sku(row) or self._sku(head)}
        if row is head:
            fields["options"] = {}
        else:
            fields["external_id"] = self._id(row)
            if self._option_numbers:
                fields["options"] = {
                    name: cell.replace("\\,", ",") for name, cell, _ in self._attributes(row)
                }
        price = self._current_price(row)
        if price is not None or "price" in self._has:
            fields["price"] = price
        if self._has & {"stock", "in_stock"}:
            fields |= self._availability(row, head)
        return fields

    def _offered(
        self, rows: list[Row], variants: list[VariantRecord], head: Row
    ) -> list[VariantRecord]:
        """Lists a variation that takes any size once for each size that no other one has."""
        offered = {name: _values(cell) for name, cell, _ in self._attributes(head)}
        seen, listed = {frozenset(variant.options.items()) for variant in variants}, []
        for row, variant in zip(rows, variants, strict=True):
            names = [] if row is head else [name for name, _, _ in self._attributes(row)]
            if len(names) == len(variant.options):
                listed.append(variant)
                continue
            for options in combinations(variant.options, {n: offered.get(n, []) for n in names}):
                if options == variant.options or frozenset(options.items()) not in seen:
                    seen.add(frozenset(options.items()))
                    fields = variant.model_dump(exclude_unset=True) | {"options": options}
                    listed.append(VariantRecord(**fields))
        return listed

    def _id(self, row: Row) -> str | None:
        return self._cells.read(row, "id", cells.code) if self._is_export else None

    def _is_enabled(self, variation: Row, is_published: bool) -> bool:
        if self._word(variation, "published", PUBLISHED) is not False:
            return True
        if not is_published and variation.cells["published"].startswith("-"):
            return True
        self._cells.notes["left out as a variation that is not enabled"].add(variation.line)
        return False

    def _attributes(self, row: Row) -> Iterator[tuple[str, str, bool]]:
        """Yields each attribute's name and values, and whether the product's page shows it."""
        for number in self._option_numbers:
            if name := row.cells.get(f"option{number}_name"):
                values = row.cells.get(f"option{number}_value", "")
                yield (
                    name,
                    values,
                    self._word(row, f"option{number}_visible", FLAGS) is not False,
                )

    def _details(self, head: Row, variations: list[Row]) -> Iterator[tuple[str, str]]:
        """Yields the attributes that are no option, and those of which a variation takes any."""
        chosen = [{name: value for name, value, _ in self._attributes(row)} for row in variations]
        for name, values, is_visible in self._attributes(head):
            is_option = any(name in each for each in chosen)
            is_fixed = is_option and all(each.get(name) for each in chosen)
            if values and not is_fixed and (is_visible or is_option):
                yield name, ", ".join(_values(values))

    def _current_price(self, row: Row) -> Decimal | None:
        regular, sale = self._price(row), self._price(row, "sale_price")
        if sale is None or (regular is not None and sale >= regular):
            return regular
        now = timezone.now()
        starts, ends = (
            self._cells.read(row, f, self._moment) for f in ("sale_starts", "sale_ends")
        )
        if ends and timezone.localtime(ends).time() == time.min:
            ends += timedelta(days=1)  # a sale lasts through its last day
        if any(moment and moment > now for moment in (starts, ends)):
            what = "starts or ends later; import the file again then, or the price will be wrong"
            self._cells.note(row.line, "sale_price", what)
        return regular if (starts and now < starts) or (ends and ends <= now) else sale

    def _moment(self, cell: str) -> datetime:
        moment = self._cells.notation.moment(cell)
        if not 1900 < moment.year < 3000:
            raise BadCell(f"{cell!r:.60} is not a likely date")
        return moment if moment.tzinfo else timezone.make_aware(moment)

    def _availability(self, row: Row, head: Row) -> Fields:
        """Returns the variant's own count, or else its parent's, which all its variants share."""
        if "external" in _kind(row):  # another shop sells it, and it is always marked as in stock
            return {"stock": None}
        counted = head if row.cells.get("stock", "parent").lower() == "parent" else row
        stock, available = self._stock(counted), self._word(row, "in_stock", IN_STOCK)
        if stock is not None and not (stock > 0 and available is False):
            return {"stock": stock}
        is_on_backorder = stock is None and "stock" in counted.cells
        return {"stock": None, "available": None if is_on_backorder and available else available}


def _skus_of_variants() -> set[str]:
    """Returns the stored SKUs of the products that have several variants."""
    sizes = Variant.objects.order_by().values("product").annotate(size=Count("pk"))
    variants = Variant.objects.filter(product__in=sizes.filter(size__gt=1).values("product"))
    return set(variants.values_list("sku", flat=True)) - {""}


def _kind(row: Row) -> str:
    return row.cells.get("type", "").lower()


def _number(cell: str) -> str:
    """Undoes a spreadsheet's `1,024` or `1024.0`."""
    return cell if cells.is_rounded(plain(cell)) else cells.code(cell)


def _values(cell: str) -> list[str]:
    values = (value.replace("\\,", ",").strip() for value in BETWEEN_VALUES.split(cell))
    return [value for value in values if value]


def _with_line_ends(text: str) -> str:
    r"""The export writes a line end as `\n`, and the text `\n` as `\\n`."""
    return LINE_END.sub(lambda match: "\\n" if match[1] else "\n", text)
