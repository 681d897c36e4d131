"""Works out the state that a task's actions give under τ²'s rules, without any of Deskhand's code.

As in τ², an action that breaks a rule changes nothing, and the next one is still tried.
"""

from collections import Counter
from dataclasses import dataclass, field
from decimal import Decimal

from benchmarks.retail.data import Action, Row, Shop, Task, our_address
from benchmarks.retail.judge import OrderState, States

STATUSES = {"processed": "shipped"}  # the others have the same names here
CANCEL_REASONS = ("no longer needed", "ordered by mistake")
NO_TOOL = {
    "modify_user_address": "Deskhand keeps no default address for a customer",
    "modify_pending_order_payment": "Deskhand cannot change an order's payment method",
}


class Refused(Exception):
    pass


@dataclass
class Expected:
    orders: States = field(default_factory=dict)  # those that an action names
    made: list[Action] = field(default_factory=list)  # the actions that change an order
    refused: list[str] = field(default_factory=list)  # by τ²'s own rules
    impossible: set[str] = field(default_factory=set)  # why Deskhand cannot do the task
    other_payment: bool = False  # whether money is to move by another method than the order's

    @property
    def names_payment(self) -> bool:
        return any("payment_method_id" in action.arguments for action in self.made)

    @property
    def names_reason(self) -> bool:
        return any("reason" in action.arguments for action in self.made)


def initial_states(shop: Shop) -> States:
    return {number: _initial(order) for number, order in shop.orders.items()}


def expect(shop: Shop, task: Task) -> Expected:
    rules = _Rules(shop, task.user)
    for action in task.actions:
        rules.apply(action)
    return rules.expected


def _initial(order: Row) -> OrderState:
    status = STATUSES.get(order["status"], order["status"])
    skus = [item["item_id"] for item in order["items"]]
    return OrderState(status, our_address(order["address"]), skus)


def _require(condition: object, otherwise: str) -> None:
    if not condition:
        raise Refused(otherwise)


class _Rules:
    def __init__(self, shop: Shop, user: Row) -> None:
        self.shop, self.expected = shop, Expected()
        self.methods = user["payment_methods"]
        self.gift_cards: dict[str, Decimal] = {
            key: each["balance"] for key, each in self.methods.items() if "balance" in each
        }
        self.closed: set[str] = set()  # an order takes one edit, return or exchange

    def apply(self, action: Action) -> None:
        if action.name in NO_TOOL:
            self.expected.impossible.add(NO_TOOL[action.name])
        rule = {
            "cancel_pending_order": self._cancel,
            "modify_pending_order_address": self._change_address,
            "modify_pending_order_items": self._edit,
            "return_delivered_order_items": self._return,
            "exchange_delivered_order_items": self._exchange,
        }.get(action.name)
        if rule is None:
            return
        given, number = action.arguments, action.arguments["order_id"]
        try:
            _require(number in self.shop.orders, "there is no such order")
            order = self.shop.orders[number]
            rule(order, self.expected.orders.setdefault(number, _initial(order)), given)
        except Refused as why:
            self.expected.refused.append(f"{action.name} on {number}: {why}")
            return
        self.expected.made.append(action)
        if "item_ids" in given:
            self.closed.add(number)
            self.expected.other_payment |= given["payment_method_id"] != _paid_by(order)

    def _cancel(self, order: Row, state: OrderState, given: Row) -> None:
        self._require_open(order, state, "pending")
        _require(given["reason"] in CANCEL_REASONS, "the reason is not accepted")
        for payment in order["payment_history"]:
            self._charge(payment["payment_method_id"], -payment["amount"])
        state.status = "cancelled"

    def _change_address(self, order: Row, state: OrderState, given: Row) -> None:
        _require(state.status == "pending", f"it is {state.status}")
        state.address = our_address(given)

    def _edit(self, order: Row, state: OrderState, given: Row) -> None:
        self._require_open(order, state, "pending")
        old, new = given["item_ids"], given["new_item_ids"]
        _require(all(map(str.__ne__, old, new)), "an item is swapped for itself")
        state.difference = self._difference(order, state, given)
        self._charge(given["payment_method_id"], state.difference)
        state.items = [*(Counter(state.items) - Counter(old)).elements(), *new]

    def _return(self, order: Row, state: OrderState, given: Row) -> None:
        self._require_open(order, state, "delivered")
        method = given["payment_method_id"]
        _require(method in (_paid_by(order), *self.gift_cards), "the refund cannot go there")
        _require(Counter(given["item_ids"]) <= Counter(state.items), "it lacks those items")
        state.returned, state.is_credited = given["item_ids"], method in self.gift_cards

    def _exchange(self, order: Row, state: OrderState, given: Row) -> None:
        self._require_open(order, state, "delivered")
        state.difference = self._difference(order, state, given)
        state.exchanged, state.replacements = given["item_ids"], given["new_item_ids"]

    def _require_open(self, order: Row, state: OrderState, status: str) -> None:
        _require(state.status == status, f"it is {state.status}")
        _require(order["order_id"] not in self.closed, "its items were changed already")

    def _difference(self, order: Row, state: OrderState, given: Row) -> Decimal:
        """Checks the new variants and the means of payment, and returns what the customer owes."""
        old, new, method = given["item_ids"], given["new_item_ids"], given["payment_method_id"]
        _require(Counter(old) <= Counter(state.items), "it lacks those items")
        _require(len(old) == len(new), "each item needs one replacement")
        lines, owed = {item["item_id"]: item for item in order["items"]}, Decimal(0)
        for sku, wanted in zip(old, new, strict=True):
            variant = self.shop.products[lines[sku]["product_id"]]["variants"].get(wanted)
            _require(variant and variant["available"], f"{wanted} is no available variant of {sku}")
            owed += variant["price"] - lines[sku]["price"]
        _require(method in self.methods, "the customer has no such payment method")
        _require(self.gift_cards.get(method, owed) >= owed, "the gift card holds too little")
        return owed

    def _charge(self, method: str, amount: Decimal) -> None:
        if method in self.gift_cards:
            self.gift_cards[method] -= amount


def _paid_by(order: Row) -> str:
    return order["payment_history"][0]["payment_method_id"]
