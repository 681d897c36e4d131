"""Messages read in their context. `a | b` is two turns; in `a + b`, both come before the run."""

import re

import pytest
from django.core import mail

from agent import runs
from orders.models import Order, OrderChange
from tests.support.model import call
from tests.support.shop import ALEX, NOW, Chat, add_order

pytestmark = pytest.mark.usefixtures("shop")


def talk(script, email=ALEX):
    customer = Chat(email)
    for turn in script.split(" | "):
        code = re.search(r"\d{6}", mail.outbox[-1].body)[0] if mail.outbox else ""
        *early, last = turn.format(code=code).split(" + ")
        for text in early:
            runs.receive(customer.id, text, now=NOW)
        reply = customer.say(last)["reply"]
    return reply


@pytest.mark.parametrize(
    ("answers", "status"),
    [
        ("yes + thanks", "cancelled"),
        ("iya kak", "cancelled"),
        ("cancel it", "cancelled"),
        ("cancel", "processing"),
        ("yes + nope", "processing"),
        ("yes + keep it", "processing"),
        ("yes + 算了", "processing"),
        ("yes + sorry, I changed my mind", "processing"),
        ("hmm I need to think about it | ok", "processing"),
        ("hmm | bye | ok", "processing"),
    ],
)
def test_only_a_yes_that_stands_cancels(answers, status):
    talk(f"Cancel order 125 | {answers}")
    assert Order.objects.get(number="125").status == status


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("Order 123 hasn't arrived. | I want a refund | it never came", "return for order 123"),
        ("Where is order 128? | cancel my order", "Shall I cancel order 128?"),
        ("Where is order 124? | where is my lamp?", "order 123"),
        ("Return the apron from 126 | actually never mind, I will keep it", "leave it there"),
        ("Return the apron from 126 | cancel my order 125", "Shall I cancel order 125?"),
        ("Return the apron from 126 | it came broken", "Reason: it came broken"),
        (
            "Return the clock from 126, it's broken | the apron too",
            "Linen apron and 1 × Wall clock",
        ),
        ("Where is my order? | the second | I don't know", "person on our team"),
        ("Can you ship 125 to 9 Pine Street, Bend, 97701?", "Demo, 9 Pine Street"),
        ("Cancel the mug from order 125", "person on our team"),
        ("Cancel my return for order 126", "person on our team"),
        ("Where is my order? | any update on T-1001?", "person on our team"),
        ("订单124在哪里 + 不对，是125", "订单 125 正在备货"),
        ("Pesanan 124 di mana? + salah, 125", "Pesanan 125 sedang disiapkan"),
        ("Change the address of 125 | Sure, it's 7 High St, Salem, OR 97301", "Demo, 7 High St"),
        ("Change the address of 125 to 7 High St, Salem, 97301 | the zip is 97302", "full new"),
        ("Change the address of 125 to 7 King St, Toronto, M5H 1A1 | yes", "has to approve"),
    ],
)
def test_a_customer_is_understood(script, expected):
    assert expected in talk(script)


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("Where is my order? | 124 97201", "on its way"),
        ("Where is my order? | Order 124, postcode 97201", "on its way"),
        ("Order 124, zip code 97201", "on its way"),
        ("Where is my order? | 42 | sam@example.com", "Order 42"),
        ("Where is my order? | 112-1234567-7654321, sam@example.com", "Order 112-1234567-7654321"),
        ("Where is order KXQPLMNAB? | sam@example.com", "Order KXQPLMNAB"),
        ("Where is order 123? | it's actually 124 | 97201", "order 124 is on its way"),
        ("Cancel order 125 | sorry I meant 128 | {code}", "Shall I cancel order 128?"),
        ("Cancel order 125 | Good morning | {code}", "Shall I cancel order 125?"),
        ("Cancel order 125 | {code} + thanks", "Shall I cancel order 125?"),
        ("Cancel order 125 | I never got the email", "code is on its way"),
        ("Talk to a person | hello? | sam@example.com", "has your address"),
    ],
)
def test_a_guest_is_understood(script, expected):
    for number in ("42", "112-1234567-7654321", "KXQPLMNAB"):
        add_order(number, "sam@example.com")
    assert expected in talk(script, "")


@pytest.mark.parametrize(
    ("what", "units"),
    [
        ("one blue t-shirt", {"Blue T-shirt": 1}),
        ("the blue shirts", {"Blue T-shirt": 2}),
        ("2 × Blue T-shirt", {"Blue T-shirt": 2}),
        ("all except the red t-shirt", {"Blue T-shirt": 2}),
        ("the Blue T-shirt for a Red T-shirt", {"Blue T-shirt": 1}),
        ("the shirt", None),
        ("I don't want all of them, just one", None),
    ],
)
def test_a_return_holds_the_items_that_were_meant_or_asks(what, units):
    items = [{"name": "Blue T-shirt", "quantity": 2}, {"name": "Red T-shirt"}]
    add_order("900", status="delivered", placed_at=NOW, items=items)
    talk(f"I want to return order 900 because it is faulty | {what}")
    change = OrderChange.objects.first()
    assert (change and {item["name"]: item["quantity"] for item in change.items}) == units


def test_an_import_does_not_undo_what_the_customer_was_told():
    address = Order.objects.get(number="125").address
    talk("Change the address of 125 to 7 High St, Salem, 97301 | yes | Cancel order 125 | yes")
    add_order("125", status="processing", shipping_address=address)
    order = Order.objects.get(number="125")
    assert (order.status, order.ship_city) == ("cancelled", "Salem")


def test_a_model_cannot_answer_a_change_with_words_alone(model):
    model.script("Sure thing.", call("cancel_order", order_id="125"))
    assert talk("Cancel order 125").startswith("Shall I cancel order 125?")


def test_an_orders_facts_are_no_source_for_a_general_question(model, settings):
    settings.DESKHAND_PLAYBOOKS = True
    model.script("Yes, we always do.", "Yes, we always do.")
    reply = talk("Where is order 124? Also, do you ship to Antarctica?")
    assert "on its way" in reply
    assert "always" not in reply
