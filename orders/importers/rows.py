"""The rows of one order, as a record."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any, NamedTuple, TypeVar

from pydantic import ValidationError

from orders.importers import cells
from orders.importers.columns import Columns
from orders.importers.jsonl import explain
from orders.importers.notation import BadCell, Notation
from orders.importers.reading import BadLine
from orders.importers.status_words import StatusWords
from orders.numbers import plain, tracking_key
from orders.recency import ORDER_STAGE
from orders.records import RowRecord
from orders.statuses import OrderStatus

Value = TypeVar("Value")
Fields = dict[str, Any]

MILESTONES = ("paid_at", "shipped_at", "cancelled_at")
STATUSES = ("status", "payment_status", "fulfilment_status")
SAME_ON_EVERY_ROW = ("email", "total", "ship_line1", *STATUSES)
PLACE = ("line1", "line2", "city", "region", "postal_code", "country")
PACKED_PARTS = {"name": "name", "sku": "sku", "quantity": "quantity", "sub_total": "total"}
PACKED_PARTS |= {"subtotal": "total"}


class Row(NamedTuple):
    line: int
    cells: dict[str, str]  # those that are not empty, by field


@dataclass
class RowReader:
    columns: Columns
    notation: Notation
    words: StatusWords
    rounded_phones: set[int] = field(default_factory=set)  # their lines

    def __post_init__(self) -> None:
        self._is_tracking_file = self.columns.is_tracking_file
        self._item_suffixes = dict.fromkeys(
            name[len(name.split()[0]) :]
            for name in self.columns.places
            if name.startswith(("item_name", "item_sku", "packed_items"))
        )

    def record(self, rows: Sequence[Row]) -> RowRecord:
        order = self._merged(self._with_order_total(rows))
        parcels = {tracking_key(p["tracking_number"]): p for r in rows for p in self._parcels(r)}
        fields: Fields = {
            "number": self._read(order, "number", cells.order_number),
            "milestones": [],
        }
        if self._is_tracking_file:
            fields["status"] = None if parcels else self._fate(order)
        else:
            fields |= self._order(order, bool(parcels))
            fields["items"] = [item for row in rows for item in self._items(row)] or None
        fields["shipments"] = list(parcels.values()) or None
        try:
            return RowRecord.model_validate(fields)
        except ValidationError as error:
            raise BadLine(order.line, "; ".join(explain(error))) from error

    def _with_order_total(self, rows: Sequence[Row]) -> Sequence[Row]:
        """A plain `Total` is the row's own if it is quantity times price on every row."""
        has_own = len(rows) > 1 and all("total" in row.cells for row in rows)
        if not has_own or re.search("order|grand", self.columns.title("total"), re.IGNORECASE):
            return rows
        totals = [self._read(row, "total", self.notation.amount) or 0 for row in rows]
        items = [self._item(row, "") for row in rows]
        if totals != [(item["unit_price"] or 0) * (item["quantity"] or 1) for item in items]:
            return rows
        total = f"{sum(totals):.4f} {cells.currency(rows[0].cells['total'])}"
        return [Row(line, row | {"total": total}) for line, row in rows]

    def _merged(self, rows: Sequence[Row]) -> Row:
        """What is true of the whole order may stand on its first row only, or on every row."""
        merged: dict[str, str] = {}
        for line, row in rows:
            for name in SAME_ON_EVERY_ROW if merged and not self._is_tracking_file else ():
                if name in row and name in merged and self._differ(name, row[name], merged[name]):
                    raise BadLine(
                        line,
                        f"{self.columns.title(name)}: {row[name]!r:.60}, but an earlier row of "
                        f"order {row['number']:.64} (from line {rows[0].line}) has "
                        f"{merged[name]!r:.60}",
                    )
            merged = row | merged
        return Row(rows[0].line, merged)

    def _differ(self, name: str, one: str, other: str) -> bool:
        if name == "total" and one != other:
            try:
                return self.notation.amount(one) != self.notation.amount(other)
            except BadCell:
                return True
        return one != other and plain(one).casefold().strip(".") != plain(other).casefold().strip(
            "."
        )

    def _order(self, order: Row, has_parcels: bool) -> Fields:
        text = order.cells
        dates = {
            name: self._read(order, name, self.notation.moment)
            for name in MILESTONES
            if name in text
        }
        name, recipient = _full_name(text, ""), _full_name(text, "ship_")
        currency = plain(text.get("currency", ""))
        return {
            "placed_at": self._read(order, "placed_at", self.notation.moment),
            "updated_at": self._read(order, "updated_at", self.notation.moment),
            "milestones": [date for date in dates.values() if date],
            "status": self._status(order, has_parcels),
            "currency": currency
            if currency.isalpha() and len(currency) > 2
            else cells.currency(currency or text.get("total", "")),
            "total": self._read(order, "total", self.notation.amount),
            "refunds": self._refunds(order),
            "customer": {
                "email": cells.email(text.get("email", "")),
                "name": name or recipient,
                "phone": self._phone(order),
            },
            "shipping_address": _address(text, recipient or name),
        }

    def _status(self, order: Row, has_parcels: bool) -> OrderStatus | None:
        """The furthest that any column puts it, but a cancelled order is called so if refunded."""
        own = self._read(order, "status", self.words.order)
        payment = self._read(order, "payment_status", self.words.payment)
        fulfilment = self._read(order, "fulfilment_status", self.words.order)
        signs = [status for status in (own, payment, fulfilment) if status]
        if not has_parcels and "parcel_status" in order.cells:
            signs += filter(None, [self.words.known(order.cells["parcel_status"])])
        if payment is OrderStatus.PENDING and not own:
            signs = [OrderStatus.PENDING, *(sign for sign in signs if not sign.unshipped)]
        if "cancelled_at" in order.cells or OrderStatus.CANCELLED in signs:
            return OrderStatus.CANCELLED
        if has_parcels or ("shipped_at" in order.cells and own is not OrderStatus.PENDING):
            signs.append(OrderStatus.SHIPPED)
        elif not signs and ("paid_at" in order.cells or "shipped_at" in self.columns.places):
            signs.append(OrderStatus.PROCESSING)
        return max(signs, key=ORDER_STAGE.__getitem__, default=None)

    def _fate(self, order: Row) -> OrderStatus | None:
        """A tracking file's row with no number may still say what became of the order."""
        status = self.words.known(order.cells.get("status", ""))
        is_about_label = "tracking_number" in order.cells
        return status if status and not status.unshipped and not is_about_label else None

    def _refunds(self, order: Row) -> list[Fields] | None:
        if (amount := self._read(order, "refunded", self.notation.amount)) is None:
            return None
        return [{"amount": abs(amount)}] if amount else []

    def _phone(self, order: Row) -> str:
        for name in ("phone", "bill_phone", "ship_phone"):
            if cells.is_rounded(phone := order.cells.get(name, "")):
                self.rounded_phones.add(order.line)
            elif phone:
                return phone.removesuffix(".0")
        return ""

    def _items(self, row: Row) -> Iterator[Fields]:
        for suffix in self._item_suffixes:
            if packed := row.cells.get(f"packed_items{suffix}"):
                yield from (self._item(Row(row.line, item), "") for item in _unpacked(packed))
            elif f"item_name{suffix}" in row.cells or f"item_sku{suffix}" in row.cells:
                yield self._item(row, suffix)

    def _item(self, row: Row, suffix: str) -> Fields:
        quantity = self._read(row, f"item_quantity{suffix}", self._count)
        price = self._read(row, f"item_price{suffix}", self.notation.amount)
        if price is None:
            total = self._read(row, f"item_total{suffix}", self.notation.amount)
            price = None if total is None else total / (quantity or 1)
        return {
            "name": row.cells.get(f"item_name{suffix}"),
            "sku": row.cells.get(f"item_sku{suffix}"),
            "quantity": quantity,
            "unit_price": price if price is None else _three_decimals(price),
        }

    def _count(self, cell: str) -> int:
        if cell.isascii() and cell.isdigit() and len(cell) < 10:
            return int(cell)
        number = self.notation.amount(cell)
        if number < 0 or number != int(number):
            raise BadCell(f"{cell!r:.60} is not a whole number of items")
        return int(number)

    def _parcels(self, row: Row) -> Iterator[Fields]:
        if not (numbers := self._read(row, "tracking_number", cells.tracking_numbers)):
            return
        is_parcels = self._is_tracking_file and "parcel_status" not in row.cells
        column = "status" if is_parcels else "parcel_status"
        status = self._read(row, column, self.words.parcel)
        if status is None and column in row.cells:
            return
        due = self._read(row, "estimated_delivery", self.notation.moment)
        for number in numbers:
            yield {
                "tracking_number": number,
                "carrier": row.cells.get("carrier"),
                "tracking_url": cells.link(row.cells.get("tracking_url", "")) * (len(numbers) == 1),
                "status": status,
                "estimated_delivery": due and due.date(),
            }

    def _read(self, row: Row, name: str, reader: Callable[[str], Value]) -> Value | None:
        try:
            return reader(row.cells[name]) if name in row.cells else None
        except BadCell as error:
            raise BadLine(row.line, f"{self.columns.title(name)}: {error}") from error


def _full_name(text: dict[str, str], prefix: str) -> str:
    parts = (text.get(f"{prefix}first_name", ""), text.get(f"{prefix}last_name", ""))
    return text.get(f"{prefix}name") or " ".join(parts).strip()


def _address(text: dict[str, str], name: str) -> Fields | None:
    """WooCommerce leaves the shipping address empty when it is the billing address."""
    for prefix in ("ship_", "bill_"):
        if place := {part: text[prefix + part] for part in PLACE if prefix + part in text}:
            country = cells.country(place.get("country", ""))
            postcode = cells.postcode(place.get("postal_code", ""), country)
            return place | {"name": name, "country": country, "postal_code": postcode}
    return None


def _unpacked(cell: str) -> Iterator[dict[str, str]]:
    """`name:Mug|quantity:2;name:Lamp|quantity:1` as the cells of two items."""
    for item in re.split(r";(?=\w+:[^|;]*\|)", cell):
        pairs = (pair.partition(":") for pair in item.split("|"))
        parts = {f"item_{PACKED_PARTS[k]}": v for k, _, v in pairs if k in PACKED_PARTS and v}
        yield parts or {"item_name": item}


def _three_decimals(price: Decimal) -> Decimal:
    """A unit price is often a line's total divided by its quantity."""
    return round(price, 3) if abs(price) < 10**12 else price
