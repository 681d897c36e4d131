"""A WooCommerce order, which has one shape in REST v3 and in webhooks, as our record."""

import html
from collections.abc import Mapping
from datetime import datetime
from decimal import Decimal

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


def order(payload: Payload, refund_dates: Mapping[Decimal, datetime]) -> OrderRecord:
    """An order lists refunds with no dates. One that is new to us is as old as the last change."""
    if payload["status"] in NOT_ORDERS:
        raise Ignored(f"The order's status is {payload['status']}.")
    billing, shipping = payload.get("billing") or {}, payload.get("shipping") or {}
    if not (shipping.get("address_1") or shipping.get("postcode")):
        # A download or a pickup goes to no address, and its buyer looks it up by this postcode.
        shipping = shipping | {"postcode": billing.get("postcode")}
    updated_at = _gmt(payload["date_modified_gmt"])
    record = {
        "number": text(payload.get("number") or payload["id"]),
        "external_id": identifier(payload["id"]),
        "placed_at": _gmt(payload.get("date_created_gmt")),
        "updated_at": updated_at,
        "status": STATUSES.get(payload["status"]),
        "currency": payload.get("currency"),
        "total": money(payload.get("total")),
        "discount_code": text(", ".join(c["code"] for c in payload.get("coupon_lines") or [])),
        "discount_amount": _with_tax(payload, "discount_total", "discount_tax"),
        "shipping_cost": money(payload.get("shipping_total")),
        "tax": money(payload.get("total_tax")),
        "customer": {
            "email": email(billing.get("email")),
            "name": _name(billing),
            "phone": text(billing.get("phone") or shipping.get("phone"), 50),
        },
        "shipping_address": {"name": _name(shipping)}
        | {ours: _plain(shipping.get(theirs)) for ours, theirs in ADDRESS_FIELDS.items()},
        "items": list(map(_item, payload.get("line_items") or [])),
        "refunds": [
            {
                "at": _gmt(refund.get("date_created_gmt")) or refund_dates.get(amount, updated_at),
                "amount": amount,
            }
            for refund in payload.get("refunds") or []
            if (amount := abs(money(refund["total"]) or Decimal()))
        ],
        "shipments": _parcels(payload.get("meta_data") or []),
    }
    return OrderRecord.model_validate(record)


def _item(item: Payload) -> Payload:
    return {
        "sku": text(item.get("sku")),
        "name": _plain(item.get("name"), 500),
        "quantity": max(1, round(Decimal(item["quantity"]))),  # plugins sell by the metre
        "unit_price": money(item.get("price")),
        "paid": _with_tax(item, "total", "total_tax"),
    }


def _with_tax(priced: Payload, field: str, tax_field: str) -> Decimal | None:
    """WooCommerce gives every amount without its tax, even where the shop's prices include it."""
    amount = money(priced.get(field))
    return None if amount is None else amount + (money(priced.get(tax_field)) or 0)


def _parcels(meta: list[Payload]) -> list[ShipmentRecord] | None:
    """None where no plugin keeps tracking."""
    entries = next((each["value"] for each in meta if each["key"] == TRACKING), None)
    if isinstance(entries, dict):  # PHP sends a list with a gap in it as an object
        entries = list(entries.values())
    if not isinstance(entries, list):
        return None
    return tracked(
        [
            {
                "carrier": _plain(
                    each.get("tracking_provider") or each.get("custom_tracking_provider")
                ),
                "tracking_number": text(each.get("tracking_number"), 100),
                "tracking_url": link(each.get("custom_tracking_link")),
            }
            for each in entries
        ]
    )


def _gmt(value: object) -> datetime | None:
    return moment(f"{value}Z") if value else None


def _name(person: Payload) -> str:
    return _plain(f"{text(person.get('first_name'))} {text(person.get('last_name'))}")


def _plain(value: object, longest: int = 200) -> str:
    return text(html.unescape(str(value or "")), longest)
