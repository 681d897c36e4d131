"""Changes a WooCommerce order's items in one request, at the prices that the customer was shown.

WooCommerce takes a line's amounts without tax, and does not move them when its quantity changes.
It works the taxes and the total out again, but applies no coupon, so each line keeps its discount.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from orders.catalogue import find_variant
from orders.money import rounded
from orders.numbers import name_key
from orders.stores import sending
from orders.stores.fields import identifier, text
from orders.stores.platform import Line, Payload, Refused
from orders.stores.woocommerce import payloads, products
from orders.stores.woocommerce.api import Api

DECIMALS = 6  # WooCommerce keeps this many, which matters where prices include tax
EDITABLE = ("pending", "failed", "on-hold", "processing")
MOVES_STOCK_FROM = (9, 7)  # the API of an older version leaves stock as it was


@dataclass
class Row:
    """A line of the order as it will be. `line` is WooCommerce's own, or the ids of a new one."""

    line: Payload
    name: str
    quantity: int = 0
    subtotal: Decimal = Decimal()
    total: Decimal = Decimal()
    is_changed: bool = False

    def add(self, quantity: int, subtotal: Decimal, total: Decimal) -> None:
        self.quantity += quantity
        self.subtotal += subtotal
        self.total += total
        self.is_changed = True

    def as_request(self) -> Payload:
        ids = ["id"] if "id" in self.line else ["product_id", "variation_id"]
        amounts = {"subtotal": self.subtotal, "total": self.total} if self.quantity else {}
        return (
            {name: self.line[name] for name in ids}
            | {"quantity": self.quantity}  # 0 removes the line
            | {name: f"{amount:.{DECIMALS}f}" for name, amount in amounts.items()}
        )


@dataclass(frozen=True)
class Offer:
    """A variant as the store has it now."""

    product: Payload
    sold: Payload  # the variation, or the product if that is simple
    options: dict[str, str]

    @property
    def name(self) -> str:
        return " ".join([payloads.plain(self.product["name"], 300), *self.options.values()])


def send(api: Api, order_id: str, removed: Sequence[Line], added: Sequence[Line]) -> None:
    with sending.preparing():
        path = f"orders/{identifier(order_id)}"
        request = _request(api, api.get(path, dp=DECIMALS), removed, added)
    api.call("PUT", path, json=request)


def _request(api: Api, order: Payload, removed: Sequence[Line], added: Sequence[Line]) -> Payload:
    _check_order(order)
    if any(line.paid is None for line in (*removed, *added)):
        raise Refused("A price is not on record.")
    rows = list(map(_row, order["line_items"]))
    for line in removed:
        _take_off(order, rows, line, is_swap=bool(added))
    taken = Counter[object]()
    for line in added:
        offer = _find_offer(api, order, line)
        _take_stock(order, offer, line, removed, taken)
        _put_on(order, rows, offer, line)
    if not any(row.quantity for row in rows):
        raise Refused("The order would have no items left.")
    request: Payload = {"line_items": [row.as_request() for row in rows if row.is_changed]}
    saving = sum(line.paid or 0 for line in removed) - sum(line.paid or 0 for line in added)
    if saving > 0 and order["date_paid_gmt"]:
        # WooCommerce takes refunds off the total. If that fell too, the refund would count twice,
        # and could mark the whole order as refunded before it has shipped.
        fee = {"name": "Paid for items that were changed", "total": str(saving)}
        mark = {"key": payloads.OVERPAID, "value": "yes"}
        request["fee_lines"] = [fee | {"tax_status": "none", "meta_data": [mark]}]
    return request


def _check_order(order: Payload) -> None:
    if order["status"] not in EDITABLE:
        raise Refused(f"The order's status is {text(order['status'])}.")
    if order["refunds"]:
        raise Refused("The order has a refund, which may be for these items.")
    fees = [Decimal(fee["total"]) for fee in order["fee_lines"]]
    parts = [Decimal(line["total"]) for line in order["line_items"]]
    parts += [*fees, Decimal(order["shipping_total"]), Decimal(order["total_tax"])]
    rounding = len(parts) * Decimal(1).scaleb(_precision(order))
    if any(fee < 0 for fee in fees) or abs(sum(parts) - Decimal(order["total"])) > rounding:
        raise Refused("The order's total has a part, such as a gift card, that is on no item.")


def _precision(order: Payload) -> int:
    return int(rounded(Decimal(1), order["currency"]).as_tuple().exponent)


def _row(line: Payload) -> Row:
    name, quantity = payloads.item_name(line), Decimal(line["quantity"])
    if quantity % 1:
        raise Refused(f"{name} is not sold in whole units.")
    return Row(line, name, int(quantity), Decimal(line["subtotal"]), Decimal(line["total"]))


def _take_off(order: Payload, rows: list[Row], line: Line, *, is_swap: bool) -> None:
    found = [
        row
        for row in rows
        if text(row.line["sku"]) == line.sku and name_key(row.name) == name_key(line.name)
    ]
    if sum(row.quantity for row in found) < line.quantity:
        raise Refused(f"The store's order does not have {line.quantity} × {line.name}.")
    if len(found) > 1:
        raise Refused(f"{line.name} is on several lines of the order.")
    [row] = found
    if payloads.has_meta(row.line, "_bundle", "_composite"):
        raise Refused(f"{line.name} belongs to a bundle.")
    if is_swap and payloads.extras(row.line):
        raise Refused(f"{line.name} has details of its own, which a new line would not have.")
    if payloads.has_meta(row.line, "_reduced_stock"):
        _check_version(order)
    share = Decimal(line.quantity) / row.quantity
    row.add(-line.quantity, -row.subtotal * share, -row.total * share)


def _find_offer(api: Api, order: Payload, line: Line) -> Offer:
    """Find the variant among the order's own products, since only their tax is known."""
    ids = {str(each["product_id"]) for each in order["line_items"] if each["product_id"]}
    known = find_variant(line.sku, line.name)
    if not (known and known.product.store_id == api.store.pk and known.external_id):
        known = None
    offers = [
        Offer(product, sold, options)
        for product_id in sorted(ids & {known.product.external_id} if known else ids)
        for product in products.fetch(api, product_id)
        if product["status"] == "publish" and product["type"] in ("simple", "variable")
        for sold, options in products.on_offer(product)
        if not known or str(sold["id"]) == known.external_id
    ]
    found = [each for each in offers if text(each.sold["sku"]) == line.sku]
    if len(found) > 1 or not line.sku:  # a variation with no SKU of its own has its product's
        found = [each for each in found if name_key(each.name) == name_key(line.name)]
    if len(found) != 1:
        raise Refused(f"The store does not offer {line.name} as one of this order's products.")
    return found[0]


def _take_stock(
    order: Payload, offer: Offer, line: Line, removed: Sequence[Line], taken: Counter[object]
) -> None:
    """Check the stock, since the API would sell what is not there."""
    variant = products.variant_fields(offer.sold, offer.options, offer.product)
    same = [each for each in removed if name_key(each.name) == name_key(line.name)]
    needed = line.quantity - sum(each.quantity for each in same)
    counted = (offer.product if offer.sold["manage_stock"] == "parent" else offer.sold)["id"]
    taken[counted] += needed
    if variant["stock"] is None:
        is_there = variant["available"]
    else:
        is_there = variant["stock"] >= taken[counted]
        _check_version(order)
    if needed > 0 and not is_there:
        raise Refused(f"The store does not have {line.quantity} × {line.name} in stock.")


def _check_version(order: Payload) -> None:
    if tuple(map(int, re.findall(r"\d+", order["version"])[:2])) < MOVES_STOCK_FROM:
        raise Refused("Before version 9.7, WooCommerce's API does not move an edit's stock.")


def _put_on(order: Payload, rows: list[Row], offer: Offer, line: Line) -> None:
    product, sold = offer.product["id"], offer.sold["id"]
    ids = {"product_id": product, "variation_id": 0 if sold == product else sold}
    same = (
        r
        for r in rows
        if ids.items() <= r.line.items() and name_key(r.name) == name_key(offer.name)
    )
    if (row := next(same, None)) is None:
        if len(offer.sold["attributes"]) < len(offer.options):
            raise Refused(f"An option of {line.name} is set to “Any”, so the line would lack it.")
        rows.append(row := Row(ids, offer.name))
    elif payloads.extras(row.line) or payloads.has_meta(row.line, "_bundle", "_composite"):
        raise Refused(f"{line.name} has details of its own, which may not fit more of it.")
    row.add(line.quantity, *_without_tax(order, offer, line))


def _without_tax(order: Payload, offer: Offer, line: Line) -> tuple[Decimal, Decimal]:
    """Return a new line's subtotal and total, by the tax on the same product in this order."""
    alike = (
        each
        for each in order["line_items"]
        if (each["product_id"], each["tax_class"]) == (offer.product["id"], offer.sold["tax_class"])
        and Decimal(each["subtotal"])
    )
    if (model := next(alike, None)) is None:
        raise Refused(f"The order does not show what tax {line.name} has.")
    tax = sum(Decimal(each["subtotal"] or 0) for each in model["taxes"])
    factor = 1 + tax / Decimal(model["subtotal"])
    total, subtotal = (
        (line.paid or Decimal()) / factor,
        (line.unit_price or Decimal()) * line.quantity,
    )
    if order["prices_include_tax"]:
        subtotal /= factor
    else:
        total = rounded(total, order["currency"])
    has_discount = Decimal(model["total"]) < Decimal(model["subtotal"])
    return max(subtotal, total) if has_discount else total, total
