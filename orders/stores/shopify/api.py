"""Calls to the GraphQL Admin API, with a token from the client credentials grant."""

from datetime import timedelta

from django.utils import timezone

from config.lib.http import Answer, RemoteError
from orders.stores.platform import THROTTLED_SECONDS, Payload, Platform, Refused, Throttled

VERSION = "2026-10"
TOKEN_MARGIN = timedelta(minutes=5)
NO_SHOP = "No Shopify store is at this address. Enter the one that ends in .myshopify.com."
REFUSALS = {
    401: "Shopify refused the app's token. Check that the app is still installed.",
    402: "The store is frozen until its Shopify bill is paid.",
    403: "Shopify denies the app access to this store.",
    404: NO_SHOP,
    423: "Shopify has locked the store.",
}


def query(shopify: Platform, document: str, **variables: object) -> Payload:
    store, body = shopify.store, {"query": document, "variables": variables}
    if not (store.token and store.token_expires_at and timezone.now() < store.token_expires_at):
        _renew_token(shopify)
    answer = _post(shopify, body)
    if answer.status == 401:  # a token can be revoked before its time
        _renew_token(shopify)
        answer = _post(shopify, body)
    if not answer.ok:
        raise Refused(REFUSALS.get(answer.status, f"Shopify refused, with status {answer.status}."))
    result = answer.json()
    if result.get("errors"):
        raise _fault(result)
    return dict(result["data"])


def _post(shopify: Platform, body: Payload) -> Answer:
    headers = {"X-Shopify-Access-Token": shopify.store.token}
    return shopify.request("POST", f"/admin/api/{VERSION}/graphql.json", json=body, headers=headers)


def _renew_token(shopify: Platform) -> None:
    store = shopify.store
    form = {
        "grant_type": "client_credentials",
        "client_id": store.key,
        "client_secret": store.secret,
    }
    answer = shopify.request("POST", "/admin/oauth/access_token", data=form)
    if answer.status in (400, 401, 403):
        raise Refused(
            "Shopify refused the client ID or secret. Check both, and that the app is installed "
            "in this store and belongs to the store's own organization."
        )
    if not answer.ok:
        raise Refused(REFUSALS.get(answer.status, NO_SHOP))
    grant = answer.json()
    expires_at = timezone.now() + timedelta(seconds=int(grant["expires_in"])) - TOKEN_MARGIN
    store.set(token=grant["access_token"], token_expires_at=expires_at)


def _fault(result: Payload) -> RemoteError:
    """These come with status 200."""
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
    """To the brim, since a page is read again unless its long orders' queries fit in too."""
    if not cost:
        return THROTTLED_SECONDS
    bucket = cost["throttleStatus"]
    return float(
        (bucket["maximumAvailable"] - bucket["currentlyAvailable"]) / bucket["restoreRate"]
    )
