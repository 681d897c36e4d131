"""Reads an order's items and amounts from its rows.

A title often does not say whether an amount is the order's or one line's, so the sums decide.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal

from orders.importers import cells
from orders.importers.base import BadLine
from orders.importers.cells import CellReader, Fields, Row
from orders.importers.notation import BadCell
from orders.money import shares

PACKED_PARTS = {"name": "name", "sku": "sku", "quantity": "quantity", "total": "paid"}
PACKED_PARTS |= {"subtotal": "total", "sub_total": "total"}
RECORDED = ("name", "sku", "quantity", "unit_price", "paid")
ROUNDING = Decimal("0.05")
ZERO = Decimal(0)


class AmountReader:
    def __init__(self, reader: CellReader) -> None:
        self._reader, columns = reader, reader.columns
        self._suffixes = dict.fromkeys(
            name[len(name.split()[0]) :]
            for name in columns.places
            if name.startswith(("item_name", "item_sku", "packed_items"))
        )
        is_vague = not re.search("order|grand", columns.title("total"), re.IGNORECASE)
        self.may_total_lines = (
            is_vague and "total" in columns.places and "total" not in columns.chosen
        )
        self._totals_lines = False

    def study(self, orders: Iterable[Sequence[Row]]) -> None:
        """Decides that the total column holds line amounts if it often differs within an order."""
        differ = same = 0
        for rows in filter(self._has_total_on_each_line, orders):
            try:
                is_same = len({self._reader.amount(row, "total") for row in rows}) == 1
            except BadLine:
                continue  # it is reported with its order
            same, differ = same + is_same, differ + (not is_same)
        self._totals_lines = differ * 4 > same

    def with_order_total(self, rows: Sequence[Row]) -> Sequence[Row]:
        """Where each line has its own amount, gives every row their sum as its total."""
        if self._is_total_of_lines(rows):
            rows = [Row(line, row | {"line_amount": row["total"]}) for line, row in rows]
        elif any("total" in row.cells for row in rows):
            return rows
        if not all("line_amount" in row.cells for row in rows):
            return rows
        amount = sum(self._reader.amount(row, "line_amount") or ZERO for row in rows)
        total = f"{amount:.4f} {cells.currency(rows[0].cells['line_amount'])}"
        return [Row(line, row | {"total": total}) for line, row in rows]

    def fields(self, rows: Sequence[Row], order: Row, currency: str) -> Fields:
        items = [item for row in rows for item in self._items(row)]
        total = self._reader.amount(order, "total")
        shipping, tax = (self._charge(rows, name) for name in ("shipping_cost", "tax"))
        charges = [ZERO, shipping or ZERO, (shipping or ZERO) + (tax or ZERO)]  # tax may be inside
        for_goods = [] if total is None else [total - charge for charge in charges]
        discount = self._discount(rows, items, for_goods)
        _apply_line_discounts(items, discount or ZERO, currency)
        return {
            "total": total,
            "discount_code": order.cells.get("discount_code", "")[:200],
            "discount_amount": discount,
            "shipping_cost": shipping,
            "tax": tax,
            "items": [{name: item[name] for name in RECORDED} for item in items] or None,
        }

    def packed(self, row: Row) -> Fields:
        """Reads a row's item as a part of a parcel's contents."""
        name, sku = row.item or ("", "")
        quantity = self._reader.optional(row, "item_quantity", self._count)
        return {"sku": sku, "name": name, "quantity": quantity}

    def _has_total_on_each_line(self, rows: Sequence[Row]) -> bool:
        return len(rows) > 1 and all("total" in row.cells and row.item for row in rows)

    def _is_total_of_lines(self, rows: Sequence[Row]) -> bool:
        if not (self.may_total_lines and self._has_total_on_each_line(rows)):
            return False
        totals = [self._reader.amount(row, "total") for row in rows]
        listed = [self._item(row, "")["listed"] for row in rows]
        if totals == listed:
            return True
        if self._totals_lines:
            what = "was read as each line's amount, and added up"
            self._reader.note(rows[0].line, "total", f'{what}; if not, use --column "TITLE=total"')
        elif None in listed and len(set(totals)) == 1:
            what = "is the same on each line, and was read as the order's total"
            advice = 'use --column "TITLE=line_amount"'
            self._reader.note(rows[0].line, "total", f"{what}; if not, {advice}")
        return self._totals_lines

    def _optional_amounts(self, rows: Sequence[Row], name: str) -> list[Decimal | None]:
        if name not in self._reader.columns.places:
            return []
        amounts = (self._reader.optional(row, name, self._small_amount) for row in rows)
        return [amount and abs(amount) for amount in amounts]

    def _small_amount(self, cell: str) -> Decimal:
        if abs(amount := self._reader.notation.amount(cell)) >= 10**9:
            raise BadCell(cell)
        return round(amount, 3)

    def _charge(self, rows: Sequence[Row], name: str) -> Decimal | None:
        """Returns the order's shipping or tax. Amounts that differ between rows are added up."""
        amounts = [each for each in self._optional_amounts(rows, name) if each is not None]
        return sum(amounts, ZERO) if len(set(amounts)) > 1 else next(iter(amounts), None)

    def _discount(
        self, rows: Sequence[Row], items: list[Fields], for_goods: list[Decimal]
    ) -> Decimal | None:
        """Returns the order's discount if it fits the prices and the total.

        A `Discount` may be a rate, a line's or the order's, or already be in the prices.
        """
        given = self._optional_amounts(rows, "discount_amount")
        amounts = [each for each in given if each is not None]
        if not any(amounts):
            return next(iter(amounts), None)
        prices = [item["listed"] for item in items]
        can_check = bool(prices) and None not in prices

        def fits(discount: Decimal) -> bool:
            return can_check and any(abs(sum(prices) - discount - x) <= ROUNDING for x in for_goods)

        is_one = len(set(amounts)) == 1 and given[0] is not None
        if is_one and fits(amounts[0]):
            return amounts[0]
        if len(items) == len(rows) and fits(sum(amounts, ZERO)):
            for item, amount in zip(items, given, strict=True):
                item["discount"] = amount or ZERO
            return sum(amounts, ZERO)
        columns = self._reader.columns
        is_vague = columns.title("discount_amount").lower() == "discount"
        if is_one and not fits(ZERO) and (not is_vague or "discount_amount" in columns.chosen):
            return amounts[0]
        what = "does not fit the prices and the total, so it was left out"
        self._reader.note(rows[0].line, "discount_amount", what)
        return None

    def _items(self, row: Row) -> Iterator[Fields]:
        for suffix in self._suffixes:
            if packed := row.cells.get(f"packed_items{suffix}"):
                yield from (self._item(Row(row.line, item), "") for item in _unpacked(packed))
            elif f"item_name{suffix}" in row.cells or f"item_sku{suffix}" in row.cells:
                yield self._item(row, suffix)

    def _item(self, row: Row, suffix: str) -> Fields:
        reader = self._reader
        quantity = reader.read(row, f"item_quantity{suffix}", self._count)
        price = reader.amount(row, f"item_price{suffix}")
        paid = reader.amount(row, f"item_paid{suffix}")
        if price is None:
            listed = reader.amount(row, f"item_total{suffix}")
            if listed is None and not suffix:
                listed = reader.amount(row, "line_amount")
            price = listed / quantity if listed is not None and quantity else None
        else:
            listed = None if quantity is None else price * quantity
        discount = reader.optional(row, f"item_discount{suffix}", self._small_amount)
        return {
            "name": row.cells.get(f"item_name{suffix}"),
            "sku": row.cells.get(f"item_sku{suffix}"),
            "quantity": quantity,
            "unit_price": cells.three_decimals(price),
            "paid": cells.three_decimals(paid),
            "listed": listed,
            "discount": discount and abs(discount),
        }

    def _count(self, cell: str) -> int:
        if (number := self._reader.notation.whole_number(cell)) < 0:
            raise BadCell(f"{cell!r:.60} is not a whole number of items")
        return number


def _apply_line_discounts(items: list[Fields], whole: Decimal, currency: str) -> None:
    """Sets what each line cost: its price, less its own discount and its share of the rest."""
    if not any(item["discount"] for item in items):
        return
    if not all(item["listed"] is not None and 0 <= item["listed"] < 10**12 for item in items):
        return
    nets = [max(item["listed"] - (item["discount"] or ZERO), ZERO) for item in items]
    rest = max(whole - sum(item["discount"] or ZERO for item in items), ZERO)
    for item, net, share in zip(items, nets, shares(rest, nets, currency), strict=True):
        if item["paid"] is None:
            item["paid"] = cells.three_decimals(max(net - share, ZERO))


def _unpacked(cell: str) -> Iterator[dict[str, str]]:
    """Splits `name:Mug|quantity:2;name:Lamp|quantity:1` into the cells of two items."""
    for item in re.split(r";(?=\w+:[^|;]*\|)", cell):
        pairs = (pair.partition(":") for pair in item.split("|"))
        parts = {f"item_{PACKED_PARTS[k]}": v for k, _, v in pairs if k in PACKED_PARTS and v}
        yield parts or {"item_name": item}
