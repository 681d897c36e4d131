"""Reads a WooCommerce order, which has the same shape in REST v3 and in webhooks."""

import html
import re
from collections.abc import Mapping
from datetime import datetime
from decimal import Decimal
from typing import Any

from django.utils.html import strip_tags

from orders.money import rounded
from orders.numbers import name_key
from orders.records import OrderRecord, ShipmentRecord
from orders.statuses import OrderStatus
from orders.stores.fields import email, identifier, link, moment, money, text, tracked
from orders.stores.platform import Ignored, Payload

STATUSES = {
    "pending": OrderStatus.PENDING,
    "on-hold": OrderStatus.PENDING,
    "failed": OrderStatus.PENDING,  # the payment, which can be tried again
    "processing": OrderStatus.PROCESSING,
    "completed": OrderStatus.SHIPPED,
    "cancelled": OrderStatus.CANCELLED,
    "refunded": OrderStatus.REFUNDED,
    # Tracking plugins add these.
    "shipped": OrderStatus.SHIPPED,
    "partial-shipped": OrderStatus.SHIPPED,
    "delivered": OrderStatus.DELIVERED,
}
NOT_ORDERS = ("trash", "checkout-draft", "auto-draft", "draft")
ADDRESS_FIELDS = {
    "line1": "address_1",
    "line2": "address_2",
    "city": "city",
    "region": "state",
    "postal_code": "postcode",
    "country": "country",
}
TRACKING = "_wc_shipment_tracking_items"
OVERPAID = "_deskhand_overpaid"  # marks the fee that `edits` adds
ATTRIBUTE_KEY = re.compile(r"[a-z\d%][a-z\d%_-]*")  # a slug, whereas add-ons use their labels


def order_record(payload: Payload, refund_dates: Mapping[Decimal, datetime]) -> OrderRecord:
    """Convert an order. Its refunds have no dates, so a new one is dated by the last change."""
    if payload["status"] in NOT_ORDERS:
        raise Ignored(f"The order's status is {payload['status']}.")
    billing, shipping = payload.get("billing") or {}, payload.get("shipping") or {}
    if not (shipping.get("address_1") or shipping.get("postcode")):
        # A download or a pickup goes to no address, and its buyer looks it up by this postcode.
        shipping = shipping | {"postcode": billing.get("postcode")}
    updated_at = gmt(payload["date_modified_gmt"])
    total = money(payload.get("total"))
    record = {
        "number": text(payload.get("number") or payload["id"]),
        "external_id": identifier(payload["id"]),
        "placed_at": gmt(payload.get("date_created_gmt")),
        "updated_at": updated_at,
        "status": STATUSES.get(payload["status"]),
        "currency": payload.get("currency"),
        "total": total and total - overpaid(payload),
        "discount_code": text(", ".join(c["code"] for c in payload.get("coupon_lines") or [])),
        "discount_amount": _as_shown(payload, payload, "discount_total", "discount_tax"),
        "shipping_cost": _as_shown(payload, payload, "shipping_total", "shipping_tax"),
        "tax": money(payload.get("total_tax")),
        "payment_method": plain(strip_tags(payload.get("payment_method_title") or "")),
        "note": plain(payload.get("customer_note"), 5000),  # staff's notes have their own endpoint
        "customer": {
            "email": email(billing.get("email")),
            "name": _name(billing),
            "phone": text(billing.get("phone") or shipping.get("phone"), 50),
        },
        "shipping_address": {"name": _name(shipping)}
        | {ours: plain(shipping.get(theirs)) for ours, theirs in ADDRESS_FIELDS.items()},
        "items": [_item(line, payload) for line in payload.get("line_items") or []],
        "refunds": [
            {
                "at": gmt(refund.get("date_created_gmt")) or refund_dates.get(amount, updated_at),
                "amount": amount,
            }
            for refund in payload.get("refunds") or []
            if (amount := abs(money(refund["total"]) or Decimal()))
        ],
        "shipments": _parcels(payload),
    }
    return OrderRecord.model_validate(record)


def item_name(line: Payload) -> str:
    """Return a line's name with all of its options, as the catalogue names its variant.

    WooCommerce leaves out an option that was set to "Any", and all of them if there are three.
    """
    name, parent = plain(line.get("name"), 500), plain(line.get("parent_name"), 300)
    values = [plain(each.get("display_value") or each["value"]) for each in _options(line)]
    shown = f" {name_key(name.removeprefix(parent))} "
    if not parent or all(f" {name_key(value)} " in shown for value in values):
        return name
    return text(f"{parent} - {', '.join(values)}", 500)


def extras(line: Payload) -> list[Payload]:
    """Return what the customer entered for a line besides its options, such as an engraving."""
    options = _options(line)
    meta = line.get("meta_data") or []
    return [each for each in meta if not each["key"].startswith("_") and each not in options]


def overpaid(order: Payload) -> Decimal:
    """Return what edits have taken off a paid order, which stays in WooCommerce's total."""
    fees = [fee for fee in order.get("fee_lines") or [] if has_meta(fee, OVERPAID)]
    return sum((Decimal(fee["total"]) for fee in fees), Decimal())


def has_meta(owner: Payload, *prefixes: str) -> bool:
    return any(each["key"].startswith(prefixes) for each in owner.get("meta_data") or [])


def listed(value: object) -> list[Any] | None:
    """Return a PHP list, which comes as an object if it has a gap, or None for anything else."""
    if isinstance(value, dict):
        return list(value.values())
    return value if isinstance(value, list) else None


def gmt(value: object) -> datetime | None:
    return moment(f"{value}Z") if value else None


def plain(value: object, longest: int = 200) -> str:
    return text(html.unescape(str(value or "")), longest)


def _options(line: Payload) -> list[Payload]:
    meta = line.get("meta_data") or [] if line.get("variation_id") else []
    return [m for m in meta if ATTRIBUTE_KEY.fullmatch(m["key"]) and isinstance(m["value"], str)]


def _item(line: Payload, order: Payload) -> Payload:
    """Convert a line. Its price is before coupons, whereas WooCommerce's `price` is after them."""
    quantity = Decimal(line["quantity"])
    price, subtotal = money(line.get("price")), _as_shown(order, line, "subtotal", "subtotal_tax")
    if subtotal is not None and quantity > 0:
        price = rounded(subtotal / max(1, round(quantity)), order.get("currency") or "")
    return {
        "sku": text(line.get("sku")),
        "name": item_name(line),
        "quantity": max(1, round(quantity)),  # plugins sell by the metre
        "unit_price": price,
        "paid": _with_tax(line, "total", "total_tax"),
    }


def _with_tax(priced: Payload, field: str, tax_field: str) -> Decimal | None:
    """WooCommerce gives every amount without its tax, even where the shop's prices include it."""
    amount = money(priced.get(field))
    return None if amount is None else amount + (money(priced.get(tax_field)) or 0)


def _as_shown(order: Payload, priced: Payload, field: str, tax_field: str) -> Decimal | None:
    """Return an amount with its tax if the shop's prices include tax, and else without."""
    if order.get("prices_include_tax"):
        return _with_tax(priced, field, tax_field)
    return money(priced.get(field))


def _parcels(order: Payload) -> list[ShipmentRecord] | None:
    """Return the order's parcels, or None if no plugin keeps tracking."""
    meta = order.get("meta_data") or []
    entries = listed(next((each["value"] for each in meta if each["key"] == TRACKING), None))
    if entries is None:
        return None
    return tracked(
        [
            {
                "carrier": plain(
                    each.get("tracking_provider") or each.get("custom_tracking_provider")
                ),
                "tracking_number": text(each.get("tracking_number"), 100),
                "tracking_url": link(each.get("custom_tracking_link")),
                "items": _packed(each.get("products_list"), order.get("line_items") or []),
            }
            for each in entries
        ]
    )


def _packed(products: object, lines: list[Payload]) -> list[Payload]:
    """Read the items that Advanced Shipment Tracking lists. A list with a doubt is left out."""
    packed = []
    for entry in listed(products) or []:
        line = _line_of(entry, lines) if isinstance(entry, dict) else None
        if not (line and re.fullmatch("[0-9]{1,6}", str(entry.get("qty")))):
            return []
        sku, name = text(line.get("sku")), item_name(line)
        is_shared = any(text(o.get("sku")) == sku and item_name(o) != name for o in lines)
        packed.append({"sku": "" if is_shared else sku, "name": name, "quantity": entry["qty"]})
    return packed


def _line_of(entry: Payload, lines: list[Payload]) -> Payload | None:
    """Find the line by its own id, or else by its variation's or its product's."""
    for ours, theirs in (("item_id", "id"), ("product", "variation_id"), ("product", "product_id")):
        found = [
            line for line in lines if line.get(theirs) and str(line[theirs]) == str(entry.get(ours))
        ]
        if len(set(map(item_name, found))) == 1:
            return found[0]
    return None


def _name(person: Payload) -> str:
    return plain(f"{text(person.get('first_name'))} {text(person.get('last_name'))}")
