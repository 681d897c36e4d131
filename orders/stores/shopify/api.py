"""Calls Shopify's GraphQL Admin API with a client credentials token."""

import time
from datetime import UTC, datetime, timedelta
from decimal import Decimal

from django.utils import timezone

from config.lib.http import Answer, RemoteError
from orders.stores.platform import (
    THROTTLED_SECONDS,
    Payload,
    Platform,
    Refused,
    Throttled,
)

GRAPHQL = "/admin/api/2026-10/graphql.json"
TOKEN_MARGIN = timedelta(minutes=5)
KEPT_FREE = 0.75  # of the rate limit, by queries that can wait
NO_SHOP = "No Shopify store is at this address. Enter the one that ends in .myshopify.com."
NO_ORDER = "Shopify does not show this order. It may be deleted, or too old."
REFUSALS = {
    401: "Shopify refused the app's token. Check that the app is still installed.",
    402: "The store is frozen until its Shopify bill is paid.",
    403: "Shopify denies the app access to this store.",
    404: NO_SHOP,
    423: "Shopify has locked the store.",
}


class Denied(Refused):
    """The app lacks a scope that the query needs."""


class Api:
    """Sends queries. With `low_priority` it pauses, so that most of the rate limit stays free."""

    def __init__(self, platform: Platform, *, low_priority: bool = False) -> None:
        self.platform, self.store, self.low_priority = platform, platform.store, low_priority
        self._pause_until = 0.0

    def query(self, document: str, **variables: object) -> Payload:
        store, body = self.store, {"query": document, "variables": variables}
        time.sleep(max(self._pause_until - time.monotonic(), 0))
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
            raise _fault(result, is_write=document.lstrip().startswith("mutation"))
        if self.low_priority and (cost := result.get("extensions", {}).get("cost")):
            pause = min(_seconds_to_refill(cost, KEPT_FREE), THROTTLED_SECONDS)
            self._pause_until = time.monotonic() + pause
        return dict(result["data"])

    def mutate(self, document: str, **variables: object) -> Payload:
        """Run a document's one mutation, and raise `Refused` for its user errors."""
        [result] = self.query(document, **variables).values()
        raise_for(result["userErrors"])
        return dict(result)

    def order(self, document: str, order_id: str) -> Payload:
        order = self.query(document, id=gid("Order", order_id))["order"]
        if order is None:
            raise Refused(NO_ORDER)
        return dict(order)

    def page(self, document: str, query: str | None, cursor: str) -> Payload:
        """Run a search. A cursor that Shopify no longer takes gives the first page."""
        try:
            return self.query(document, query=query, after=cursor or None)
        except Refused as refusal:
            if cursor and "cursor" in str(refusal):  # it has no error code of its own
                return self.page(document, query, "")
            raise

    def complete(self, parent: Payload, field: str, document: str) -> None:
        """Add the remaining pages to a list that was fetched as a field of `parent`."""
        page = parent[field]
        while after := next_cursor(page):
            [again] = self.query(document, id=parent["id"], after=after).values()
            if again is None:
                raise RemoteError("Shopify deleted a record while Deskhand was reading it.")
            page = again[field]
            parent[field]["nodes"] += page["nodes"]

    def _post(self, body: Payload) -> Answer:
        headers = {"X-Shopify-Access-Token": self.store.token}
        return self.platform.request("POST", GRAPHQL, json=body, headers=headers)

    def _renew_token(self) -> None:
        store = self.store
        form = {
            "grant_type": "client_credentials",
            "client_id": store.key,
            "client_secret": store.secret,
        }
        answer = self.platform.request("POST", "/admin/oauth/access_token", data=form)
        if answer.status in (400, 401, 403):
            raise Refused(
                "Shopify refused the client ID or secret. Check both, and that the app is "
                "installed in this store and belongs to the store's own organization."
            )
        if not answer.ok or b"access_token" not in answer.body:
            raise Refused(REFUSALS.get(answer.status, NO_SHOP))
        grant = answer.json()
        expires_at = timezone.now() + timedelta(seconds=int(grant["expires_in"])) - TOKEN_MARGIN
        store.set(token=grant["access_token"], token_expires_at=expires_at)


def gid(kind: str, number: str) -> str:
    return f"gid://shopify/{kind}/{number}"


def number(node: Payload) -> str:
    """Return the number in a node's id, which is the id that webhooks give."""
    return str(node["id"]).rpartition("/")[2]


def amount(money: Payload) -> Decimal:
    """Return an amount in the currency that the customer paid in."""
    return Decimal(str(money["presentmentMoney"]["amount"]))


def changed_since(moment: datetime | None) -> str | None:
    return f"updated_at:>='{moment.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}'" if moment else None


def next_cursor(connection: Payload) -> str:
    return connection["pageInfo"]["endCursor"] if connection["pageInfo"]["hasNextPage"] else ""


def raise_for(errors: list[Payload]) -> None:
    if errors:
        raise Refused("Shopify says: " + " ".join(error["message"] for error in errors))


def _fault(result: Payload, is_write: bool) -> RemoteError:
    """Turn a GraphQL error, which comes with status 200, into an exception."""
    error = result["errors"][0]
    match (error.get("extensions") or {}).get("code"):
        case "THROTTLED":
            cost = result.get("extensions", {}).get("cost")
            # A page and its long orders' queries need the whole limit.
            return Throttled(_seconds_to_refill(cost, 1) if cost else THROTTLED_SECONDS)
        case "INTERNAL_SERVER_ERROR":
            return RemoteError("Shopify had an internal error.")
        case "ACCESS_DENIED":
            return Denied(f"The app lacks a scope. Shopify says: {error['message']}")
    # GraphQL leaves `data` out only if it refused the document before running it.
    may_have_acted = is_write and "data" in result
    return (RemoteError if may_have_acted else Refused)(f"Shopify says: {error['message']}")


def _seconds_to_refill(cost: Payload, share: float) -> float:
    bucket = cost["throttleStatus"]
    missing = float(bucket["maximumAvailable"]) * share - float(bucket["currentlyAvailable"])
    return max(missing, 0) / float(bucket["restoreRate"])
