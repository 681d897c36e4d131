"""Loads τ²'s shop through the import commands, and reads the orders' final state back."""

import json
from collections import Counter
from collections.abc import Iterable
from datetime import timedelta
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory

from django.core.management import call_command
from django.db.models import Q
from django.utils import timezone

from agent.models import Instructions
from benchmarks.retail.data import Row, Shop, full_name, our_address
from benchmarks.retail.judge import OrderState, States
from benchmarks.retail.rules import STATUSES
from orders.models import Order, OrderChange, ShopPolicy
from orders.statuses import ChangeStatus

SHOWN_BY_THE_ORDER = ("cancellation", "address", "edit")
DELIVERED_AGO = timedelta(days=2)  # the data has no dates, and τ² has no return window
POLICY = {
    "approve_above": 10**9,
    "return_fee": 0,
    "store_credit_bonus": 0,
    "photo_problems": [],
    "return_instructions": "We will email you how and where to send the items.",
}
# The rules of τ²'s policy for which the shop policy has no field. Its own agent is told them too.
INSTRUCTIONS = """\
An order is cancelled whole, and only because it is no longer needed or was ordered by mistake.
Before shipping, an item can be swapped for an available variant of the same product. Items cannot \
be removed or added. An order's items can be changed only once, and it cannot be cancelled \
afterwards, so ask for all the swaps first.
A delivered order can have one return or one exchange, never both, so ask for all the items first. \
An exchange is for an available variant of the same product.
There are no claims: a return or an exchange is the only remedy for delivered goods.
A refund goes to the order's own payment method, or to the customer's gift card as store credit."""


def load(shop: Shop) -> None:
    ShopPolicy.objects.create(**POLICY)
    Instructions.objects.create(text=INSTRUCTIONS)
    _import("import_products", map(_product, shop.products.values()))
    _import("import_orders", (_order(each, shop) for each in shop.orders.values()))


def final_states(email: str) -> States:
    """Reads the customer's orders, and any other that a change was proposed for."""
    touched = Q(customer__email=email) | Q(pk__in=OrderChange.objects.values("order"))
    orders = Order.objects.filter(touched).prefetch_related("items", "changes")
    return {order.number: _state(order) for order in orders}


def _state(order: Order) -> OrderState:
    skus = [item.sku for item in order.items.all() for _ in range(item.quantity)]
    state = OrderState(order.status, order.address, skus)
    for change in order.changes.all():
        if change.status != ChangeStatus.DONE:
            continue
        state.difference += change.difference or 0
        if change.kind == "return" and change.resolution == "exchange":
            state.exchanged += _units(change.items)
            state.replacements += _units(change.replacements)
        elif change.kind == "return":
            state.returned += _units(change.items)
            state.is_credited |= change.resolution == "store_credit"
        elif change.kind not in SHOWN_BY_THE_ORDER:
            about = " ".join([*_units(change.items), change.resolution, change.wanted])
            state.others.append(f"{change.kind} {about}".strip())
    return state


def _units(items: list[Row]) -> list[str]:
    return [item["sku"] for item in items for _ in range(item["quantity"])]


def _import(command: str, records: Iterable[Row]) -> None:
    with TemporaryDirectory() as folder:
        file = Path(folder) / "records.jsonl"
        file.write_text("".join(f"{json.dumps(each, default=str)}\n" for each in records))
        call_command(command, file, stdout=StringIO(), stderr=StringIO())


def _product(product: Row) -> Row:
    variants = [
        {"sku": sku, **{name: each[name] for name in ("options", "price", "available")}}
        for sku, each in product["variants"].items()
    ]
    return {"name": product["name"], "currency": "USD", "variants": variants}


def _order(order: Row, shop: Shop) -> Row:
    user, payments = shop.users[order["user_id"]], order["payment_history"]
    paid = [each for each in payments if each["transaction_type"] == "payment"]
    lines = {item["item_id"]: item for item in order["items"]}
    return {
        "number": order["order_id"],
        "status": STATUSES.get(order["status"], order["status"]),
        "currency": "USD",
        "total": sum(each["amount"] for each in paid),
        "payment_method": _payment_method(user["payment_methods"][paid[0]["payment_method_id"]]),
        "customer": {"email": user["email"], "name": full_name(user)},
        "shipping_address": {"name": full_name(user), **our_address(order["address"])},
        "items": [
            {
                "sku": sku,
                "name": _name(lines[sku]),
                "quantity": n,
                "unit_price": lines[sku]["price"],
            }
            for sku, n in Counter(item["item_id"] for item in order["items"]).items()
        ],
        "shipments": [_parcel(each, order["status"]) for each in order["fulfillments"]],
        "refunds": [{"amount": each["amount"]} for each in payments if each not in paid],
    }


def _name(item: Row) -> str:
    return f"{item['name']} - {' / '.join(item['options'].values())}"


def _payment_method(method: Row) -> str:
    if method["source"] == "credit_card":
        return f"{method['brand'].capitalize()} {method['last_four']}"
    return {"paypal": "PayPal", "gift_card": "Gift card"}[method["source"]]


def _parcel(fulfillment: Row, status: str) -> Row:
    items = [{"sku": sku, "quantity": n} for sku, n in Counter(fulfillment["item_ids"]).items()]
    parcel = {"tracking_number": fulfillment["tracking_id"][0], "items": items}
    if status != "delivered":
        return parcel
    scan = {"at": (timezone.now() - DELIVERED_AGO).isoformat(), "status": "delivered"}
    return parcel | {"status": "delivered", "events": [scan]}
