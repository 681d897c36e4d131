"""What the columns of an order file mean, by their titles."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from orders.importers.tables import plain
from orders.importers.texts import Unreadable

# Each field's titles, the most telling first. Case, spaces and punctuation do not matter.
TITLES = {
    "number": """order number, order no, order nr, order num, order name, order, order reference,
        order ref, order id, order code, sales record number, bestellnummer, nomor pesanan,
        no pesanan, mã đơn hàng, 订单号, 訂單編號, number, reference, id""",
    "placed_at": """placed at, order date, date ordered, ordered at, order created at, created at,
        sale date, purchase date, date created, date placed, placed on, ordered on, bestelldatum,
        placed, created, date""",
    "updated_at": "updated at, last updated, date modified, modified date, modification date",
    "paid_at": "paid at, paid date, date paid, paid on",
    "shipped_at": """fulfilled at, shipped at, date shipped, shipped date, shipped on, ship date,
        completed date, date completed""",
    "cancelled_at": "cancelled at, canceled at, date cancelled, cancelled date",
    "status": "order status, status",
    "payment_status": "financial status, payment status",
    "fulfilment_status": "fulfillment status, fulfilment status",
    "currency": "order currency, currency, currency code",
    "total": """order total, order total amount, grand total, total, total amount, total price,
        order amount, amount, order value, gesamtbetrag""",
    "refunded": """refunded amount, amount refunded, order refund amount, refund amount,
        total refunded, refund total""",
    "email": """email, customer email, email address, billing email, email billing, buyer email,
        billing email address, contact email, customer email address""",
    "name": """customer name, full name, billing name, full name billing, billing full name,
        buyer name, customer, name""",
    "first_name": "billing first name, first name billing, customer first name, first name",
    "last_name": "billing last name, last name billing, customer last name, last name, surname",
    "phone": "phone, customer phone, phone number, telephone, buyer phone, mobile",
    "item_name": """lineitem name, item name, product name, item title, product title,
        item product name, product, item, items, products""",
    "item_sku": "lineitem sku, item sku, product sku, item product sku, sku",
    "item_quantity": "lineitem quantity, item quantity, quantity, qty, quantity refund",
    "item_price": """lineitem price, unit price, item unit price, item price, item cost,
        product price, price per unit, price""",
    "item_total": "item subtotal, line total, item total",
    "carrier": """carrier, shipping carrier, tracking company, tracking provider, carrier name,
        courier, shipping provider, shipping company name""",
    "tracking_number": """tracking number, tracking numbers, tracking no, tracking nr, tracking num,
        tracking code, carrier tracking code, shipment tracking number, tracking id, tracking,
        waybill, waybill number, awb, awb number, consignment number, sendungsnummer, no resi""",
    "tracking_url": "tracking url, tracking link",
    "parcel_status": "tracking status, shipment status, delivery status, shipping status",
    "estimated_delivery": "estimated delivery, estimated delivery date, expected delivery, eta",
}
ADDRESS_TITLES = {
    "name": "name, full name",
    "first_name": "first name",
    "last_name": "last name",
    "line1": "address 1, address line 1, line 1, street 1, address 1 2, street, address",
    "line2": "address 2, address line 2, line 2, street 2",
    "city": "city, town",
    "region": "province, province code, state, state code, region, county",
    "postal_code": "zip, zip code, postcode, postal code",
    "country": "country code, country",
    "phone": "phone",
}
VAGUE_NUMBERS = {"reference", "id"}
VAGUE_DATES = {"date", "created", "createdat", "datecreated"}
CONTENTS = {"total", "item_name", "item_sku"}
UNIT = re.compile(r"\s*\((?!UTC|GMT)(?:[A-Z]{3}|[$€£¥])\)$")  # as in `Total (EUR)`
SIGNS_OF_ORDERS = {"total", "status", "payment_status", "item_quantity", "tracking_number"}
PERSON = ("name", "first_name", "last_name", "phone")

# WooCommerce exporters that put all of an order's items in its one row.
PACKED_ITEM = re.compile(r"lineitem(\d+|s)")
NUMBERED_ITEM = re.compile(r"productitem(\d+)(name|sku|quantity|subtotal)")
ITEM_PARTS = {"name": "name", "sku": "sku", "quantity": "quantity", "subtotal": "total"}


def _listed(titles: str) -> list[str]:
    return [plain(title) for title in titles.split(",")]


def _address_titles() -> Iterator[tuple[str, list[str]]]:
    for part, titles in ADDRESS_TITLES.items():
        shipping = ["shipping{}", "{}shipping", "ship{}", "shipto{}", "to{}", "delivery{}"]
        shipping += ["shippingaddress{}", "recipient{}", *["{}"] * (part not in PERSON)]
        yield f"ship_{part}", [form.format(title) for form in shipping for title in _listed(titles)]
        if part == "phone" or part not in PERSON:
            billing = ["billing{}", "{}billing"]
            yield f"bill_{part}", [f.format(title) for f in billing for title in _listed(titles)]


FIELDS = {field: _listed(titles) for field, titles in TITLES.items()} | dict(_address_titles())
KNOWN_TITLES = {title for field in FIELDS for title in (plain(field), *FIELDS[field])}


@dataclass(frozen=True)
class Columns:
    titles: Sequence[str]
    places: Mapping[str, int]  # of each field that the table has

    @property
    def is_tracking_file(self) -> bool:
        """It says where orders are, and nothing of what they are."""
        has = self.places.keys()
        describes_orders = has & {"email", *CONTENTS} or (
            "placed_at" in has and has & {"name", "last_name"}
        )
        return "tracking_number" in has and not describes_orders

    @property
    def unread(self) -> list[str]:
        read = set(self.places.values())
        return [title for place, title in enumerate(self.titles) if title and place not in read]

    def title(self, field: str) -> str:
        return self.titles[self.places[field]] if field in self.places else field


def recognise(
    titles: Sequence[str], first_row: Sequence[str], chosen: Mapping[str, str]
) -> Columns:
    """`chosen` gives a title its field, or "" to leave it out, and overrules what is recognised."""
    names = [plain(UNIT.sub("", title)) for title in titles]
    places: dict[str, int] = {}
    for title, field in chosen.items():
        place = _place(title, titles)
        if field and field not in FIELDS:
            raise Unreadable(f"{field!r} is not a field; the fields are {', '.join(FIELDS)}")
        if field in places:
            raise Unreadable(f"{titles[places[field]]!r} and {title!r} are both set to {field}")
        if field:
            places[field] = place
        names[place] = ""
    own = _own_meanings(dict(zip(names, first_row, strict=False)))
    for field, wanted in FIELDS.items():
        first = [name for name, meaning in own.items() if meaning == field]
        rest = [name for name in (*wanted, plain(field)) if name not in own]
        name = next((name for name in first + rest if name in names), None)
        if name and field not in places:
            places[field] = names.index(name)
            names[places[field]] = ""
    guessed = {f: plain(titles[at]) for f, at in places.items() if f not in chosen.values()}
    for field in _too_vague(guessed, set(places)):
        del places[field]
    return Columns(titles, places | _item_columns(names))


def _too_vague(guessed: Mapping[str, str], has: set[str]) -> Iterator[str]:
    if guessed.get("number") in VAGUE_NUMBERS and not has & SIGNS_OF_ORDERS:
        yield "number"  # a list of products or customers has an id too
    lists_labels = "tracking_number" in has and not (has & CONTENTS or has >= {"email", "status"})
    if guessed.get("placed_at") in VAGUE_DATES and lists_labels:
        yield "placed_at"  # it may be the label's date


def _place(title: str, titles: Sequence[str]) -> int:
    if title in titles:
        return titles.index(title)
    for place, other in enumerate(titles):
        if plain(other) == plain(title):
            return place
    raise Unreadable(f"no column is titled {title!r}")


def _own_meanings(first_row: Mapping[str, str]) -> dict[str, str]:
    """Titles that mean something else in one kind of file."""
    names = first_row.keys()
    shopify = {"financialstatus", "lineitemname", "lineitemquantity", "fulfillmentstatus", "paidat"}
    has_number = any(name.startswith("order") for name in names & FIELDS["number"])
    if not has_number and (names & shopify or re.match(r"#\w*\d", first_row.get("name", ""))):
        return {"name": "number", "id": ""}
    if "itemcost" in names and "emailbilling" in names:  # WooCommerce's Advanced Order Export
        return {"name": "item_name", "item": ""}  # `Item #` counts the rows
    if "numberofitems" in names and "itemname" not in names:
        return {"sku": ""}  # Etsy's sold orders: every SKU in one cell, and no names
    if has_number and names & FIELDS["carrier"] and not names & FIELDS["tracking_number"]:
        return {"number": "tracking_number"}
    return {}


def _item_columns(names: Sequence[str]) -> dict[str, int]:
    """As `item_name 2`, or `packed_items 2` for a cell such as `name:Mug|sku:M1|quantity:2`."""
    numbered, packed = {}, {}
    for place, name in enumerate(names):
        if match := NUMBERED_ITEM.fullmatch(name):
            numbered[f"item_{ITEM_PARTS[match[2]]} {match[1]}"] = place
        elif match := PACKED_ITEM.fullmatch(name):
            packed[f"packed_items {match[1]}"] = place
    return dict(sorted((numbered or packed).items(), key=lambda item: item[0].split()[1].zfill(9)))
