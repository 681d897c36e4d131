"""The Shopify client. It calls the GraphQL Admin API with a client credentials token."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

from django.utils import timezone

from config.lib.http import Answer, RemoteError
from orders.stores.platform import (
    THROTTLED_SECONDS,
    Page,
    Payload,
    Platform,
    Refused,
    Report,
    Throttled,
)
from orders.stores.shopify import payloads, queries, webhooks

GRAPHQL = "/admin/api/2026-10/graphql.json"
LONGEST_PROVINCE_CODE = 3
TOKEN_MARGIN = timedelta(minutes=5)
NO_SHOP = "No Shopify store is at this address. Enter the one that ends in .myshopify.com."
REFUSALS = {
    401: "Shopify refused the app's token. Check that the app is still installed.",
    402: "The store is frozen until its Shopify bill is paid.",
    403: "Shopify denies the app access to this store.",
    404: NO_SHOP,
    423: "Shopify has locked the store.",
}


class Shopify(Platform):
    name = "Shopify"
    topics = [
        "orders/create",
        "orders/updated",
        "fulfillments/create",
        "fulfillments/update",
        "fulfillment_events/create",
    ]
    topic_header = "X-Shopify-Topic"
    signature_header = "X-Shopify-Hmac-SHA256"
    key_advice = (
        "In the Dev Dashboard, create an app with the read_orders and read_fulfillments scopes, "
        "and write_orders if Deskhand is to make changes. Install it, and copy its client ID and "
        "secret."
    )
    webhook_advice = (
        "Subscribe in the app's configuration, with its privacy topics too. Or add them as JSON "
        "in the Shopify admin, under Settings, Notifications, Webhooks, and enter the signing key "
        "from that page as the webhook secret."
    )
    signature_advice = (
        "Webhooks made in the Shopify admin are signed with the key shown under Settings, "
        "Notifications, Webhooks: enter that as the webhook secret. An app's own webhooks are "
        "signed with its client secret."
    )

    def check(self) -> str:
        granted = self._query(queries.SCOPES)["currentAppInstallation"]["accessScopes"]
        scopes = {scope["handle"] for scope in granted}
        needed = "write_orders" if self.store.writes_back else "read_orders"
        if not scopes & {needed, "write_orders"}:  # to write is also to read
            raise Refused(f"The app lacks the {needed} scope.")
        self.page(None, "")
        if "read_all_orders" not in scopes:
            return "Without the read_all_orders scope, Shopify shows only the last 60 days' orders."
        return ""

    def page(self, since: datetime | None, cursor: str) -> Page:
        changed = since and f"updated_at:>='{since.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}'"
        try:
            orders = self._query(queries.ORDERS, query=changed, after=cursor or None)["orders"]
        except Refused as refusal:
            if cursor and "cursor" in str(refusal):  # it has no error code of its own
                return self.page(since, "")
            raise
        return Page(list(map(self._whole, orders["nodes"])), _next_cursor(orders))

    def fetch(self, order_id: str) -> Payload:
        return self._whole(self._order(queries.ORDER, _gid(order_id)))

    def read(self, order: Payload) -> Report:
        return payloads.order(order)

    def cancel(self, order_id: str) -> None:
        no_refund = {"originalPaymentMethodsRefund": False}
        result = self._query(queries.CANCEL, orderId=_gid(order_id), refundMethod=no_refund)
        _raise_for(result["orderCancel"]["orderCancelUserErrors"])

    def set_address(self, order_id: str, address: dict[str, str]) -> None:
        """Shopify replaces the whole address, so the recipient is sent again."""
        recipient = self._order(queries.RECIPIENT, _gid(order_id))["shippingAddress"] or {}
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
        update = {"id": _gid(order_id), "shippingAddress": recipient | place}
        _raise_for(self._query(queries.SET_ADDRESS, input=update)["orderUpdate"]["userErrors"])

    def signing_keys(self) -> Sequence[str]:
        return [self.store.secret, self.store.webhook_secret]

    def handle(self, topic: str, payload: Payload) -> str:
        return webhooks.handle(self.store, topic, payload)

    def _order(self, document: str, gid: str, **variables: object) -> Payload:
        order = self._query(document, id=gid, **variables)["order"]
        if order is None:
            raise Refused("Shopify does not show this order. It may be deleted, or too old.")
        return dict(order)

    def _whole(self, order: Payload) -> Payload:
        items = order["lineItems"]
        while after := _next_cursor(items):
            items = self._order(queries.MORE_ITEMS, order["id"], after=after)["lineItems"]
            order["lineItems"]["nodes"] += items["nodes"]
        if order["refunds"]:  # few orders have any, and on every order they would cost too much
            order["refunds"] = self._order(queries.REFUNDS, order["id"])["refunds"]
        return queries.as_rest(order)

    def _query(self, document: str, **variables: object) -> Payload:
        store, body = self.store, {"query": document, "variables": variables}
        if not (store.token and store.token_expires_at and timezone.now() < store.token_expires_at):
            self._renew_token()
        answer = self._post(body)
        if answer.status == 401:  # a token can be revoked before its time
            self._renew_token()
            answer = self._post(body)
        if not answer.ok:
            unknown = f"Shopify refused, with status {answer.status}."
            raise Refused(REFUSALS.get(answer.status, unknown))
        result = answer.json()
        if result.get("errors"):
            raise _fault(result)
        return dict(result["data"])

    def _post(self, body: Payload) -> Answer:
        headers = {"X-Shopify-Access-Token": self.store.token}
        return self.request("POST", GRAPHQL, json=body, headers=headers)

    def _renew_token(self) -> None:
        store = self.store
        form = {
            "grant_type": "client_credentials",
            "client_id": store.key,
            "client_secret": store.secret,
        }
        answer = self.request("POST", "/admin/oauth/access_token", data=form)
        if answer.status in (400, 401, 403):
            raise Refused(
                "Shopify refused the client ID or secret. Check both, and that the app is "
                "installed in this store and belongs to the store's own organization."
            )
        if not answer.ok:
            raise Refused(REFUSALS.get(answer.status, NO_SHOP))
        grant = answer.json()
        expires_at = timezone.now() + timedelta(seconds=int(grant["expires_in"])) - TOKEN_MARGIN
        store.set(token=grant["access_token"], token_expires_at=expires_at)


def _fault(result: Payload) -> RemoteError:
    """Turn a GraphQL error, which comes with status 200, into an exception."""
    error = result["errors"][0]
    match (error.get("extensions") or {}).get("code"):
        case "THROTTLED":
            return Throttled(_seconds_to_refill(result.get("extensions", {}).get("cost")))
        case "INTERNAL_SERVER_ERROR":
            return RemoteError("Shopify had an internal error.")
        case "ACCESS_DENIED":
            return Refused(f"The app lacks a scope. Shopify says: {error['message']}")
    return Refused(f"Shopify says: {error['message']}")


def _seconds_to_refill(cost: Payload | None) -> float:
    """Return the wait for a full rate limit, which a page and its long orders' queries need."""
    if not cost:
        return THROTTLED_SECONDS
    bucket = cost["throttleStatus"]
    return float(
        (bucket["maximumAvailable"] - bucket["currentlyAvailable"]) / bucket["restoreRate"]
    )


def _gid(order_id: str) -> str:
    return f"gid://shopify/Order/{order_id}"


def _next_cursor(connection: Payload) -> str:
    return connection["pageInfo"]["endCursor"] if connection["pageInfo"]["hasNextPage"] else ""


def _raise_for(errors: list[Payload]) -> None:
    if errors:
        raise Refused("Shopify says: " + " ".join(error["message"] for error in errors))
