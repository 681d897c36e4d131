"""Reads Shopify's product export, in which the rows of a product share its handle."""

from urllib.parse import quote

from orders.catalogue.importers.product_tables import FLAGS, ProductTable
from orders.importers.base import BadLine, Span
from orders.importers.cells import Fields, Row

STATUSES: dict[str, bool | None] = {"active": True, **FLAGS}
STATUSES |= dict.fromkeys(("draft", "archived", "unlisted"), False)
OF_A_VARIANT = {"sku", "price", "stock", "option1_value"}  # a row with none only adds an image


class ShopifyTable(ProductTable):
    kind = "Shopify's product export"
    KEY_FIELDS = {"handle", "name", "sku", "option1_value"}

    def _group(self, row: Row, span: Span) -> None:
        if key := row.cells.get("handle") or row.cells.get("name"):
            self._spans[key.lower()].append(span)
        elif not OF_A_VARIANT.isdisjoint(row.cells):
            self._strays.append(BadLine(row.line, f"{self._columns.title('handle')} is empty"))

    def _product(self, rows: list[Row]) -> tuple[Row, Fields, list[Row]]:
        head, *named = [row for row in rows if "name" in row.cells] or rows[:1]
        if other := next((row for row in named if row.cells["name"] != head.cells["name"]), None):
            raise BadLine(other.line, f"line {head.line} has the same handle and another title")
        # Sorting can put a row that only repeats the title before the one with the rest.
        head = Row(head.line, {f: cell for row in [*named, head] for f, cell in row.cells.items()})
        given, handle = head.cells, head.cells.get("handle", "")
        options = {given.get(f"option{n}_name", "").casefold() for n in self._option_numbers}
        details = {
            label: cell.replace("; ", ", ")
            for field, cell in given.items()
            if (label := field.removeprefix("detail ")) != field and label.casefold() not in options
        }
        signs = [self._word(head, "status", STATUSES), self._word(head, "published", FLAGS)]
        tags = [*given.get("tags", "").split(","), given.get("type", ""), given.get("brand", "")]
        texts = [given.get("short_description", ""), given.get("description", "")]
        fields: Fields = {
            "handle": handle,
            "description": self._description(texts, details),
            "tags": self._tags(tags, [given.get("categories", "").rpartition(">")[2]]),
            "for_sale": None if signs == [None, None] else False not in signs,
        }
        if handle and self._options.shop_url:
            fields["url"] = f"{self._options.shop_url}/products/{quote(handle)}"
        return head, fields, [row for row in rows if not OF_A_VARIANT.isdisjoint(row.cells)]

    def _variant(self, row: Row, head: Row) -> Fields:
        fields: Fields = {"sku": self._sku(row)}
        if self._option_numbers:
            fields["options"] = self._choices(row, head)
        if "price" in self._has:
            fields["price"] = self._price(row)
        if "tracker" in self._has and "tracker" not in row.cells:
            fields["stock"] = None
            self._cells.note(row.line, "tracker", "is empty, so the stock is unknown")
        elif "stock" in self._has:
            fields["stock"] = self._stock(row)
        return fields

    def _choices(self, row: Row, head: Row) -> dict[str, str]:
        options = {}
        for number in self._option_numbers:
            field = f"option{number}_name"
            name = head.cells.get(field) or row.cells.get(field, "")
            value = row.cells.get(f"option{number}_value", "")
            if value.lower() == "default title" or (name + value).lower() == "titledefault":
                continue
            if value and not name:
                cause = f"{self._columns.title(field)} is empty on the product's first row"
                raise BadLine(row.line, cause)
            if value:
                options[name] = value
        return options
