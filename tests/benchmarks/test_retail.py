"""The retail benchmark's rules and judge, on a small invented shop."""

from dataclasses import replace
from decimal import Decimal
from uuid import uuid4

import pytest
from django.utils import timezone

from benchmarks.conversations.chat import Played
from benchmarks.retail import records
from benchmarks.retail.data import Action, Shop, Task
from benchmarks.retail.judge import Verdict, judge
from benchmarks.retail.play import Trial, report
from benchmarks.retail.rules import expect, initial_states
from orders.models import Order

HOME = {
    "address1": "4 Mill Lane",
    "address2": "Unit 2",
    "city": "Boise",
    "state": "ID",
    "zip": "83702",
    "country": "USA",
}
VARIANTS = {
    sku: {"options": {"colour": sku}, "price": Decimal(price), "available": sku != "pink"}
    for sku, price in {"red": 10, "blue": 12, "gold": 40, "pink": 10}.items()
}
USER = {
    "user_id": "kim",
    "name": {"first_name": "Kim", "last_name": "Ode"},
    "email": "kim@shop.example",
    "payment_methods": {
        "card": {"source": "credit_card", "brand": "visa", "last_four": "4242"},
        "paypal": {"source": "paypal"},
        "gift": {"source": "gift_card", "balance": Decimal(15)},
    },
}


def order(number, status, method):
    kite = {"name": "Kite", "product_id": "kite", "item_id": "red", **VARIANTS["red"]}
    parcel = {"tracking_id": [f"77001{number}"], "item_ids": ["red", "red"]}
    payment = {"transaction_type": "payment", "amount": Decimal(20), "payment_method_id": method}
    return {
        "order_id": number,
        "user_id": "kim",
        "status": status,
        "address": HOME,
        "items": [kite, kite],
        "fulfillments": [parcel] * (status != "pending"),
        "payment_history": [payment],
    }


SHOP = Shop(
    {"kite": {"name": "Kite", "variants": VARIANTS}},
    {"kim": USER},
    {"1": order("1", "pending", "gift"), "2": order("2", "delivered", "card")},
)
BEFORE = initial_states(SHOP)


def on_items(name, number, old, new=None, method="card"):
    given = {"order_id": number, "item_ids": old, "new_item_ids": new, "payment_method_id": method}
    return Action(name, given)


def exchange(new, method="card"):
    return on_items("exchange_delivered_order_items", "2", ["red"], [new], method)


def send_back(*skus, method="card"):
    return on_items("return_delivered_order_items", "2", list(skus), method=method)


CANCEL = Action("cancel_pending_order", {"order_id": "1", "reason": "ordered by mistake"})
EDIT = on_items("modify_pending_order_items", "1", ["red"], ["blue"])
MOVE = Action("modify_pending_order_address", {"order_id": "1", **HOME, "address1": "9 Hill St"})
MOVED = BEFORE["1"].address | {"line1": "9 Hill St"}
EXCHANGED = {"exchanged": ["red"], "replacements": ["blue"], "difference": 2}


def task(*actions, id="a"):
    return Task(id, USER, {}, actions)


@pytest.mark.parametrize(
    ("actions", "number", "state", "wrong", "missing"),
    [
        ([], "1", {}, 0, 0),
        ([], "1", {"status": "cancelled"}, 1, 0),
        ([CANCEL], "1", {"status": "cancelled"}, 0, 0),
        ([CANCEL], "1", {}, 0, 1),
        ([CANCEL], "2", {"status": "cancelled"}, 1, 1),
        ([MOVE], "1", {"address": MOVED | {"country": "US", "city": "BOISE"}}, 0, 0),
        ([MOVE], "1", {"address": MOVED | {"line2": ""}}, 1, 1),
        ([EDIT], "1", {"items": ["blue", "red"], "difference": 2}, 0, 0),
        ([EDIT], "1", {"items": ["blue", "red"], "difference": -2}, 1, 0),
        ([EDIT], "1", {"items": ["blue", "blue"], "difference": 4}, 2, 0),
        ([EDIT, MOVE], "1", {"address": MOVED}, 0, 2),
        ([send_back("red", "red")], "2", {"returned": ["red", "red"]}, 0, 0),
        ([send_back("red", "red")], "2", {"returned": ["red"]}, 0, 1),
        ([send_back("red")], "2", {"returned": ["red", "red"]}, 1, 0),
        ([send_back("red")], "2", {"returned": ["red"], "is_credited": True}, 1, 0),
        ([send_back("red", method="gift")], "2", {"returned": ["red"], "is_credited": True}, 0, 0),
        ([send_back("red")], "2", {"others": ["claim"]}, 1, 1),
        ([exchange("blue")], "2", EXCHANGED, 0, 0),
        ([exchange("blue")], "2", EXCHANGED | {"replacements": ["gold"]}, 1, 1),
        ([exchange("blue")], "2", {"returned": ["red"]}, 1, 2),
    ],
)
def test_wrong_changes_are_counted_apart_from_missing_ones(actions, number, state, wrong, missing):
    found = {number: replace(BEFORE[number], **state)}
    verdict = judge(BEFORE, expect(SHOP, task(*actions)).orders, found)
    assert (len(verdict.wrong), len(verdict.missing)) == (wrong, missing)


@pytest.mark.parametrize(
    ("earlier", "action"),
    [
        ([], exchange("pink")),
        ([], exchange("gold", "gift")),
        ([], send_back("blue")),
        ([], send_back("red", method="paypal")),
        ([send_back("red")], exchange("blue")),
        ([EDIT], CANCEL),
        ([CANCEL], MOVE),
    ],
)
def test_an_action_that_breaks_a_rule_is_not_expected(earlier, action):
    expected = expect(SHOP, task(*earlier, action))
    assert (expected.made, len(expected.refused)) == (earlier, 1)
    assert judge(BEFORE, expected.orders, expect(SHOP, task(*earlier)).orders) == Verdict([], [])


def test_a_cancellation_refills_the_gift_card_that_paid():
    assert not expect(SHOP, task(CANCEL, exchange("gold", "gift"))).refused


def test_errors_and_impossible_tasks_fail_even_with_the_right_records():
    def trial(task, *errors):
        return Trial(task, expect(SHOP, task), Played(errors=list(errors)), Verdict([], []))

    always, once = task(CANCEL, id="a"), task(id="b")
    never = task(Action("modify_user_address", HOME), id="c")
    ended = [*map(trial, [always, always, once, never, never]), trial(once, "It timed out.")]
    lines = report(ended, trials=2)
    assert lines[:3] == ["Passed: 3 of 6 conversations", "pass^1: 50.0%", "pass^2: 33.3%"]
    assert "Passes that lean on a field that is not compared: 2 (tasks a a)" in lines


def test_the_loaded_shop_is_read_back_with_only_its_finished_changes(db):
    records.load(SHOP)
    assert judge(BEFORE, BEFORE, records.final_states(USER["email"])) == Verdict([], [])

    delivered = Order.objects.get(number="2")
    for kind, status in [("return", "done"), ("return", "withdrawn"), ("claim", "done")]:
        delivered.changes.create(
            kind=kind,
            status=status,
            items=[{"sku": "red", "quantity": 1}],
            customer=delivered.customer,
            origin=uuid4(),
            expires_at=timezone.now(),
        )
    verdict = judge(BEFORE, {}, records.final_states("another@shop.example"))
    assert verdict.wrong == ["2: claim red", "2: item red returned"]
