"""The local Shopify's order edits and refunds, in the shape of the 2026-10 schema."""

import itertools
from copy import deepcopy
from decimal import Decimal

from tests.orders.stores.fake import now
from tests.orders.stores.fake_shopify_products import number_in

IDS = itertools.count(1)
CENT = Decimal("0.01")


def paid(amount):
    return {"presentmentMoney": {"amount": str(amount), "currencyCode": "USD"}}


def value(money):
    return Decimal(money["presentmentMoney"]["amount"])


def line(sku="MUG", title="Mug", size=None, quantity=2, price="20.00", off=None):
    return {
        "id": f"gid://shopify/LineItem/{next(IDS)}",
        "sku": sku,
        "name": f"{title} - {size}" if size else title,
        "title": title,
        "variantTitle": size,
        "quantity": quantity,
        "currentQuantity": quantity,
        "customAttributes": [],
        "originalUnitPriceSet": paid(price),
        "discountAllocations": [{"allocatedAmountSet": paid(off)}] if off else [],
    }


def transaction(amount, kind="SALE", status="SUCCESS", gateway="shopify_payments", **fields):
    card = {"company": "Visa", "number": "•••• •••• •••• 4242"}
    return {
        "id": f"gid://shopify/OrderTransaction/{next(IDS)}",
        "kind": kind,
        "status": status,
        "gateway": gateway,
        "formattedGateway": gateway.replace("_", " ").title(),
        "manualPaymentGateway": gateway == "manual",
        "parentTransaction": None,
        "paymentDetails": card if gateway == "shopify_payments" else None,
        "amountSet": paid(amount),
        **fields,
    }


def discount(item):
    return sum(
        (value(each["allocatedAmountSet"]) for each in item["discountAllocations"]), 0 * CENT
    )


def worth(item, units):
    """The discounts of a line stay those of all the units that were ordered."""
    each = value(item["originalUnitPriceSet"]) - discount(item) / item["quantity"]
    return (each * units).quantize(CENT)


class Money:
    def record_refund(self, number, transactions=(), lines=(), at=None, note=None, how="CANCEL"):
        """`lines` are pairs of a line and a number of its units."""
        order, at, refunded = self.orders[number], at or now().isoformat(), []
        for item, units in lines:
            item["currentQuantity"] -= units
            goods = worth(item, units)
            refunded.append(
                {"lineItem": {"id": item["id"]}, "quantity": units, "restockType": how}
                | {"subtotalSet": paid(goods), "totalTaxSet": paid(self.tax_on(goods))}
            )
        order["transactions"] += transactions
        refund = {"id": f"gid://shopify/Refund/{next(IDS)}", "createdAt": at, "processedAt": at}
        refund |= {"note": note, "transactions": {"nodes": list(transactions)}}
        self.edit(number, refunds=[*order["refunds"], refund | {"refundLineItems": refunded}])

    def tax_on(self, goods):
        return (goods * self.tax_rate).quantize(CENT)

    def totals(self, lines):
        goods = sum(worth(each, each["currentQuantity"]) for each in lines)
        return {"subtotalPriceSet": paid(goods), "totalPriceSet": paid(goods + self.tax_on(goods))}

    def on_payments(self, id):
        return {"order": self.orders[number_in(id, "Order")]}

    def on_refund(self, input, key):
        if key not in self.refund_answers:
            self.refund_answers[key] = self.user_errors or self.make_refund(input)
        return {"refundCreate": {"userErrors": self.refund_answers[key]}}

    def make_refund(self, asked):
        number = number_in(asked["orderId"], "Order")
        known, parts = self.orders[number]["transactions"], []
        for part in asked["transactions"]:
            parent = {"id": part["parentId"]}
            [payment] = [each for each in known if each["id"] == parent["id"]]
            earlier = [t for t in known if t["parentTransaction"] == parent]
            left = value(payment["amountSet"]) - sum(
                value(t["amountSet"]) for t in earlier if t["status"] != "FAILURE"
            )
            is_right = payment["kind"] in ("SALE", "CAPTURE") and part["kind"] == "REFUND"
            if not is_right or Decimal(part["amount"]) > left:
                return [{"message": "Cannot refund more than was paid."}]
            fields = {"gateway": part["gateway"], "parentTransaction": parent}
            parts.append(transaction(part["amount"], "REFUND", self.refund_status, **fields))
        assert (asked["notify"], asked["currency"]) == (False, "USD")
        self.record_refund(number, parts, note=asked["note"])
        return []

    def on_beginedit(self, id):
        """An edit works on a copy, and a line's units that have shipped cannot be edited."""
        number, edit_id = number_in(id, "Order"), f"gid://shopify/CalculatedOrder/{next(IDS)}"
        lines = deepcopy(self.orders[number]["lineItems"])
        self.edits[edit_id] = number, lines
        is_open = not self.orders[number]["fulfillments"]
        nodes = [
            each
            | {"quantity": (left := each["currentQuantity"]), "editableQuantity": left * is_open}
            for each in lines
        ]
        page = {"nodes": nodes, "pageInfo": {"hasNextPage": False}}
        return self.staged("orderEditBegin", edit_id, order={"id": edit_id, "lineItems": page})

    def on_setquantity(self, id, line, quantity):
        self.staged_line(id, line)["currentQuantity"] = quantity
        return self.staged("orderEditSetQuantity", id)

    def on_addvariant(self, id, variant, quantity):
        found = self.on_variant(variant)["productVariant"]
        size = None if found["title"] == "Default Title" else found["title"]
        new = line(found["sku"], found["product"]["title"], size, quantity, found["price"])
        self.edits[id][1].append(new)
        shown = new | {"calculatedDiscountAllocations": []}
        return self.staged("orderEditAddVariant", id, calculatedLineItem=shown)

    def on_adddiscount(self, id, line, discount):
        item = self.staged_line(id, line)
        off = Decimal(discount["fixedValue"]["amount"]) * item["quantity"]
        item["discountAllocations"] = [{"allocatedAmountSet": paid(off)}]
        return self.staged("orderEditAddLineItemDiscount", id)

    def on_commitedit(self, id):
        """New lines raise the order's totals. Removed units become a refund that pays nothing."""
        number, staged = self.edits.pop(id)
        order = self.orders[number]
        removed = [
            (old, units)
            for old, new in zip(order["lineItems"], staged, strict=False)
            if (units := old["currentQuantity"] - new["currentQuantity"])
        ]
        for new in staged[len(order["lineItems"]) :]:
            goods = worth(new, new["quantity"])
            order["lineItems"].append(new)
            for name, more in {
                "totalPriceSet": goods + self.tax_on(goods),
                "totalTaxSet": self.tax_on(goods),
                "totalDiscountsSet": discount(new),
            }.items():
                order[name] = paid(value(order[name] or paid(0)) + more)
        if removed:
            self.record_refund(number, lines=removed)
        self.edit(number)
        self.commits += 1
        return {"orderEditCommit": {"userErrors": []}}

    def staged_line(self, edit_id, line_id):
        return next(each for each in self.edits[edit_id][1] if each["id"] == line_id)

    def staged(self, mutation, edit_id, order=None, **more):
        calculated = self.totals(self.edits[edit_id][1]) | (order or {})
        return {mutation: {"calculatedOrder": calculated, "userErrors": self.user_errors, **more}}
