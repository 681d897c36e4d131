"""WooCommerce's REST API v3, as far as Deskhand uses it."""

import base64
import itertools
import json
from decimal import ROUND_HALF_UP, Decimal
from urllib.parse import parse_qsl, urlsplit

from tests.orders.stores.fake import FakeStore, now
from tests.support.shop import ALEX

LONG_AGO = "2026-03-01T09:00:00"
IDS = itertools.count(5000)


def stamp():
    return f"{now():%Y-%m-%dT%H:%M:%S}"


def cents(amount):
    return Decimal(amount).quantize(Decimal("0.01"), ROUND_HALF_UP)


def woo_line(name, sku, quantity, subtotal, total=None, **fields):
    total = total or subtotal
    return {
        "id": next(IDS),
        "name": name,
        "parent_name": None,
        "product_id": 0,
        "variation_id": 0,
        "sku": sku,
        "quantity": quantity,
        "price": float(total) / quantity,
        "subtotal": subtotal,
        "subtotal_tax": "0.00",
        "total": total,
        "total_tax": "0.00",
        "tax_class": "",
        "taxes": [],
        "meta_data": [],
    } | fields


def woo_order(number, email=ALEX, total="40.00"):
    person = {"first_name": "Alex", "last_name": "Demo"}
    place = {"address_1": "1 Old Road", "city": "Dayton", "state": "OH", "postcode": "45402"}
    return {
        "id": number,
        "number": str(number),
        "status": "processing",
        "currency": "USD",
        "version": "10.4.0",
        "prices_include_tax": False,
        "total": total,
        "total_tax": "0.00",
        "shipping_total": "0.00",
        "payment_method": "card",
        "payment_method_title": "Credit card",
        "date_paid_gmt": LONG_AGO,
        "date_created_gmt": LONG_AGO,
        "date_modified_gmt": LONG_AGO,
        "billing": person | {"email": email, "phone": ""},
        "shipping": person | place | {"address_2": "", "country": "US"},
        "line_items": [woo_line("Mug", "MUG", 2, "40.00")],
        "fee_lines": [],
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
    tax_rate = Decimal(0)
    gateway_error = ""
    shows_products = True

    def __init__(self):
        super().__init__()
        self.products, self.refunds, self.paid_out = {}, {}, []  # products holds variations too
        self.gateways = {"card": ["products", "refunds"], "bacs": ["products"]}

    def add(self, number, **fields):
        self.orders[number] = woo_order(number, **fields)

    def edit(self, number, **fields):
        self.orders[number] |= {"date_modified_gmt": stamp(), **fields}

    def ship(self, number):
        self.edit(number, status="completed", meta_data=tracking("1ZTEST1"))

    def refund(self, number, amount, at=None, reason="", is_paid=True):
        refund = {"id": next(IDS), "amount": amount, "reason": reason, "refunded_payment": is_paid}
        self.refunds.setdefault(number, []).append(refund | {"date_created_gmt": at or stamp()})
        short = {"id": refund["id"], "reason": reason, "total": f"-{amount}"}
        self.edit(number, refunds=[short, *self.orders[number]["refunds"]])
        return refund

    def add_product(self, number, name, **fields):
        self.products[number] = {
            "id": number,
            "name": name,
            "type": "simple",
            "parent_id": 0,
            "status": "publish",
            "catalog_visibility": "visible",
            "permalink": f"https://shop.example/product/p{number}/",
            "date_modified_gmt": LONG_AGO,
            "description": "",
            "short_description": "",
            "sku": "",
            "price": "20",
            "tax_class": "",
            "manage_stock": False,
            "stock_quantity": None,
            "stock_status": "instock",
            "menu_order": 0,
            "tags": [],
            "categories": [{"name": "Uncategorized", "slug": "uncategorized"}],
            "attributes": [],
        } | fields

    def add_variable(self, number, name, choices, attributes=(), **fields):
        options = [
            {"name": option, "visible": True, "variation": True, "options": values}
            for option, values in choices.items()
        ]
        self.add_product(
            number, name, type="variable", attributes=[*options, *attributes], **fields
        )

    def add_variation(self, number, parent, options, **fields):
        name = self.products[parent]["name"]
        name += f" - {', '.join(options.values())}" if 0 < len(options) < 3 else ""
        chosen = [{"name": option, "option": value} for option, value in options.items()]
        fields |= {"type": "variation", "parent_id": parent, "attributes": chosen}
        self.add_product(number, name, **fields)

    def line(self, sold, quantity, subtotal, total=None):
        """Return an order's line for a product or a variation."""
        shown = self.product(sold)
        parent = self.products.get(shown["parent_id"])
        ids = {"product_id": sold}
        if parent:
            ids = {"product_id": parent["id"], "variation_id": sold, "parent_name": parent["name"]}
        meta = [
            {
                "key": f"pa_{a['name'].lower()}",
                "value": a["option"].lower(),
                "display_value": a["option"],
            }
            for a in (shown["attributes"] if parent else [])
        ]
        if shown["manage_stock"]:
            meta.append({"key": "_reduced_stock", "value": str(quantity)})
        return woo_line(
            shown["name"], shown["sku"], quantity, subtotal, total, meta_data=meta, **ids
        )

    def total_up(self, number):
        """Work out the taxes and totals from the lines, as WooCommerce does after any edit."""
        order = self.orders[number]
        for line in order["line_items"]:
            taxes = {name: Decimal(line[name]) * self.tax_rate for name in ("subtotal", "total")}
            line["taxes"] = [{name: f"{tax:.6f}" for name, tax in taxes.items()}]
            line |= {f"{name}_tax": str(cents(tax)) for name, tax in taxes.items()}

        def summed(field, rows="line_items"):
            return sum(cents(row[field]) for row in order[rows])

        shipping_tax = cents(Decimal(order["shipping_total"]) * self.tax_rate)
        taxed_fees = [fee for fee in order["fee_lines"] if fee.get("tax_status") != "none"]
        tax = summed("total_tax") + shipping_tax
        tax += sum(cents(Decimal(fee["total"]) * self.tax_rate) for fee in taxed_fees)
        total = (
            summed("total") + summed("total", "fee_lines") + cents(order["shipping_total"]) + tax
        )
        totals = {
            "discount_total": summed("subtotal") - summed("total"),
            "discount_tax": summed("subtotal_tax") - summed("total_tax"),
            "shipping_tax": shipping_tax,
            "total_tax": tax,
            "total": total,
        }
        self.edit(number, **{name: str(amount) for name, amount in totals.items()})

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
        path = url.path.removeprefix("/wp-json/wc/v3/").split("/")
        status, headers, body = self.route(request, path, query)
        if status == 200 and (names := query.get("_fields")):

            def chosen(row):
                return {name: row[name] for name in names.split(",") if name in row}

            body = list(map(chosen, body)) if isinstance(body, list) else chosen(body)
        return status, headers, body

    def route(self, request, path, query):
        match request.command, *(int(part) if part.isdecimal() else part for part in path):
            case "GET", "orders":
                status, headers, shown = self.listing(self.orders.values(), **query)
                shown = [self.order(o["id"]) for o in shown if o["id"] not in self.unreadable]
                self.served += [order["id"] for order in shown]
                return status, headers, shown
            case "POST", "orders", "batch":
                return 200, {}, []
            case _, "orders", number, *_ if number not in self.orders:
                return self.error(404, "Invalid ID.", "shop_order_invalid_id")
            case "GET", "orders", number:
                return 200, {}, self.order(number, int(query.get("dp", 2)))
            case "PUT", "orders", number:
                return self.update(number, json.loads(request.body))
            case "GET", "orders", number, "refunds":
                return self.listing(self.refunds.get(number, []), **query)
            case "POST", "orders", number, "refunds":
                return self.create_refund(number, **json.loads(request.body))
            case "GET", "payment_gateways", name if name in self.gateways:
                return 200, {}, {"id": name, "method_supports": self.gateways[name]}
            case "GET", "payment_gateways", _:
                return self.error(404, "Resource does not exist.", "payment_gateway_invalid")
            case "GET", "data", "currencies", "current":
                return 200, {}, {"code": "USD", "name": "United States (US) dollar"}
            case "GET", "products", *_ if not self.shows_products:
                return self.error(403, "Sorry, you cannot list resources.", "cannot_view")
            case "GET", "products":
                return self.listing(map(self.product, self.children(0)), **query)
            case "GET", "products", number, "variations":
                return self.listing(map(self.product, self.children(number)), **query)
            case "GET", "products", number if number in self.products:
                return 200, {}, self.product(number)
            case "GET", "products", _:
                return self.error(404, "Invalid ID.", "product_invalid_id")
        return 404, {}, {"code": "rest_no_route", "message": "No route was found."}

    def error(self, status, message, code="error"):
        return status, {}, {"code": f"woocommerce_rest_{code}", "message": message}

    def listing(self, rows, per_page=10, page=1, modified_after="", **_):
        if int(per_page) > 100:
            return 400, {}, {"code": "rest_invalid_param", "message": "Invalid: per_page"}
        rows = [r for r in rows if not modified_after or r["date_modified_gmt"] > modified_after]
        shown = rows[(int(page) - 1) * int(per_page) :][: int(per_page)]
        return 200, {"X-WP-Total": len(rows)}, shown

    def order(self, number, decimals=2):
        def shown(line):
            unit, amounts = Decimal(1).scaleb(-decimals), line.keys() & {"subtotal", "total"}
            return line | {n: str(Decimal(line[n]).quantize(unit, ROUND_HALF_UP)) for n in amounts}

        order = self.orders[number]
        return order | {"line_items": list(map(shown, order["line_items"]))}

    def children(self, parent):
        live = [each for each in self.products.values() if each["status"] != "trash"]
        return [each["id"] for each in live if each["parent_id"] == parent]

    def product(self, number):
        """A variation takes its product's SKU and count, unless it has its own."""
        shown = self.products[number] | {"variations": self.children(number)}
        if parent := self.products.get(shown["parent_id"]):
            shown["sku"] = shown["sku"] or parent["sku"]
            if parent["manage_stock"] and not shown["manage_stock"]:
                shown |= {"manage_stock": "parent", "stock_quantity": parent["stock_quantity"]}
        return shown

    def update(self, number, fields):
        order = self.orders[number]
        if "line_items" in fields:
            for posted in fields.pop("line_items"):
                self.set_line(order, posted)
            order["fee_lines"] += fields.pop("fee_lines", [])
            self.total_up(number)
        if "shipping" in fields and self.retaxed_total:
            fields["total"] = self.retaxed_total
        self.edit(number, shipping=order["shipping"] | fields.pop("shipping", {}), **fields)
        return 200, {}, self.order(number)

    def set_line(self, order, posted):
        """With no amounts sent, a new line has the list price and an old one keeps its own."""
        if "id" in posted:
            [line] = [each for each in order["line_items"] if each["id"] == posted["id"]]
            more = posted["quantity"] - line["quantity"]
        else:
            sold, more = posted.get("variation_id") or posted["product_id"], posted["quantity"]
            line = self.line(sold, more, str(Decimal(self.products[sold]["price"]) * more))
            order["line_items"].append(line)
        line |= {name: posted[name] for name in ("quantity", "subtotal", "total") if name in posted}
        if not line["quantity"]:
            order["line_items"].remove(line)
        if sold := line["variation_id"] or line["product_id"]:
            managed = self.product(sold)["manage_stock"]
            if managed:  # with no check that there is enough
                owner = line["product_id"] if managed == "parent" else sold
                self.products[owner]["stock_quantity"] -= more

    def create_refund(self, number, amount, reason="", api_refund=True, **_):
        order = self.orders[number]
        refunded = sum(Decimal(each["amount"]) for each in self.refunds.get(number, []))
        left = Decimal(order["total"]) - refunded - Decimal(amount)
        problem = "Invalid refund amount." if left < 0 else ""
        if api_refund and "refunds" not in self.gateways.get(order["payment_method"], []):
            problem = "The payment gateway for this order does not support automatic refunds."
        if problem := problem or (api_refund and self.gateway_error):
            return self.error(500, problem, "cannot_create_order_refund")
        if api_refund:
            self.paid_out.append(amount)
        if not left:
            self.edit(number, status="refunded")
        return 201, {}, self.refund(number, amount, reason=reason, is_paid=api_refund)
