"""Converts Shopify's REST payloads to records, in the currency that the customer paid in."""

import re
from collections import defaultdict
from decimal import Decimal

from django.utils.timezone import localdate

from orders.numbers import tracking_key
from orders.records import LONGEST_NOTE, ItemRecord, OrderRecord, PackedRecord, ShipmentRecord
from orders.statuses import OrderStatus, ShipmentStatus
from orders.stores.fields import email, identifier, link, moment, money, text, tracked
from orders.stores.platform import FulfilmentReport, Ignored, Payload, ReceivedReport, Report
from orders.stores.shopify import amounts
from orders.stores.shopify.amounts import CALLED_OFF

PARCEL_STATUSES = {
    "label_printed": ShipmentStatus.LABEL_CREATED,
    "label_purchased": ShipmentStatus.LABEL_CREATED,
    "confirmed": ShipmentStatus.LABEL_CREATED,
    "carrier_picked_up": ShipmentStatus.IN_TRANSIT,
    "in_transit": ShipmentStatus.IN_TRANSIT,
    "delayed": ShipmentStatus.IN_TRANSIT,
    "out_for_delivery": ShipmentStatus.OUT_FOR_DELIVERY,
    "ready_for_pickup": ShipmentStatus.READY_FOR_PICKUP,
    "delivered": ShipmentStatus.DELIVERED,
    "picked_up": ShipmentStatus.DELIVERED,
    "attempted_delivery": ShipmentStatus.DELIVERY_FAILED,
    "not_delivered": ShipmentStatus.DELIVERY_FAILED,
    "failure": ShipmentStatus.DELIVERY_FAILED,
}
PAYMENTS = ("sale", "capture", "authorization", "emv_authorization")
UNPAID = ("pending", "voided", "expired")
OBSTACLES = {
    "in_progress": "The warehouse is already working on the order, so it may ship as it was.",
    "not_required": "Shopify says that the order has nothing to ship.",
}


def order(payload: Payload) -> Report:
    currency = payload.get("presentment_currency") or payload.get("currency")
    shipping = payload.get("shipping_address") or {}
    billing = payload.get("billing_address") or {}
    phone = payload.get("phone") or shipping.get("phone") or billing.get("phone")
    record = {
        "number": text(payload["name"]),
        "external_id": identifier(payload["id"]),
        "placed_at": payload.get("processed_at") or payload.get("created_at"),
        "updated_at": moment(payload["updated_at"]),
        "status": _status(payload),
        "currency": currency,
        **amounts.read(payload, is_foreign=currency != payload.get("currency")),
        "payment_method": _payment_method(payload),
        "note": text(payload.get("note"), LONGEST_NOTE),
        "discount_code": text(", ".join(c["code"] for c in payload.get("discount_codes") or [])),
        "customer": {
            "email": email(payload.get("email") or payload.get("contact_email")),
            "name": text(billing.get("name") or shipping.get("name")),
            "phone": text(phone, 50),
        },
        "shipping_address": _address(shipping),
        "refunds": [
            {"at": refund["created_at"], "amount": amount}
            for refund in payload.get("refunds") or []
            if (amount := _refunded(refund))
        ],
    }
    fulfilments = list(map(fulfilment, payload.get("fulfillments") or []))
    _join_shared_parcels(fulfilments)
    obstacle = OBSTACLES.get(payload.get("fulfillment_status") or "", "")
    received = [
        ReceivedReport(ItemRecord.model_validate(amounts.named(each)), moment(each["at"]))
        for each in payload.get("dispositions") or []
        if each["type"] != "missing"
    ]
    return Report(OrderRecord.model_validate(record), fulfilments, obstacle, received)


def fulfilment(payload: Payload) -> FulfilmentReport:
    numbers = [] if payload["status"] in CALLED_OFF else payload.get("tracking_numbers") or []
    links = payload.get("tracking_urls") or []
    is_one = len(numbers) == 1  # scans and items name no parcel
    events, items = (payload.get(name) or [] if is_one else [] for name in ("events", "line_items"))
    parcels: list[Payload] = [
        {
            "carrier": text(payload.get("tracking_company")),
            "tracking_number": text(number, 100),
            "tracking_url": link(links[index]) if len(links) == len(numbers) else "",
            "status": PARCEL_STATUSES.get(payload.get("shipment_status") or ""),
            "estimated_delivery": _due(payload),
            "items": [amounts.named(each) for each in items],
            "events": [_event(each) for each in events if each["status"] in PARCEL_STATUSES],
        }
        for index, number in enumerate(numbers)
    ]
    updated_at = moment(payload["updated_at"])
    return FulfilmentReport(identifier(payload["id"]), updated_at, tracked(parcels))


def scan(payload: Payload) -> ShipmentRecord:
    if payload["status"] not in PARCEL_STATUSES:
        raise Ignored(f"Deskhand does not know the parcel status “{text(payload['status'], 40)}”.")
    event = _event(payload)
    return ShipmentRecord.model_validate(
        {"status": event["status"], "estimated_delivery": _due(payload), "events": [event]}
    )


def gateway_name(order: Payload) -> str:
    """Name the gateway in a webhook. It lists those that declined too, so two say nothing."""
    names = set(order.get("payment_gateway_names") or [])
    return _readable(names.pop()) if len(names) == 1 else ""


def _payment_method(order: Payload) -> str:
    """Name each way in which the order was paid, and a card by its brand and last four digits."""
    methods = []
    for each in order.get("transactions") or []:
        if each["kind"] in PAYMENTS and each["status"] in ("success", "pending"):
            brand = text(each.get("credit_card_company"), 40)
            digits = re.search(r"[0-9]{4}$", text(each.get("credit_card_number")))
            card = f"{brand} {digits[0]}" if digits else brand
            methods.append(card if brand else _readable(each["gateway"]))
    return text(", ".join(filter(None, dict.fromkeys(methods))))


def _readable(gateway: object) -> str:
    """Turn `gift_card` into `Gift Card`, and leave a name such as `PayPal` as it is."""
    name = text(gateway, 100)
    return name.replace("_", " ").title() if name.islower() else name


def _join_shared_parcels(fulfilments: list[FulfilmentReport]) -> None:
    """Give a parcel the items of every fulfilment that has its tracking number."""
    contents = defaultdict[str, list[PackedRecord]](list)
    for parcel in (parcel for each in fulfilments for parcel in each.parcels):
        shared = contents[tracking_key(parcel.tracking_number)]
        shared += parcel.items
        parcel.items = shared


def _status(order: Payload) -> OrderStatus | None:
    """Return the order's status, or None if it is open and has nothing to ship."""
    if order.get("cancelled_at"):
        return OrderStatus.CANCELLED
    if order.get("financial_status") == "refunded" and not _awaits_refund(order):
        return OrderStatus.REFUNDED
    if order.get("fulfillment_status") in ("fulfilled", "partial"):
        parcels = {
            PARCEL_STATUSES.get(each.get("shipment_status"))
            for each in order.get("fulfillments") or []
            if each["status"] not in CALLED_OFF
        }
        has_arrived = parcels == {ShipmentStatus.DELIVERED}
        is_whole = order["fulfillment_status"] == "fulfilled"
        return OrderStatus.DELIVERED if has_arrived and is_whole else OrderStatus.SHIPPED
    if order.get("financial_status") == "refunded" or _has_nothing_to_ship(order):
        return None
    is_unpaid = order.get("financial_status") in UNPAID
    return OrderStatus.PENDING if is_unpaid else OrderStatus.PROCESSING


def _has_nothing_to_ship(order: Payload) -> bool:
    left = {item.get("current_quantity") for item in order.get("line_items") or []}
    return order.get("fulfillment_status") == "not_required" or left == {0}


def _awaits_refund(order: Payload) -> bool:
    return any(
        each["kind"] == "refund" and each["status"] in ("pending", "awaiting_response")
        for refund in order.get("refunds") or []
        for each in refund.get("transactions") or []
    )


def _address(address: Payload) -> dict[str, str]:
    return {
        "name": text(address.get("name")),
        "line1": text(address.get("address1")),
        "line2": text(address.get("address2")),
        "city": text(address.get("city")),
        "region": text(address.get("province_code")),
        "postal_code": text(address.get("zip")),
        "country": text(address.get("country_code")),
    }


def _refunded(refund: Payload) -> Decimal | int:
    """Return the money refunded. A refund with no transaction only restocked or removed items."""
    return sum(
        money(each["amount"]) or 0
        for each in refund.get("transactions") or []
        if (each["kind"], each["status"]) == ("refund", "success")
    )


def _event(event: Payload) -> Payload:
    places = filter(None, map(event.get, ["city", "province", "country"]))
    return {
        "at": event["happened_at"],
        "status": PARCEL_STATUSES[event["status"]],
        "location": text(", ".join(places)),
        "description": text(event.get("message"), 500),
    }


def _due(payload: Payload) -> object:
    return (due := payload.get("estimated_delivery_at")) and localdate(moment(due))
