"""Turns the rows of one order into an order record."""

from collections.abc import Iterator, Sequence
from datetime import datetime

from orders.importers import cells
from orders.importers.amounts import AmountReader
from orders.importers.base import BadLine
from orders.importers.cells import CellReader, Fields, Row
from orders.importers.jsonl import validated
from orders.importers.notation import BadCell
from orders.importers.shop_currency import ShopCurrency
from orders.importers.status_words import StatusWords
from orders.numbers import plain, tracking_key
from orders.records import RowRecord
from orders.records.recency import ORDER_STAGE
from orders.statuses import OrderStatus, ShipmentStatus

MILESTONES = ("paid_at", "shipped_at", "cancelled_at")
STATUSES = ("status", "payment_status", "fulfilment_status")
SAME_ON_EVERY_ROW = ("email", "total", "ship_line1", *STATUSES)
PLACE = ("line1", "line2", "city", "region", "postal_code", "country")
DELIVERY_DATES = ("delivered_at", "delivery_date")


class RowReader:
    def __init__(self, reader: CellReader, words: StatusWords, currency: ShopCurrency) -> None:
        self.columns, self.notation, self.words = reader.columns, reader.notation, words
        self.amounts = AmountReader(reader)
        self._cells, self._read, self._currency = reader, reader.read, currency
        self._is_tracking_file = self.columns.is_tracking_file

    def record(self, rows: Sequence[Row]) -> RowRecord:
        tells_contents = self._tells_contents(rows)
        rows = self.amounts.with_order_total(self._with_order_status(rows))
        order = self._merged(rows)
        found: dict[str, Fields] = {}
        for row in rows:
            for parcel in self._parcels(row):
                known = found.setdefault(tracking_key(parcel["tracking_number"]), {})
                known.update({name: value for name, value in parcel.items() if value})
                if tells_contents and row.item:
                    known.setdefault("items", []).append(self.amounts.packed(row))
        parcels = list(found.values())
        fields: Fields = {
            "number": self._read(order, "number", cells.order_number),
            "milestones": [],
        }
        if not parcels and (scans := self._delivery(order)):
            parcels = [{"carrier": order.cells.get("carrier"), "events": scans}]
        if self._is_tracking_file:
            fields["status"] = None if parcels else self._untracked_status(order)
        else:
            fields |= self._order(order, parcels)
            fields |= self.amounts.fields(rows, order, fields["currency"] or self._currency.code)
        fields["shipments"] = parcels or None
        return validated(RowRecord, fields, order.line)

    def _tells_contents(self, rows: Sequence[Row]) -> bool:
        """Whether each item's row names its one parcel, or shows that the item has not shipped.

        An empty cell alone shows nothing, since many exports fill only an order's first row.
        """
        if "tracking_number" not in self.columns.places:
            return False
        numbers, words = set(), set()
        for row in (row for row in rows if row.item):
            own = self._read(row, "tracking_number", cells.tracking_numbers) or []
            if len(own) > 1 or not (own or self._is_tracking_file or self._has_not_left(row)):
                return False
            numbers.add("".join(own))
            words |= {row.cells.get(name, "").lower() for name in ("status", "fulfilment_status")}
        # A partly shipped order may repeat its one number beside the items that are still to go.
        is_partial = not self._is_tracking_file and any("partial" in word for word in words)
        return len(numbers) > 1 or not is_partial

    def _has_not_left(self, row: Row) -> bool:
        status = self.words.known(row.cells.get("status", ""))
        return bool(status and (status.unshipped or status is OrderStatus.CANCELLED))

    def _with_order_status(self, rows: Sequence[Row]) -> Sequence[Row]:
        """Derives the order's status from its lines' statuses, and drops the cancelled lines."""
        if self._is_tracking_file:  # its statuses are those of parcels
            return rows
        words = {row.cells.get("status") for row in rows}
        items = {row.item for row in rows} - {None}
        if len(words) == 1 or None in words or len(items) < len(rows):
            return rows
        statuses = [self._read(row, "status", self.words.order) for row in rows]
        live = {status for status in statuses if status and not status.closed}
        if not live or OrderStatus.UNKNOWN in live:
            return rows
        status = max(live, key=ORDER_STAGE.__getitem__)
        is_partly_delivered = status is OrderStatus.DELIVERED and len(live) > 1
        kept = []
        for (line, row), own in zip(rows, statuses, strict=True):
            if own is OrderStatus.CANCELLED:
                self._cells.note(
                    line, "status", "says that this item was cancelled, so it was left out"
                )
                continue
            if is_partly_delivered and "tracking_number" not in row:
                row = {name: cell for name, cell in row.items() if name not in DELIVERY_DATES}
            kept.append(Row(line, row | {"status": "shipped" if is_partly_delivered else status}))
        return kept

    def _merged(self, rows: Sequence[Row]) -> Row:
        """Joins the rows into one. The order's own cells may be on the first row or on all."""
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
        if one == other:
            return False
        if name == "total":
            try:
                return self.notation.amount(one) != self.notation.amount(other)
            except BadCell:
                return True
        return plain(one).casefold().strip(".") != plain(other).casefold().strip(".")

    def _order(self, order: Row, parcels: list[Fields]) -> Fields:
        text = order.cells
        dates = {
            name: self._read(order, name, self.notation.moment)
            for name in MILESTONES
            if name in text
        }
        name, recipient = _full_name(text, ""), _full_name(text, "ship_")
        currency = self._read(order, "currency", cells.named_currency)
        return {
            "placed_at": self._read(order, "placed_at", self.notation.moment),
            "updated_at": self._read(order, "updated_at", self.notation.moment),
            "milestones": [date for date in dates.values() if date],
            "status": self._status(order, parcels),
            "currency": currency or cells.currency(text.get("total") or text.get("item_price", "")),
            "refunds": self._refunds(order),
            "payment_method": text.get("payment_method"),
            "note": text.get("note"),
            "customer": {
                "email": cells.email(text.get("email", "")),
                "name": name or recipient,
                "phone": self._phone(order),
            },
            "shipping_address": _address(text, recipient or name),
        }

    def _status(self, order: Row, parcels: list[Fields]) -> OrderStatus | None:
        """Returns the furthest status that any column shows. Cancelled outranks refunded."""
        own = self._read(order, "status", self.words.order)
        payment = self._read(order, "payment_status", self.words.payment)
        fulfilment = self._read(order, "fulfilment_status", self.words.order)
        signs = [status for status in (own, fulfilment) if status]
        if not parcels and "parcel_status" in order.cells:
            signs += filter(None, [self.words.known(order.cells["parcel_status"])])
        if payment and not payment.unshipped:
            signs.append(payment)
        if "cancelled_at" in order.cells or OrderStatus.CANCELLED in signs:
            return OrderStatus.CANCELLED
        if parcels and all("events" in parcel for parcel in parcels):
            signs.append(OrderStatus.DELIVERED)
        elif parcels or ("shipped_at" in order.cells and own is not OrderStatus.PENDING):
            signs.append(OrderStatus.SHIPPED)
        status = max(signs, key=ORDER_STAGE.__getitem__, default=None)
        # A payment does not show whether an order has left, only which kind of unshipped it is.
        if not (status.unshipped if status else self.columns.shows_shipping):
            return status
        if payment is OrderStatus.PENDING and not own:
            return OrderStatus.PENDING
        if payment is OrderStatus.PROCESSING:
            return OrderStatus.PROCESSING
        is_unpaid = "paid_at" in self.columns.places and "paid_at" not in order.cells
        return status or (OrderStatus.PENDING if is_unpaid else OrderStatus.PROCESSING)

    def _untracked_status(self, order: Row) -> OrderStatus | None:
        """Returns the order's status from a tracking file's row that has no tracking number."""
        status = self.words.known(order.cells.get("status", ""))
        is_about_label = "tracking_number" in order.cells or order.item
        return status if status and not status.unshipped and not is_about_label else None

    def _refunds(self, order: Row) -> list[Fields] | None:
        if (amount := self._read(order, "refunded", self.notation.amount)) is None:
            return None
        return [{"amount": abs(amount)}] if amount else []

    def _phone(self, order: Row) -> str:
        for name in ("phone", "bill_phone", "ship_phone"):
            if phone := order.cells.get(name):
                if not cells.is_rounded(phone):
                    return phone.removesuffix(".0")
                self._cells.note(order.line, name, "was rounded by a spreadsheet, and left out")
        return ""

    def _parcels(self, row: Row) -> Iterator[Fields]:
        if not (numbers := self._read(row, "tracking_number", cells.tracking_numbers)):
            return
        is_parcels = self._is_tracking_file and "parcel_status" not in row.cells
        column = "status" if is_parcels else "parcel_status"
        status = self._read(row, column, self.words.parcel)
        if status is None and column in row.cells:
            return
        due = self._read(row, "estimated_delivery", self.notation.moment)
        scans = self._delivery(row)
        for number in numbers:
            yield {
                "tracking_number": number,
                "carrier": row.cells.get("carrier"),
                "tracking_url": cells.link(row.cells.get("tracking_url", "")) * (len(numbers) == 1),
                "status": status,
                "estimated_delivery": due and due.date(),
                "events": scans,
            }

    def _delivery(self, row: Row) -> list[Fields]:
        """Turns the day of delivery into a scan, from which the return window is counted."""
        at: datetime | None = self._read(row, "delivered_at", self.notation.moment)
        if not at and "delivery_date" in row.cells:
            words = (row.cells.get(name, "") for name in (*STATUSES, "parcel_status"))
            if OrderStatus.DELIVERED in map(self.words.known, words):
                at = self._cells.optional(row, "delivery_date", self.notation.moment)
        return [{"at": at, "status": ShipmentStatus.DELIVERED}] if at else []


def _full_name(text: dict[str, str], prefix: str) -> str:
    parts = (text.get(f"{prefix}first_name", ""), text.get(f"{prefix}last_name", ""))
    return text.get(f"{prefix}name") or " ".join(parts).strip()


def _address(text: dict[str, str], name: str) -> Fields | None:
    """Returns the shipping address, or the billing one, for which WooCommerce leaves it empty."""
    for prefix in ("ship_", "bill_"):
        if place := {part: text[prefix + part] for part in PLACE if prefix + part in text}:
            country = cells.country(place.get("country", ""))
            postcode = cells.postcode(place.get("postal_code", ""), country)
            return place | {"name": name, "country": country, "postal_code": postcode}
    return None
