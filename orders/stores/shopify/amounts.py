"""Reads an order's lines and amounts as they stand after its edits.

Shopify keeps a removed unit on its line and in the order's totals. It records the removal as a
refund that pays nothing.
"""

from collections import Counter
from collections.abc import Iterator
from datetime import timedelta
from decimal import Decimal

from orders.stores.fields import moment, money, text
from orders.stores.platform import Payload

CALLED_OFF = ("cancelled", "error", "failure")  # statuses of a fulfilment
CANCELLING_TAKES = timedelta(minutes=1)
ZERO = Decimal(0)


def read(order: Payload, is_foreign: bool) -> Payload:
    """Return the fields of an `OrderRecord` that hold items or money."""
    lines = order.get("line_items") or []
    items: list[Payload] = [
        named(each)
        | {
            "unit_price": _price(each, "price", is_foreign),
            "paid": _after_discounts(each, is_foreign),
        }
        for each in lines
    ]
    fields: Payload = {
        "items": items,
        "total": _price(order, "total_price", is_foreign),
        "discount_amount": _charge(order, "total_discounts", is_foreign),
        "shipping_cost": _charge(order, "total_shipping_price", is_foreign),
        "tax": _charge(order, "total_tax", is_foreign),
    }
    removals = list(_removals(order))
    if removals and sum(each["quantity"] for each in removals) < sum(i["quantity"] for i in items):
        by_id = {line["id"]: item for line, item in zip(lines, items, strict=True)}
        for each in removals:
            _take_off(each, by_id[each["line_item_id"]], fields, order, is_foreign)
        fields["items"] = [item for item in items if item["quantity"]]
        # Shopify's current total also leaves out returns, so it can only be lower.
        current = _charge(order, "current_total_price", is_foreign)
        if fields["total"] is not None and current is not None:
            fields["total"] = max(fields["total"], current)
    return fields


def named(item: Payload) -> Payload:
    name = text(item.get("name") or item.get("title"), 500)
    return {"sku": text(item.get("sku")), "name": name, "quantity": item.get("quantity")}


def _removals(order: Payload) -> Iterator[Payload]:
    """Yield the refund lines of edits. What was refunded, returned or cancelled stays listed."""
    unshipped = Counter(
        {i.get("id"): i.get("quantity") or 0 for i in order.get("line_items") or []}
    )
    for fulfilment in order.get("fulfillments") or []:
        if fulfilment["status"] not in CALLED_OFF:
            for item in fulfilment.get("line_items") or []:
                unshipped[item.get("id")] -= item.get("quantity") or 0
    ended = order.get("cancelled_at") and moment(order["cancelled_at"]) - CANCELLING_TAKES
    for refund in order.get("refunds") or []:
        if refund.get("transactions") or (ended and moment(refund["created_at"]) >= ended):
            continue
        for line in refund.get("refund_line_items") or []:
            was_unshipped = 0 < line["quantity"] <= unshipped[line["line_item_id"]]
            if was_unshipped and line.get("restock_type") != "return":
                unshipped[line["line_item_id"]] -= line["quantity"]
                yield line


def _take_off(
    removal: Payload, item: Payload, totals: Payload, order: Payload, is_foreign: bool
) -> None:
    goods = _charge(removal, "subtotal", is_foreign) or ZERO
    tax = _charge(removal, "total_tax", is_foreign) or ZERO
    listed = (item["unit_price"] or ZERO) * removal["quantity"]
    item["quantity"] -= removal["quantity"]
    for fields, name, less in [
        (item, "paid", goods),
        (totals, "total", goods if order.get("taxes_included") else goods + tax),
        (totals, "tax", tax),
        (totals, "discount_amount", max(listed - goods, ZERO)),
    ]:
        if fields[name] is not None:
            fields[name] = max(fields[name] - less, ZERO)


def _price(priced: Payload, field: str, is_foreign: bool) -> Decimal | None:
    if is_foreign:
        return money(priced[f"{field}_set"]["presentment_money"]["amount"])
    return money(priced.get(field))


def _charge(priced: Payload, field: str, is_foreign: bool) -> Decimal | None:
    """Read an amount that a payload may leave out, or give only as a set of both currencies."""
    if in_both := priced.get(f"{field}_set"):
        return money(in_both["presentment_money"]["amount"])
    return None if is_foreign else money(priced.get(field))


def _after_discounts(item: Payload, is_foreign: bool) -> Decimal | None:
    """Return a line's price after discounts, including its share of those on the whole order."""
    price, quantity = _price(item, "price", is_foreign), item.get("quantity")
    allocations = item.get("discount_allocations")
    if price is None or quantity is None or allocations is None:
        return None
    discounts = [_charge(each, "amount", is_foreign) for each in allocations]
    return None if None in discounts else price * int(quantity) - sum(filter(None, discounts))
