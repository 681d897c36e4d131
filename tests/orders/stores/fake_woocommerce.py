"""WooCommerce's REST API v3, as far as Deskhand uses it."""

import base64
import json
from urllib.parse import parse_qsl, urlsplit

from tests.orders.stores.fake import FakeStore, now
from tests.support.shop import ALEX

LONG_AGO = "2026-03-01T09:00:00"


def woo_order(number, email=ALEX, total="40.00"):
    person = {"first_name": "Alex", "last_name": "Demo"}
    place = {"address_1": "1 Old Road", "city": "Dayton", "state": "OH", "postcode": "45402"}
    return {
        "id": number,
        "number": str(number),
        "status": "processing",
        "currency": "USD",
        "total": total,
        "date_created_gmt": LONG_AGO,
        "date_modified_gmt": LONG_AGO,
        "billing": person | {"email": email, "phone": ""},
        "shipping": person | place | {"address_2": "", "country": "US"},
        "line_items": [{"name": "Mug", "sku": "MUG", "quantity": 2, "price": 20}],
        "refunds": [],
        "meta_data": [],
    }


def tracking(*numbers):
    entries = [{"tracking_provider": "UPS", "tracking_number": each} for each in numbers]
    return [{"key": "_wc_shipment_tracking_items", "value": entries}]


class FakeWooCommerce(FakeStore):
    platform = "woocommerce"
    unreadable = ()  # orders that are counted, and left off their page
    retaxed_total = ""  # WooCommerce works the taxes out again for a new address
    strips_header = False  # as some hosts do before PHP sees it
    logins_in_urls = 0

    def add(self, number, **fields):
        self.orders[number] = woo_order(number, **fields)

    def edit(self, number, **fields):
        self.orders[number] |= {"date_modified_gmt": f"{now():%Y-%m-%dT%H:%M:%S}", **fields}

    def ship(self, number):
        self.edit(number, status="completed", meta_data=tracking("1ZTEST1"))

    def refund(self, number, amount, at):
        self.refunds = [{"amount": amount, "date_created_gmt": at}]
        self.edit(number, refunds=[{"id": 1, "total": f"-{amount}"}])

    def cancel(self, number):
        self.edit(number, status="cancelled")

    def is_cancelled(self, number):
        return self.orders[number]["status"] == "cancelled"

    def street(self, number):
        return self.orders[number]["shipping"]["address_1"]

    def respond(self, request):
        url = urlsplit(request.path)
        query = dict(parse_qsl(url.query))
        header = "" if self.strips_header else request.headers.get("Authorization", "")
        login = base64.b64decode(header.removeprefix("Basic ")).decode()
        if "consumer_key" in query:
            login = f"{query['consumer_key']}:{query['consumer_secret']}"
            self.logins_in_urls += 1
        if not login.startswith(f"{self.KEY}:"):
            return self.error(401, "Sorry, you cannot list resources.", "cannot_view")
        if login != f"{self.KEY}:{self.SECRET}":
            return self.error(401, f"{login} is invalid.", "authentication_error")
        if request.command != "GET" and not self.may_write:
            refusal = "The API key provided does not have write permissions."
            return self.error(401, refusal, "authentication_error")
        match request.command, *url.path.removeprefix("/wp-json/wc/v3/").split("/"):
            case "GET", "orders":
                return self.listing(**query)
            case "POST", "orders", "batch":
                return 200, {}, []
            case "GET", "orders", _, "refunds":
                return 200, {}, self.refunds
            case _, "orders", number if int(number) not in self.orders:
                return self.error(404, "Invalid ID.")
            case "PUT", "orders", number:
                fields = json.loads(request.body)
                if "shipping" in fields and self.retaxed_total:
                    fields["total"] = self.retaxed_total
                shipping = self.orders[int(number)]["shipping"] | fields.pop("shipping", {})
                self.edit(int(number), shipping=shipping, **fields)
        return 200, {}, self.orders[int(url.path.rpartition("/")[2])]

    def error(self, status, message, code="error"):
        return status, {}, {"code": f"woocommerce_rest_{code}", "message": message}

    def listing(self, per_page, page=1, modified_after="", **_):
        changed = [o for o in self.orders.values() if o["date_modified_gmt"] > modified_after]
        shown = changed[(int(page) - 1) * int(per_page) :][: int(per_page)]
        shown = [order for order in shown if order["id"] not in self.unreadable]
        self.served += [order["id"] for order in shown]
        return 200, {"X-WP-Total": len(changed)}, shown
