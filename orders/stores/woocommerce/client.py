"""The WooCommerce client, which joins the API to the readers of orders and products."""

import html
import re
from collections.abc import Sequence
from datetime import datetime
from decimal import Decimal

from django.http import HttpRequest

from orders.catalogue.records import ProductRecord
from orders.models import Refund, Store
from orders.stores import intake
from orders.stores.fields import identifier
from orders.stores.platform import (
    Ignored,
    Line,
    Page,
    Payload,
    Platform,
    Refunds,
    Report,
    require_hmac,
)
from orders.stores.woocommerce import edits, payloads, products, refunds
from orders.stores.woocommerce.api import Api

PAGE_SIZE = 50
PRODUCT_TOPICS = ["product.created", "product.updated", "product.deleted", "product.restored"]
SIGNATURE_ADVICE = (
    "Enter the webhook's own secret, from WooCommerce, Settings, Advanced, Webhooks, as the "
    "webhook secret. Check there that the webhook is still active."
)


class WooCommerce(Platform):
    name = "WooCommerce"
    topics = ["order.created", "order.updated", *PRODUCT_TOPICS]
    key_advice = (
        "Under WooCommerce, Settings, Advanced, REST API, add a key that can read, and write too "
        "if Deskhand is to make changes or issue refunds. "
        "Copy its consumer key and secret."
    )
    webhook_advice = (
        "Add them under WooCommerce, Settings, Advanced, Webhooks, with API version v3. Make up "
        "one secret of letters and digits, and enter it there and as the webhook secret here."
    )

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.api = Api(self)

    def check(self) -> str:
        self.api.rows("orders", per_page=1)
        if self.store.writes_back:
            self.api.call("POST", "orders/batch", json={"update": []})  # writes nothing
        return products.caveat(self.api)

    def page(self, since: datetime | None, cursor: str) -> Page:
        orders, cursor = self.api.page("orders", since, cursor, PAGE_SIZE)
        return Page(list(map(self._complete, orders)), cursor)

    def fetch(self, order_id: str) -> Payload:
        return self._complete(self.api.get(f"orders/{identifier(order_id)}"))

    def read(self, order: Payload) -> Report:
        known = Refund.objects.filter(order__store=self.store, order__external_id=order["id"])
        dates = {each.amount: each.at for each in known if each.at} if order.get("refunds") else {}
        return Report(payloads.order_record(order, dates))

    def product_page(self, since: datetime | None, cursor: str) -> Page:
        return products.page(self.api, since, cursor)

    def fetch_products(self, reference: str) -> Sequence[Payload]:
        return products.fetch(self.api, reference)

    def read_product(self, product: Payload) -> ProductRecord:
        return products.product_record(product)

    def cancel(self, order_id: str) -> None:
        self.api.call("PUT", f"orders/{order_id}", json={"status": "cancelled"})

    def set_address(self, order_id: str, address: dict[str, str]) -> None:
        shipping = {theirs: address[ours] for ours, theirs in payloads.ADDRESS_FIELDS.items()}
        self.api.call("PUT", f"orders/{order_id}", json={"shipping": shipping})

    def edit_items(self, order_id: str, removed: Sequence[Line], added: Sequence[Line]) -> None:
        edits.send(self.api, order_id, removed, added)

    def refunds(self, order_id: str) -> Refunds:
        return refunds.read(self.api, order_id)

    def refund(self, order_id: str, amount: Decimal, currency: str, key: str) -> None:
        refunds.pay(self.api, order_id, amount, currency, key)

    def verify_webhook(self, request: HttpRequest) -> str:
        keys = [html.unescape(self.store.webhook_secret)]  # as WooCommerce does before it signs
        require_hmac(request, "X-WC-Webhook-Signature", keys, SIGNATURE_ADVICE)
        return request.headers.get("X-WC-Webhook-Topic", "")

    def is_ping(self, body: bytes) -> bool:
        return bool(re.fullmatch(rb"webhook_id=\d+", body))

    def handle(self, topic: str, payload: Payload) -> str:
        if topic in ("order.created", "order.updated", "order.restored"):
            return intake.take_order(self.store, self.read(payload))
        if topic in PRODUCT_TOPICS:
            return intake.read_product_soon(self.store, products.named_by(payload, self.store))
        if topic == "order.deleted":
            raise Ignored("Deskhand keeps a deleted order, since tickets may be about it.")
        return super().handle(topic, payload)

    def _complete(self, order: Payload) -> Payload:
        """Replace the order's refunds with the full ones, which have dates."""
        if order.get("refunds"):
            dated = refunds.made(self.api, order["id"])
            order["refunds"] = [refund | {"total": refund["amount"]} for refund in dated]
        return order
