import re
from datetime import timedelta

import pytest
from django.core import mail

from orders.models import Order
from tests.support.shop import ALEX, NOW, Chat, add_order, tools
from tickets.conversations import identity
from tickets.models import Conversation, Mail

pytestmark = [pytest.mark.usefixtures("shop"), pytest.mark.both_databases]


def guest(*texts, visitor=""):
    customer = Chat("")
    Conversation.objects.filter(pk=customer.id).update(visitor=visitor)
    for text in texts:
        customer.last = customer.say(text)
    return customer


def mailed_code():
    return re.search(r"\d{6}", mail.outbox[-1].body)[0]


def another_code():
    return f"{(int(mailed_code()) + 1) % 10**6:06}"


@pytest.mark.parametrize(
    "texts",
    [
        ["Where is order 900?", "Sam@Example.com"],
        ["Where is order 900?", "ls14ab"],
        ["Where is order 900?", "it's 07700 900123"],
        ["Where is order 900? My postcode is LS1 4AB"],
        ["Where is my order?", "900, sam@example.com"],
        ["Where is my order?", "900", "+44 7700 900123"],
    ],
)
def test_a_detail_opens_that_orders_status_without_address_or_payment(texts):
    add_order(
        "900",
        status="pending",
        customer={"email": "sam@example.com", "phone": "+44 7700 900123"},
        total="77.70",
        items=[{"name": "Kite", "unit_price": "77.70"}],
        shipping_address={"line1": "5 High Street", "postal_code": "LS1 4AB"},
    )
    customer = guest(*texts)
    assert "Order 900 is pending" in customer.last["reply"]
    assert not re.search("77.70|High Street", str([customer.last, customer.replies[-1].cards]))


def test_a_wrong_detail_and_a_missing_order_get_the_same_reply():
    wrong, missing = (guest(f"Where is order {n}?", "11111").last["reply"] for n in (124, 924))
    assert wrong.replace("124", "924") == missing


def test_only_one_guess_in_a_message_counts():
    assert "can't find" in guest("Where is order 124?", "11111, 22222, 97201").last["reply"]


def test_a_stranger_spends_only_their_own_guesses_at_an_order():
    for _ in range(12):
        guest("Where is order 124? zip 11111", visitor="stranger")
    assert "too many" in guest("Where is order 124? zip 97201", visitor="stranger").last["reply"]
    assert "on its way" in guest("Where is order 124? zip 97201", visitor="owner").last["reply"]


def test_many_strangers_stop_postcodes_for_an_hour_and_never_an_email():
    for _ in range(10):
        guest("Where is order 124? zip 11111")
    assert "too many tries" in guest("Where is order 124? zip 97201").last["reply"]
    assert "too many tries" in guest("Where is order 124? zip 97201, x@y.example").last["reply"]
    assert "on its way" in guest("Where is order 124?", ALEX).last["reply"]
    later = NOW + timedelta(hours=1, minutes=1)
    assert "on its way" in Chat("").say("Where is order 124? zip 97201", later)["reply"]


def test_a_stranger_cannot_use_up_a_customers_codes():
    stranger, owner = (
        Conversation.objects.create(channel="chat", visitor=each) for each in ("stranger", "owner")
    )
    for hour in range(8):
        for number in ("123", "124", "125"):
            identity.send_code(stranger, NOW + timedelta(hours=hour), number=number)
    assert Mail.objects.count() == 5
    assert identity.send_code(owner, NOW + timedelta(hours=7), number="125")
    assert Mail.objects.count() == 6


def test_guesses_are_limited_per_visitor_whichever_order_they_try():
    for number in range(700, 720):
        guest(f"Where is order {number}? zip 11111", visitor="one address")
    assert "too many" in guest("Where is order 124? zip 97201", visitor="one address").last["reply"]
    assert "on its way" in guest("Where is order 124? zip 97201", visitor="other").last["reply"]


def test_a_look_up_is_not_enough_for_a_change_and_a_code_is():
    customer = guest("Where is order 125? zip 97201", "Cancel it")
    assert (tools(customer.last), mail.outbox[0].to) == (["send_code"], [ALEX])
    assert mailed_code() not in str(customer.last)
    assert Mail.objects.get().body == ""
    assert customer.say(f"it's {mailed_code()}")["outcome"] == "awaiting_confirmation"
    customer.say("yes")
    assert Order.objects.get(number="125").status == "cancelled"
    assert "on its way" in customer.say("Where is order 124?")["reply"]


def test_an_email_alone_gets_a_code():
    customer = guest("Where is my order?", ALEX)
    assert "Which order" in customer.say(mailed_code())["reply"]


def test_the_reply_is_the_same_whether_or_not_there_was_anyone_to_mail():
    add_order("900", "")
    replies = {guest(f"Cancel order {number}").last["reply"] for number in (125, 900, 925)}
    assert (len(replies), len(mail.outbox)) == (1, 1)


def test_a_code_allows_three_attempts_and_a_new_one_can_be_had():
    customer = guest("Cancel order 125")
    for _ in range(3):
        customer.say(another_code())
    assert "tried too often" in customer.say(mailed_code())["reply"]
    customer.say("Send a new code")
    assert customer.say(mailed_code())["outcome"] == "awaiting_confirmation"


def test_a_code_expires_and_belongs_to_its_conversation():
    first = guest("Cancel order 125")
    code = mailed_code()
    assert "isn't right" in guest("Cancel order 925", code).last["reply"]
    assert "expired" in first.say(code, NOW + timedelta(minutes=11))["reply"]
    assert not Conversation.objects.exclude(customer=None).exists()


def test_a_customer_cannot_be_flooded_with_codes():
    replies = [guest("Cancel order 125").last["reply"] for _ in range(4)]
    assert (len(mail.outbox), "too many tries" in replies[-1]) == (3, True)


@pytest.mark.parametrize(("ending", "codes"), [("", 2), ("?", 1), ("？", 1)])
def test_a_question_about_a_new_code_sends_none(ending, codes):
    guest("Cancel order 125", f"do I need a new code{ending}")
    assert len(mail.outbox) == codes
