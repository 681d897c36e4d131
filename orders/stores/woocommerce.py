"""The WooCommerce client. An order has the same shape in REST v3 and in webhooks."""

import html
import re
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from decimal import Decimal
from typing import Any

from config.lib.http import Answer, RemoteError
from orders.models import Refund
from orders.records import OrderRecord, ShipmentRecord
from orders.statuses import OrderStatus
from orders.stores import intake
from orders.stores.fields import email, identifier, link, moment, money, text, tracked
from orders.stores.platform import Ignored, Page, Payload, Platform, Refused, Report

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
PAGE_SIZE = 50
NO_API = (
    "No WooCommerce API is at this address. Enter the shop's home page, and see that its "
    "permalinks are not set to Plain."
)


def order_record(payload: Payload, refund_dates: Mapping[Decimal, datetime]) -> OrderRecord:
    """Convert an order. Its refunds have no dates, so a new one is dated by the last change."""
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
    """Return the order's parcels, or None if no plugin keeps tracking."""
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


class WooCommerce(Platform):
    name = "WooCommerce"
    topics = ["order.created", "order.updated"]
    topic_header = "X-WC-Webhook-Topic"
    signature_header = "X-WC-Webhook-Signature"
    key_advice = (
        "Under WooCommerce, Settings, Advanced, REST API, add a key that can read, and write too "
        "if Deskhand is to make changes. Copy its consumer key and secret."
    )
    webhook_advice = (
        "Add them under WooCommerce, Settings, Advanced, Webhooks, with API version v3. Make up "
        "one secret of letters and digits, and enter it there and as the webhook secret here."
    )
    signature_advice = (
        "Enter the webhook's own secret, from WooCommerce, Settings, Advanced, Webhooks, as the "
        "webhook secret. Check there that the webhook is still active."
    )

    _needs_query_login = False  # some hosts strip the Authorization header before PHP sees it

    def check(self) -> str:
        self._list("orders", per_page=1)
        if self.store.writes_back:
            self._call("POST", "orders/batch", json={"update": []})  # writes nothing
        return ""

    def page(self, since: datetime | None, cursor: str) -> Page:
        """Read a page in id order, so that an order that changes meanwhile moves no other."""
        number, last_total = map(int, (cursor or "1 0").split())
        query = {"orderby": "id", "order": "asc", "per_page": PAGE_SIZE, "page": number}
        if since:
            after = f"{since.astimezone(UTC):%Y-%m-%dT%H:%M:%S}"
            query |= {"modified_after": after, "dates_are_gmt": "true"}
        orders, total = self._list("orders", **query)
        # Any page can be short, as WooCommerce counts orders that it then cannot show.
        is_last = total <= number * PAGE_SIZE if total else len(orders) < PAGE_SIZE
        if total < last_total:  # deleted orders did push some back
            number, is_last = max(0, number - 2 - (last_total - total - 1) // PAGE_SIZE), False
        return Page(list(map(self._whole, orders)), "" if is_last else f"{number + 1} {total}")

    def fetch(self, order_id: str) -> Payload:
        return self._whole(self._call("GET", f"orders/{identifier(order_id)}").json())

    def read(self, order: Payload) -> Report:
        known = Refund.objects.filter(order__store=self.store, order__external_id=order["id"])
        dates = {each.amount: each.at for each in known if each.at} if order.get("refunds") else {}
        return Report(order_record(order, dates))

    def cancel(self, order_id: str) -> None:
        self._call("PUT", f"orders/{order_id}", json={"status": "cancelled"})

    def set_address(self, order_id: str, address: dict[str, str]) -> None:
        shipping = {theirs: address[ours] for ours, theirs in ADDRESS_FIELDS.items()}
        self._call("PUT", f"orders/{order_id}", json={"shipping": shipping})

    def signing_keys(self) -> Sequence[str]:
        return [html.unescape(self.store.webhook_secret)]  # as WooCommerce does before it signs

    def is_ping(self, body: bytes) -> bool:
        return bool(re.fullmatch(rb"webhook_id=\d+", body))

    def handle(self, topic: str, payload: Payload) -> str:
        if topic in ("order.created", "order.updated", "order.restored"):
            return intake.take_order(self.store, self.read(payload))
        if topic == "order.deleted":
            raise Ignored("Deskhand keeps a deleted order, since tickets may be about it.")
        raise Ignored("Deskhand has no use for this topic.")

    def _whole(self, order: Payload) -> Payload:
        if order.get("refunds"):
            dated, _ = self._list(f"orders/{identifier(order['id'])}/refunds", per_page=100)
            order["refunds"] = [refund | {"total": refund["amount"]} for refund in dated]
        return order

    def _list(self, path: str, **query: object) -> tuple[list[Payload], int]:
        answer = self._call("GET", path, params=query)
        if not isinstance(rows := answer.json(), list):
            raise Refused(NO_API)
        return rows, int(answer.headers.get("X-WP-Total", 0))

    def _call(self, method: str, path: str, **options: Any) -> Answer:
        answer = self._send(method, path, **options)
        if not self._needs_query_login and _saw_no_login(answer):
            self._needs_query_login = True
            answer = self._send(method, path, **options)
        if answer.ok:
            return answer
        code, message = _complaint(answer)
        if answer.status == 404 and code in ("", "rest_no_route"):
            raise Refused(NO_API)
        if not code:
            raise Refused(
                f"The site, or a firewall before it, refused with status {answer.status}."
            )
        if answer.status in (401, 403):
            raise Refused(
                "WooCommerce refused the consumer key or secret, or the key lacks a permission. "
                f"It says: {message}"
            )
        raise Refused(f"WooCommerce says: {message}")

    def _send(self, method: str, path: str, **options: Any) -> Answer:
        key, secret = self.store.key, self.store.secret
        if self._needs_query_login:
            login = {"consumer_key": key, "consumer_secret": secret}
            options["params"] = options.get("params", {}) | login
        else:
            options["auth"] = key, secret
        return self.request(method, f"/wp-json/wc/v3/{path}", **options)


def _saw_no_login(answer: Answer) -> bool:
    """Detect a stripped login header, the only reason to put the secret in a logged URL."""
    if answer.status != 401:
        return False
    code, message = _complaint(answer)
    return code.startswith("woocommerce_rest_cannot_") or "key is missing" in message


def _complaint(answer: Answer) -> tuple[str, str]:
    try:
        return text(answer.json()["code"]), text(answer.json()["message"])
    except (RemoteError, LookupError, TypeError):
        return "", ""
