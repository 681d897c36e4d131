"""Shopify's token endpoint and GraphQL Admin API, as far as Deskhand uses them."""

import json
import re
from datetime import datetime
from urllib.parse import parse_qsl

from tests.orders.stores.fake import FakeStore, now
from tests.support.shop import ALEX

LONG_AGO = "2026-03-01T09:00:00Z"


def paid(amount):
    return {"presentmentMoney": {"amount": amount}}


def page_of(rows, size, after):
    start = int(after or 0)
    info = {"hasNextPage": start + size < len(rows), "endCursor": str(start + size)}
    return {"nodes": rows[start : start + size], "pageInfo": info}


class FakeShopify(FakeStore):
    platform = "shopify"

    def __init__(self):
        super().__init__()
        self.tokens, self.grants, self.throttles, self.restore_rate = set(), 0, 0, 50_000.0
        self.cancellations, self.jobs_are_slow, self.user_errors = [], False, []

    def add(self, number, lines=1, email=ALEX, total="40.00"):
        mug = {"sku": "MUG", "name": "Mug", "quantity": 2, "originalUnitPriceSet": paid("20.00")}
        mug["discountAllocations"] = []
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
            "lineItems": [mug] * lines,
            "refunds": [],
            "fulfillments": [],
        }

    def edit(self, number, **fields):
        self.orders[number] |= {"updatedAt": now().isoformat(), **fields}

    def ship(self, number):
        scan = {"status": "IN_TRANSIT", "happenedAt": LONG_AGO, "message": None, "city": "Troy"}
        fulfilment = {
            "id": "gid://shopify/Fulfillment/1",
            "status": "SUCCESS",
            "displayStatus": "IN_TRANSIT",
            "updatedAt": now().isoformat(),
            "estimatedDeliveryAt": None,
            "trackingInfo": [{"company": "UPS", "number": "1ZTEST1", "url": None}],
            "events": {"nodes": [scan]},
        }
        self.edit(number, displayFulfillmentStatus="FULFILLED", fulfillments=[fulfilment])

    def refund(self, number, amount, at, status="SUCCESS"):
        payment = {"kind": "REFUND", "status": status, "amountSet": paid(amount)}
        self.edit(number, refunds=[{"createdAt": f"{at}Z", "transactions": {"nodes": [payment]}}])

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
        return 200, {}, {"data": getattr(self, f"on_{operation.lower()}")(**asked["variables"])}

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
        return order | {"lineItems": page_of(order["lineItems"], 9, None)}

    def number(self, gid):
        return int(gid.removeprefix("gid://shopify/Order/"))

    def on_scopes(self):
        scope = "write_orders" if self.may_write else "read_orders"
        return {"currentAppInstallation": {"accessScopes": [{"handle": scope}]}}

    def on_orders(self, query, after):
        since = re.fullmatch("updated_at:>='(.+)'", query)[1] if query else LONG_AGO
        changed = [
            self.node(order)
            for order in self.orders.values()
            if datetime.fromisoformat(order["updatedAt"]) >= datetime.fromisoformat(since)
        ]
        page = page_of(changed, 10, after)
        self.served += [self.number(order["id"]) for order in page["nodes"]]
        return {"orders": page}

    def on_order(self, id):
        order = self.orders.get(self.number(id))
        return {"order": order and self.node(order)}

    def on_moreitems(self, id, after):
        items = self.orders[self.number(id)]["lineItems"]
        return {"order": {"lineItems": page_of(items, 50, after)}}

    def on_refunds(self, id):
        return {"order": {"refunds": self.orders[self.number(id)]["refunds"]}}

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
