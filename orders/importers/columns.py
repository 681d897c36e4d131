"""Recognises the columns of an order file by their titles.

To read another export, add its titles here. Case, spaces and punctuation do not matter.
"""

import dataclasses
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

from config.lib.tables import Table, match_key
from config.lib.text_files import Unreadable

# Each field's titles, the most specific first.
TITLES = {
    "number": """order number, order no, order nr, order num, order name, order, order reference,
        order ref, sales record number, order id, amazon order id, order code, increment id,
        receipt id, bestellnummer, nomor pesanan, no pesanan, mã đơn hàng, 订单号, 訂單編號, number,
        reference, id""",
    "placed_at": """placed at, order date, date ordered, ordered at, order created at, created at,
        sale date, purchase date, date created, date placed, placed on, ordered on, order time,
        order creation date, order created date, order placed date, created time, create time,
        created date, created on, date added, transaction creation date, transaction date,
        bestelldatum, placed, created, date""",
    "updated_at": """updated at, last updated, last updated date, date modified, modified date,
        modification date""",
    "paid_at": """paid at, paid date, date paid, paid on, paid on date, paid time, payment date,
        payments date, order paid time""",
    "shipped_at": """fulfilled at, fulfilled on, fulfilled date, date fulfilled, fulfillment date,
        fulfilment date, shipped at, date shipped, shipped date, shipped on, shipped on date,
        shipped time, dispatched at, dispatched on, dispatched on date, dispatched date,
        date dispatched, dispatch date, despatch date, posted on date, date posted, shipment date,
        ship date, ship time, completed date, date completed""",
    "delivered_at": """delivered at, delivered date, date delivered, delivered on, delivered time,
        delivered on date, actual delivery date, actual delivery, order delivered date""",
    "delivery_date": "delivery date, date of delivery",  # may be a plan, unless it was delivered
    "cancelled_at": """cancelled at, canceled at, date cancelled, date canceled, cancelled date,
        canceled date, cancelled on, cancelled time, cancellation date""",
    "status": "order status, status, order state",
    "payment_status": "financial status, payment status",
    "fulfilment_status": "fulfillment status, fulfilment status",
    "currency": """order currency, currency, currency code, order currency code,
        transaction currency""",
    "total": """order total, order total amount, grand total, grand total purchased, total,
        total amount, total price, order amount, total paid, gross transaction amount, amount,
        order value, gesamtbetrag""",
    "discount_code": "discount code, coupon code, promo code, voucher code, coupon",
    "discount_amount": """discount amount, order discount, cart discount amount, total discount,
        discount total, total discounts, coupon value, discount""",
    "shipping_cost": """shipping cost, shipping total, order shipping, order shipping amount,
        shipping and handling, postage and packaging, shipping fee after discount, shipping fee,
        shipping amount, shipping rate, shipping""",
    "tax": """tax total, total tax, order total tax amount, order sales tax, tax amount, taxes,
        sales tax, tax""",
    "payment_method": """payment method title, payment method name, payment method,
        method of payment, payment gateway, paid with, payment type, zahlungsart, zahlungsmethode,
        metode pembayaran, phương thức thanh toán, 支付方式, 付款方式""",
    # Its customer may be told it. `Notes`, `Order Notes` and `Comments` are often staff's own.
    "note": """customer note, customer notes, customer message, customer comment,
        customer comments, buyer note, buyer notes, buyer message, note from buyer,
        notes from buyer, message from buyer, note to buyer, notes to buyer, note to customer,
        checkout note, order note, gift message, gift message text, gift note,
        delivery instructions, kundennotiz, catatan dari pembeli, 买家留言, 買家備註""",
    "refunded": """refunded amount, amount refunded, order refund amount, refund amount,
        total refunded, refund total""",
    "email": """email, customer email, email address, billing email, email billing, buyer email,
        billing email address, contact email, customer email address, buyer email address""",
    "name": """customer name, full name, billing name, full name billing, billing full name,
        buyer name, buyer full name, bill to name, billing customer, customer, name""",
    "first_name": "billing first name, first name billing, customer first name, first name",
    "last_name": "billing last name, last name billing, customer last name, last name, surname",
    "phone": """phone, customer phone, phone number, telephone, buyer phone, buyer phone number,
        customer phone number, mobile""",
    "item_name": """lineitem name, item name, product name, item title, product title,
        item product name, items name, item description, product, item, items, products""",
    "item_sku": """lineitem sku, item sku, product sku, item product sku, seller sku, custom label,
        sku""",
    "item_quantity": """lineitem quantity, lineitem qty, item quantity, item qty, product quantity,
        product qty, quantity purchased, quantity ordered, qty ordered, quantity sold, quantity,
        qty, quantity refund, units""",
    "item_price": """lineitem price, lineitem sale price, unit price, item unit price, item price,
        items price, item cost, product price, product unit price, sku unit original price,
        price per unit, sold for, sale price, price""",
    "item_total": "item subtotal, line total, item total, sku subtotal before discount",
    "item_discount": "lineitem discount, item discount, line discount, item promotion discount",
    "item_paid": "sku subtotal after discount",
    "line_amount": "line amount",  # the lines of an order add up to its total
    "carrier": """carrier, shipping carrier, tracking company, tracking provider, carrier name,
        courier, shipping provider, shipping provider name, shipping company name""",
    "tracking_number": """tracking number, tracking numbers, tracking no, tracking nr, tracking num,
        tracking code, carrier tracking code, shipment tracking number, tracking id, tracking,
        waybill, waybill number, awb, awb number, consignment number, sendungsnummer, no resi""",
    "tracking_url": "tracking url, tracking link",
    "parcel_status": "tracking status, shipment status, delivery status, shipping status",
    "estimated_delivery": """estimated delivery, estimated delivery date, expected delivery,
        expected delivery date, estimated arrival date, eta""",
    "row_type": "transaction type",  # only the rows of orders are read, not fees or payouts
}
ADDRESS_TITLES = {
    "name": "name, full name",
    "first_name": "first name",
    "last_name": "last name",
    "line1": """address 1, address line 1, line 1, street 1, street address 1, address 1 2,
        street address, street, address""",
    "line2": "address 2, address line 2, line 2, street 2, street address 2",
    "city": "city, town, suburb",
    "region": """province, province code, state, state code, region, county, state province,
        province region state""",
    "postal_code": "zip, zip code, postcode, postal code, zip postal code",
    "country": "country code, country",
    "phone": "phone, phone number",
}
# Where an address's title goes in a longer one.
SHIPPING_FORMS = """shipping {}, {} shipping, ship {}, ship to {}, to {}, post to {}, delivery {},
    shipping address {}, recipient {}"""
BILLING_FORMS = "billing {}, {} billing, bill {}, bill to {}, buyer {}, customer {}"


@dataclass(frozen=True)
class Layout:
    """An export in which some titles have an unusual meaning. A meaning of "" ignores one."""

    signs: str  # the titles that identify it; all must be present
    meanings: dict[str, str] = dataclasses.field(default_factory=dict)
    lacks: str = ""  # a title that it does not have
    numbers: str = ""  # a pattern for its order numbers
    lists_unshipped: bool = False  # it is a list of orders to send, and so has no status


AMAZON = {"item price": "item_total", "amount": "line_amount"}
AMAZON_NUMBERS = r"\w{3}-\d{7}-\d{7}"
LAYOUTS = (
    Layout(
        "shipment date, item price, amazon order id", AMAZON | {"quantity shipped": "item_quantity"}
    ),
    Layout("order item id, quantity purchased", AMAZON, lists_unshipped=True),
    Layout("amazon order id", AMAZON),
    Layout("order id", AMAZON, numbers=AMAZON_NUMBERS),
    Layout("gross transaction amount", {"type": "row_type"}),  # eBay's transactions
    # WooCommerce's Advanced Order Export, in which `Item #` counts the rows.
    Layout("item cost, email billing", {"name": "item_name", "item": ""}),
    # Etsy's sold orders, with every SKU in one cell and no names.
    Layout("number of items", {"sku": ""}, lacks="item name"),
    # Shopify's `Notes` is the cart's note. Staff's private comments are not exported.
    Layout("lineitem name", {"notes": "note"}),
)


VAGUE_NUMBERS = {"reference", "id"}
VAGUE_DATES = {"date", "created", "createdat", "datecreated"}
ITEMS = {"item_name", "item_sku"}
PRICES = {"total", "item_price", "item_total", "item_paid", "line_amount"}
# As in `Total (EUR)`, `Total (inc tax)` and `Order Date and Time Stamp`.
SUFFIX = re.compile(
    r"\((?!UTC|GMT)(?:[A-Z]{3}|[$€£¥])\)$"
    r"|(?i:\(incl?\.? (?:tax|vat)\)$|(?<=date) (?:and|&) time( ?stamp)?$)"
)
SIGNS_OF_ORDERS = {"total", "status", "payment_status", "item_quantity", "tracking_number"}
PERSON = ("name", "first_name", "last_name", "phone")

# WooCommerce exporters that put all of an order's items in its one row.
PACKED_ITEM = re.compile(r"lineitem(\d+|s)")
NUMBERED_ITEM = re.compile(r"productitem(\d+)(name|sku|quantity|subtotal)")
ITEM_PARTS = {"name": "name", "sku": "sku", "quantity": "quantity", "subtotal": "total"}


def title_keys(titles: str) -> list[str]:
    return [match_key(title) for title in titles.split(",")]


def _address_titles() -> Iterator[tuple[str, list[str]]]:
    for part, titles in ADDRESS_TITLES.items():
        yield f"ship_{part}", _in_forms(titles, SHIPPING_FORMS + ", {}" * (part not in PERSON))
        if part == "phone" or part not in PERSON:
            yield f"bill_{part}", _in_forms(titles, BILLING_FORMS)


def _in_forms(titles: str, forms: str) -> list[str]:
    return [
        match_key(form.format(title)) for form in forms.split(",") for title in title_keys(titles)
    ]


FIELDS = {field: title_keys(titles) for field, titles in TITLES.items()} | dict(_address_titles())
FIELDS["ship_name"].append("recipient")
KNOWN_TITLES = {title for field in FIELDS for title in (match_key(field), *FIELDS[field])}


@dataclass(frozen=True)
class Columns:
    titles: Sequence[str]
    places: Mapping[str, int]  # each field's column number
    chosen: Collection[str]  # the fields whose columns the owner named
    lists_unshipped: bool

    @property
    def shows_shipping(self) -> bool:
        """Whether an order that the table does not mark as shipped is known to be unshipped."""
        return self.lists_unshipped or bool(
            self.places.keys() & {"shipped_at", "fulfilment_status"}
        )

    @property
    def is_tracking_file(self) -> bool:
        """Whether the table gives tracking numbers without describing the orders themselves.

        Items with no price or order date are what a parcel holds, and may not be the whole order.
        """
        has = self.places.keys()
        describes_orders = has & {"email", *PRICES} or (
            "placed_at" in has and has & {"name", "last_name", *ITEMS}
        )
        return "tracking_number" in has and not describes_orders

    def title(self, field: str) -> str:
        return self.titles[self.places[field]] if field in self.places else field


def recognise(titles: Sequence[str], examples: Sequence[str], chosen: Mapping[str, str]) -> Columns:
    """Finds each field's column. `chosen` overrules it, mapping a title to a field or to ""."""
    places, names = chosen_places(titles, chosen, FIELDS)
    example = dict(zip(names, examples, strict=False))
    layout = next((each for each in LAYOUTS if _is_in(each, example)), Layout(""))
    own = {match_key(title): field for title, field in layout.meanings.items()}
    own = _other_numbers(example) | own
    for field, wanted in FIELDS.items():
        first = [name for name, meaning in own.items() if meaning == field]
        rest = [name for name in (*wanted, match_key(field)) if name not in own]
        found = [name for name in first + rest if name in names]
        if field == "number":  # an export may have a column for it that it does not fill
            found.sort(key=lambda name: not example.get(name) or name in VAGUE_NUMBERS)
        if found and field not in places:
            places[field] = names.index(found[0])
            names[places[field]] = ""
    guessed = {f: match_key(titles[at]) for f, at in places.items() if f not in chosen.values()}
    for field in _too_vague(guessed, set(places)):
        del places[field]
    return Columns(
        titles, places | _item_columns(names), set(chosen.values()), layout.lists_unshipped
    )


def chosen_places(
    titles: Sequence[str], chosen: Mapping[str, str], fields: Collection[str]
) -> tuple[dict[str, int], list[str]]:
    """Returns the places of the columns that the owner named, and the other titles' keys."""
    names = [match_key(SUFFIX.sub("", title)) for title in titles]
    places: dict[str, int] = {}
    for title, field in chosen.items():
        place = _place(title, titles)
        if field and field not in fields:
            raise Unreadable(f"{field!r} is not a field; the fields are {', '.join(fields)}")
        if field in places:
            raise Unreadable(f"{titles[places[field]]!r} and {title!r} are both set to {field}")
        if field:
            places[field] = place
        names[place] = ""
    return places, names


def missing_column(table: Table, what: str, field: str) -> Unreadable:
    return Unreadable(
        f"line {table.header_line} looks like the header, but none of its columns is known as "
        f'{what}; use --column "TITLE={field}"'
    )


def _too_vague(guessed: Mapping[str, str], has: set[str]) -> Iterator[str]:
    if guessed.get("number") in VAGUE_NUMBERS and not has & SIGNS_OF_ORDERS:
        yield "number"  # a list of products or customers has an id too
    has_contents = has & PRICES or (has & ITEMS and has & {"email", "name", "last_name"})
    lists_labels = "tracking_number" in has and not (has_contents or has >= {"email", "status"})
    if guessed.get("placed_at") in VAGUE_DATES and lists_labels:
        yield "placed_at"  # it may be the label's date


def _place(title: str, titles: Sequence[str]) -> int:
    if title in titles:
        return titles.index(title)
    for place, other in enumerate(titles):
        if match_key(other) == match_key(title):
            return place
    raise Unreadable(f"no column is titled {title!r}")


def _is_in(layout: Layout, example: Mapping[str, str]) -> bool:
    signs = title_keys(layout.signs)
    if not example.keys() >= set(signs) or (layout.lacks and match_key(layout.lacks) in example):
        return False
    return not layout.numbers or bool(re.fullmatch(layout.numbers, example[signs[0]].strip()))


def _other_numbers(example: Mapping[str, str]) -> dict[str, str]:
    """Shopify calls the order number `Name`, and a carrier calls the tracking number `Number`."""
    names = example.keys()
    shopify = {"financialstatus", "lineitemname", "lineitemquantity", "fulfillmentstatus", "paidat"}
    has_number = any(name.startswith("order") for name in names & FIELDS["number"])
    if not has_number and (names & shopify or re.match(r"#\w*\d", example.get("name", ""))):
        return {"name": "number", "id": ""}
    if has_number and names & FIELDS["carrier"] and not names & FIELDS["tracking_number"]:
        return {"number": "tracking_number"}
    return {}


def _item_columns(names: Sequence[str]) -> dict[str, int]:
    """Finds numbered item columns, and names them like `item_name 2` or `packed_items 2`.

    A packed cell holds whole items, such as `name:Mug|sku:M1|quantity:2`.
    """
    numbered, packed = {}, {}
    for place, name in enumerate(names):
        if match := NUMBERED_ITEM.fullmatch(name):
            numbered[f"item_{ITEM_PARTS[match[2]]} {match[1]}"] = place
        elif match := PACKED_ITEM.fullmatch(name):
            packed[f"packed_items {match[1]}"] = place
    return dict(sorted((numbered or packed).items(), key=lambda item: item[0].split()[1].zfill(9)))
