"""Shopify as a kind of store. The modules beside this one hold the queries and read the answers."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from decimal import Decimal

from django.http import HttpRequest

from orders.catalogue.records import ProductRecord
from orders.models import Store
from orders.stores.platform import (
    Line,
    Page,
    Payload,
    Platform,
    Refunds,
    Refused,
    Report,
    require_hmac,
)
from orders.stores.sending import preparing
from orders.stores.shopify import edits, payloads, products, queries, refunds, rest_shape, webhooks
from orders.stores.shopify.api import (
    Api,
    Denied,
    changed_since,
    gid,
    next_cursor,
    number,
    raise_for,
)

LONGEST_PROVINCE_CODE = 3
CAVEATS = {
    "read_all_orders": "Shopify shows only the last 60 days' orders",
    "read_products": "products are not synced",
    "read_returns": "staff mark each return as received in Deskhand",
}
WRITE_CAVEATS = {"write_order_edits": "staff make each change of items in Shopify"}
SIGNATURE_ADVICE = (
    "Webhooks made in the Shopify admin are signed with the key shown under Settings, "
    "Notifications, Webhooks: enter that as the webhook secret. An app's own webhooks are "
    "signed with its client secret."
)


class Shopify(Platform):
    name = "Shopify"
    topics = [
        "orders/create",
        "orders/updated",
        "fulfillments/create",
        "fulfillments/update",
        "fulfillment_events/create",
        "products/create",
        "products/update",
        "products/delete",
        "inventory_levels/update",
    ]
    key_advice = (
        "In the Dev Dashboard, create an app with the read_orders, read_fulfillments, "
        "read_products, read_inventory and read_returns scopes. Add write_orders and "
        "write_order_edits if Deskhand is to make changes. Install it, and copy its client ID and "
        "secret."
    )
    webhook_advice = (
        "Subscribe in the app's configuration, with its privacy topics too. Or add them as JSON "
        "in the Shopify admin, under Settings, Notifications, Webhooks, and enter the signing key "
        "from that page as the webhook secret."
    )

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.api = Api(self)
        self.product_api = Api(self, low_priority=True)  # orders share its rate limit

    def check(self) -> str:
        granted = self.api.query(queries.SCOPES)["currentAppInstallation"]["accessScopes"]
        scopes = {scope["handle"] for scope in granted}
        needed = "write_orders" if self.store.writes_back else "read_orders"
        if not scopes & {needed, "write_orders"}:  # to write is also to read
            raise Refused(f"The app lacks the {needed} scope.")
        self.page(None, "")
        caveats = CAVEATS | WRITE_CAVEATS if self.store.writes_back else CAVEATS
        return " ".join(
            f"Without the {scope} scope, {caveat}."
            for scope, caveat in caveats.items()
            if not scopes & {scope, scope.replace("read_", "write_")}
        )

    def page(self, since: datetime | None, cursor: str) -> Page:
        orders = self.api.page(queries.ORDERS, changed_since(since), cursor)["orders"]
        return Page([self._complete(each) for each in orders["nodes"]], next_cursor(orders))

    def fetch(self, order_id: str) -> Payload:
        return self._complete(self.api.order(queries.ORDER, order_id))

    def read(self, order: Payload) -> Report:
        return payloads.order(order)

    def product_page(self, since: datetime | None, cursor: str) -> Page:
        return products.page(self.product_api, since, cursor)

    def fetch_products(self, reference: str) -> Sequence[Payload]:
        return products.fetch(self.product_api, reference)

    def read_product(self, product: Payload) -> ProductRecord:
        return products.read(product)

    def cancel(self, order_id: str) -> None:
        no_refund = {"originalPaymentMethodsRefund": False}
        result = self.api.query(
            queries.CANCEL, orderId=gid("Order", order_id), refundMethod=no_refund
        )
        raise_for(result["orderCancel"]["orderCancelUserErrors"])

    def set_address(self, order_id: str, address: dict[str, str]) -> None:
        """Shopify replaces the whole address, so the recipient is sent again."""
        with preparing():
            recipient = self.api.order(queries.RECIPIENT, order_id)["shippingAddress"] or {}
        region = address["region"]
        is_code = len(region) <= LONGEST_PROVINCE_CODE
        place = {
            "address1": address["line1"],
            "address2": address["line2"],
            "city": address["city"],
            "zip": address["postal_code"],
            "countryCode": address["country"].upper(),
            **({"provinceCode": region.upper() or None} if is_code else {"province": region}),
        }
        update = {"id": gid("Order", order_id), "shippingAddress": recipient | place}
        self.api.mutate(queries.SET_ADDRESS, input=update)

    def edit_items(self, order_id: str, removed: Sequence[Line], added: Sequence[Line]) -> None:
        edits.edit_items(self.api, order_id, removed, added)

    def refunds(self, order_id: str) -> Refunds:
        return refunds.read(self.api, order_id)

    def refund(self, order_id: str, amount: Decimal, currency: str, key: str) -> None:
        refunds.pay(self.api, order_id, amount, currency, key)

    def verify_webhook(self, request: HttpRequest) -> str:
        keys = [self.store.secret, self.store.webhook_secret]
        require_hmac(request, "X-Shopify-Hmac-SHA256", keys, SIGNATURE_ADVICE)
        return request.headers.get("X-Shopify-Topic", "")

    def handle(self, topic: str, payload: Payload) -> str:
        return webhooks.handle(self.store, topic, payload)

    def _complete(self, order: Payload) -> Payload:
        """Fetch what was too long or too rare to ask for with every order."""
        api, order_id = self.api, number(order)
        api.complete(order, "lineItems", queries.MORE_ITEMS)
        for fulfilment in order["fulfillments"]:
            api.complete(fulfilment, "fulfillmentLineItems", queries.MORE_PACKED)
        if order["refunds"]:
            order |= api.order(queries.REFUNDS, order_id)
        for refund in order["refunds"]:
            api.complete(refund, "refundLineItems", queries.MORE_REFUNDED)
        if order["returnStatus"] != "NO_RETURN":
            with suppress(Denied):  # the scope is optional
                order |= api.order(queries.RETURNS, order_id)
        return rest_shape.as_rest(order)
