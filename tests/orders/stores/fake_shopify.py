"""Shopify's token endpoint and GraphQL Admin API, as far as Deskhand uses them."""

import json
import re
from decimal import Decimal
from urllib.parse import parse_qsl

from tests.orders.stores.fake import FakeStore, now
from tests.orders.stores.fake_shopify_money import Money, line, paid, transaction
from tests.orders.stores.fake_shopify_products import LONG_AGO, Products, changed, page_of
from tests.support.shop import ALEX

SCOPES = {
    **dict.fromkeys(["Products", "Product", "MoreVariants", "StockedAs"], "read_products"),
    **dict.fromkeys(["Variant", "FindVariants"], "read_products"),
    "BeginEdit": "write_order_edits",
    "Returns": "read_returns",
}


class FakeShopify(Products, Money, FakeStore):
    platform = "shopify"

    def __init__(self):
        super().__init__()
        self.tokens, self.grants, self.throttles, self.restore_rate = set(), 0, 0, 50_000.0
        self.cancellations, self.jobs_are_slow, self.user_errors = [], False, []
        self.products, self.products_served, self.edits, self.commits = {}, [], {}, 0
        self.refund_answers, self.refund_status, self.tax_rate = {}, "SUCCESS", Decimal(0)
        self.scopes, self.points_left = set(SCOPES.values()), 2000

    def add(self, number, lines=1, email=ALEX, total="40.00"):
        self.orders[number] = {
            "id": f"gid://shopify/Order/{number}",
            "name": f"#{number}",
            "email": email,
            "phone": None,
            **dict.fromkeys(["createdAt", "processedAt", "updatedAt"], LONG_AGO),
            "cancelledAt": None,
            "displayFinancialStatus": "PAID",
            "displayFulfillmentStatus": "UNFULFILLED",
            "presentmentCurrencyCode": "USD",
            "totalPriceSet": paid(total),
            "discountCodes": [],
            **dict.fromkeys(["totalDiscountsSet", "totalShippingPriceSet"], paid("0.00")),
            "totalTaxSet": None,
            "billingAddress": None,
            "shippingAddress": {
                "name": "Alex Demo",
                "phone": None,
                "address1": "1 Old Road",
                "address2": None,
                "city": "Dayton",
                "provinceCode": "OH",
                "zip": "45402",
                "countryCodeV2": "US",
            },
            "lineItems": [line() for _ in range(lines)],
            "note": None,
            "taxesIncluded": False,
            "returnStatus": "NO_RETURN",
            "transactions": [transaction(total)],
            "refunds": [],
            "fulfillments": [],
        }

    def edit(self, number, **fields):
        self.orders[number] |= {"updatedAt": now().isoformat(), **fields}

    def ship(self, number):
        scan = {"status": "IN_TRANSIT", "happenedAt": LONG_AGO, "message": None, "city": "Troy"}
        fulfilment = {
            "id": f"gid://shopify/Fulfillment/{number}",
            "status": "SUCCESS",
            "displayStatus": "IN_TRANSIT",
            "updatedAt": now().isoformat(),
            "estimatedDeliveryAt": None,
            "trackingInfo": [{"company": "UPS", "number": "1ZTEST1", "url": None}],
            "events": {"nodes": [scan]},
            "fulfillmentLineItems": [
                {"quantity": each["currentQuantity"], "lineItem": each}
                for each in self.orders[number]["lineItems"]
            ],
        }
        self.edit(number, displayFulfillmentStatus="FULFILLED", fulfillments=[fulfilment])

    def refund(self, number, amount, at, status="SUCCESS"):
        self.orders[number]["refunds"] = []
        self.record_refund(number, [transaction(amount, "REFUND", status)], at=f"{at}Z")

    def receive(self, number, units, how="RESTOCKED", at=None):
        """Staff say what became of some returned units of the order's first line."""
        done = {"type": how, "quantity": units, "createdAt": at or now().isoformat()}
        item = {"lineItem": self.orders[number]["lineItems"][0]}
        lines = {"nodes": [{"fulfillmentLineItem": item, "dispositions": [done]}]}
        earlier = self.orders[number].get("returns", {"nodes": []})["nodes"]
        new = {"reverseFulfillmentOrders": {"nodes": [{"lineItems": lines}]}}
        self.edit(number, returnStatus="IN_PROGRESS", returns={"nodes": [new, *earlier]})

    def cancel(self, number):
        self.edit(number, cancelledAt=now().isoformat())

    def is_cancelled(self, number):
        return bool(self.orders[number]["cancelledAt"])

    def street(self, number):
        return self.orders[number]["shippingAddress"]["address1"]

    def respond(self, request):
        if request.path == "/admin/oauth/access_token":
            return self.grant(dict(parse_qsl(request.body.decode())))
        if request.path != "/admin/api/2026-10/graphql.json":
            return 404, {}, {"errors": "Not Found"}
        if request.headers["X-Shopify-Access-Token"] not in self.tokens:
            return 401, {}, {"errors": "Invalid API key or access token"}
        asked = json.loads(request.body)
        kind, operation = re.match(r"\s*(query|mutation) (\w+)", asked["query"]).groups()
        if self.throttles:
            self.throttles -= 1
            bucket = {"maximumAvailable": 1000, "currentlyAvailable": 300}
            bucket["restoreRate"] = self.restore_rate
            cost = {"cost": {"requestedQueryCost": 800, "throttleStatus": bucket}}
            return 200, {}, self.error("THROTTLED", "Throttled") | {"extensions": cost}
        if not (asked["variables"].get("after") or "0").isdecimal():
            return 200, {}, {"errors": [{"message": "Invalid cursor for current pagination sort."}]}
        if kind == "mutation" and not self.may_write:
            return 200, {}, self.error("ACCESS_DENIED", "Required access: `write_orders`.")
        if (scope := SCOPES.get(operation)) and scope not in self.scopes:
            return 200, {}, self.error("ACCESS_DENIED", f"Required access: `{scope}`.")
        if "refundCreate" in asked["query"] and "@idempotent(key:" not in asked["query"]:
            return 200, {}, self.error("BAD_REQUEST", "The @idempotent directive is required.")
        data = getattr(self, f"on_{operation.lower()}")(**asked["variables"])
        bucket = {"maximumAvailable": 2000, "currentlyAvailable": self.points_left}
        cost = {"throttleStatus": bucket | {"restoreRate": self.restore_rate}}
        return 200, {}, {"data": data, "extensions": {"cost": cost}}

    def error(self, code, message):
        return {"errors": [{"message": message, "extensions": {"code": code}}]}

    def grant(self, form):
        right = {"client_id": self.KEY, "client_secret": self.SECRET}
        if form != right | {"grant_type": "client_credentials"}:
            return 400, {}, {"error": "invalid_request"}
        self.grants += 1
        self.tokens.add(token := f"the-token-{self.grants}")
        return 200, {}, {"access_token": token, "expires_in": 86399}

    def node(self, order):
        fulfilments = [
            each | {"fulfillmentLineItems": page_of(each["fulfillmentLineItems"], 5)}
            for each in order["fulfillments"]
        ]
        node = order | {"lineItems": page_of(order["lineItems"], 9), "fulfillments": fulfilments}
        return {name: each for name, each in node.items() if name != "returns"}

    def number(self, gid):
        return int(gid.removeprefix("gid://shopify/Order/"))

    def on_scopes(self):
        scope = "write_orders" if self.may_write else "read_orders"
        granted = [{"handle": each} for each in [scope, *self.scopes]]
        return {"currentAppInstallation": {"accessScopes": granted}}

    def on_orders(self, query, after):
        page = page_of(list(map(self.node, changed(self.orders.values(), query))), 10, after)
        self.served += [self.number(order["id"]) for order in page["nodes"]]
        return {"orders": page}

    def on_order(self, id):
        order = self.orders.get(self.number(id))
        return {"order": order and self.node(order)}

    def on_moreitems(self, id, after):
        items = self.orders[self.number(id)]["lineItems"]
        return {"order": {"lineItems": page_of(items, 50, after)}}

    def on_refunds(self, id):
        order = self.orders[self.number(id)]
        refunds = [
            each | {"refundLineItems": page_of(each["refundLineItems"], 20)}
            for each in order["refunds"]
        ]
        current = self.totals(order["lineItems"])["totalPriceSet"]
        return {"order": {"refunds": refunds, "currentTotalPriceSet": current}}

    def on_morerefunded(self, id, after):
        lines = self.part("refunds", id)["refundLineItems"]
        return {"refund": {"refundLineItems": page_of(lines, 100, after)}}

    def on_morepacked(self, id, after):
        lines = self.part("fulfillments", id)["fulfillmentLineItems"]
        return {"fulfillment": {"fulfillmentLineItems": page_of(lines, 100, after)}}

    def part(self, name, id):
        return next(e for order in self.orders.values() for e in order[name] if e["id"] == id)

    def on_returns(self, id):
        return {"order": {"returns": self.orders[self.number(id)]["returns"]}}

    def on_recipient(self, id):
        return {"order": {"shippingAddress": {"firstName": "Alex", "lastName": "Demo"}}}

    def on_cancel(self, orderId, refundMethod):
        self.cancellations.append(refundMethod)
        if not (self.user_errors or self.jobs_are_slow):
            self.cancel(self.number(orderId))
        return {"orderCancel": {"orderCancelUserErrors": self.user_errors}}

    def on_setaddress(self, input):
        new = input["shippingAddress"]
        name = f"{new.get('firstName', '')} {new.get('lastName', '')}"
        stored = {"provinceCode": "OH", **new, "name": name, "countryCodeV2": new["countryCode"]}
        self.edit(self.number(input["id"]), shippingAddress=stored)
        return {"orderUpdate": {"userErrors": []}}
