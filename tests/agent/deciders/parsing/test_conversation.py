"""With no model, messages are read in their context. See `talk` for how scripts are written."""

import pytest

from agent.demo.shop import load_demo_articles
from orders.models import Order, OrderChange
from tests.support.shop import NOW, Chat, add_order, labels, talk, tools
from tickets.models import Ticket

pytestmark = pytest.mark.usefixtures("shop")

TO_STAFF = "Send my message to the team"
RETURN = "Return the apron from 126"
MOVE = "Change the address of 125"


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("Where is order 128? | cancel my order", "Shall I cancel order 128?"),
        ("Where is order 124? | cancel it", "I can't cancel order 124"),
        ("Where is order 124? | cancel my order", "Which order do you mean: 124, 125, or 128?"),
        ("Change the delivery address | blah blah | Show my order's details", "Which order"),
        ("Where is order 124? | where is my lamp?", "order 123"),
        ("Where is order 124? | What address is it going to?", "12 Example Street"),
        ("Where is order 124? | How much did I pay?", "$84.00"),
        ("cancel my order | cancel the second one", "Shall I cancel order 128?"),
        ("cancel my order | 2", "Shall I cancel order 128?"),
        ("Where is my order? | the second", "Order 128"),
        ("Cancel order 125 because I ordered it by mistake", "Shall I cancel order 125?"),
        ("Cancel order 125 + sorry, 128", "Shall I cancel order 128?"),
        ("cancel 125 and 128 | no", "Shall I cancel order 128?"),
        ("订单124在哪里 + 不对，是125", "订单 125 正在备货"),
        ("Pesanan 124 di mana? + salah, 125", "Pesanan 125 sedang disiapkan"),
        (f"{RETURN} | actually never mind, I will keep it", "leave it there"),
        (f"{RETURN} | I changed my mind, I don't want to return it anymore", "leave it there"),
        (f"{RETURN} | I changed my mind", "Reason: I changed my mind"),
        (f"{RETURN} | cancel my order 125", "Shall I cancel order 125?"),
        (f"{RETURN} | hold on | it came broken", "Reason: it came broken"),
        (f"{RETURN} | Reason: my aunt has one", "Reason: my aunt has one"),
        (f"{RETURN} | my aunt has one | Use what I wrote", "Reason: my aunt has one"),
        ("Edit order 128 | how long is shipping?", "Would one of these help?"),
        ("Edit order 128 | can it be the green one? | Use what I wrote", "stays as it is"),
        ("order 128 should be green | Change the items in my order | " + TO_STAFF, "stays as it"),
        (f"{MOVE} to 7 High St, Salem, OR 97301 | oops forgot apt 3", "7 High St, apt 3, Salem"),
        (f"{RETURN} | too small | I want to return order 126", "Which items"),
        (f"{RETURN} | yes", "What is the reason"),
        (f"{MOVE} | 18 Mill Lane, Eugene 97401 | US", "Eugene, OR, 97401, US"),
        ("Where is order 125? + and 124 too", "order 124 is on its way"),
        (f"{RETURN} | too small | store credit please", "for store credit?"),
        (f"{RETURN} | I'd prefer an exchange | 1 | size L", "Wanted instead: size L"),
        (f"{RETURN} | I'd prefer an exchange | 1 | size L | yes", "Exchange requested: 126"),
        ("Return the clock from 126, it's broken | the apron too | 1, 2", "apron and 1 × Wall"),
        (f"{MOVE} | 500 NE Broadway Portland OR 97232", "Demo, 500 NE Broadway, Portland, OR"),
        (f"{MOVE} | Jane Smith, 5 High Street, Leeds LS1 4AP, UK", "\nJane Smith, 5 High Street"),
        (f"{MOVE} | apt 12", "12 Example Street, apt 12, Portland, OR, 97201, US"),
        (f"{MOVE} | Apartment or floor: 3B", "12 Example Street, 3B, Portland"),
        (f"{MOVE} | 10 Unter den Linden, Berlin 10117", "Which country"),
        (f"{MOVE} | Jl. Braga No. 10, Bandung 40111", "Which country"),
        (f"{MOVE} | 10 Unter den Linden, Berlin 10117 | Germany | yes", "has to approve"),
        (f"{MOVE} | Street and number: 7 High St\nCity: Salem\nPostcode: 9", "Postcode"),
        ("Can you ship 125 to 9 Pine Street, Bend, 97701? | United States", "Bend, OR, 97701, US"),
        ("I want to return order 124", "Please ask again once it has arrived."),
        ("Change the address of order 124", "It has already shipped."),
    ],
)
def test_a_customer_is_understood(script, expected):
    assert expected in talk(script)["reply"]


@pytest.mark.parametrize(
    ("script", "is_named"),
    [("Order 123 hasn't arrived", True), ("Cancel order 125 | yes", False)],
)
def test_a_follow_up_is_pointed_to_the_customers_ticket_and_not_to_a_task(script, is_named):
    reply = talk(f"{script} | my neighbour wonders about the thing")["reply"]
    assert ("will see your message" in reply) is is_named


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("Where is my order? | 124 97201", "on its way"),
        ("Where is my order? | Order 124, postcode 97201", "on its way"),
        ("where is order 124, 97201", "on its way"),
        ("Order 124, zip code 97201", "on its way"),
        ("Where is my order? | 42 | sam@example.com", "Order 42"),
        ("Where is my order? | 112-1234567-7654321, sam@example.com", "Order 112-1234567-7654321"),
        ("Where is order KXQPLMNAB? | sam@example.com", "Order KXQPLMNAB"),
        ("Where is order 123? | it's actually 124 | 97201", "order 124 is on its way"),
        ("Cancel order 125 | sorry I meant 128 | {code}", "Shall I cancel order 128?"),
        ("I want to return an item | the slip says 126", "code is on its way"),
        ("Cancel order 125 | the code is 12 34 5", "6-digit code"),
        ("Cancel order 125. My phone is +44 20 7946 0958", "code is on its way"),
        ("Cancel order 125. My phone is 503 555 0129 | {code} | yes", "Order cancelled: 125"),
        ("Cancel order 125 | Good morning | {code}", "Shall I cancel order 125?"),
        ("Cancel order 125 | {code} + thanks", "Shall I cancel order 125?"),
        ("Cancel order 125 | I never got the email", "code is on its way"),
        ("Talk to a person | hello? | sam@example.com", "has your address"),
        ("订单124到哪了？邮箱alex@demo.example", "124 的包裹"),
        ("Bit worried about order 124, you can find me as alex@demo.example", "on its way"),
        (
            "Hello. I placed order 124 last week and it hasn't come. "
            "My email address is alex@demo.example. Thanks!",
            "on its way",
        ),
    ],
)
def test_a_guest_is_understood(script, expected):
    for number in ("42", "112-1234567-7654321", "KXQPLMNAB"):
        add_order(number, "sam@example.com", status="pending")
    assert expected in talk(script, "")["reply"]


@pytest.mark.parametrize(
    "script",
    [
        "Cancel the mug from order 125",
        "Cancel 1 from order 125",
        "Cancel order 125 + only the mug",
        "Cancel my return for order 126",
        "订单125我只想取消杯子，茶壶还要",
        "pesanan 125 batalkan mug saja, tekonya tetap",
        "đơn 125 tôi chỉ muốn hủy cái cốc thôi",
        "they were 165",
        "got my package but the lid isnt in it",
        "Could you engrave a poem by my aunt?",
        f"{RETURN} | scratch my head a bit",
    ],
)
def test_what_is_not_plain_gets_suggestions_and_nothing_is_done(script):
    run = talk(script)
    assert (run["route"], run["outcome"]) == ("open", "needs_input")
    assert 2 <= len(run["buttons"]) <= 4
    assert set(tools(run)) <= {"get_order", "track_shipping", "search_help"}
    assert not Ticket.objects.exists()


def test_a_named_orders_status_stands_above_the_suggestions():
    run = talk("Cancel the mug from order 125")
    assert run["reply"].startswith("Order 125 is being prepared")
    assert "Change the items in my order" in labels(run)
    assert labels(run)[-1] == "Talk to a person"


def test_a_question_during_a_return_is_about_returns_and_the_return_goes_on():
    load_demo_articles()
    assert "Returns are free" in talk(f"{RETURN} | Is it free?")["reply"]
    assert talk(f"{RETURN} | Is it free? | too small")["outcome"] == "awaiting_confirmation"


def test_an_article_on_another_topic_is_not_quoted_in_the_middle_of_a_return():
    load_demo_articles()
    assert "Visa" not in talk(f"{RETURN} | do i have to pay postage?")["reply"]


def test_a_refund_that_is_not_recorded_yet_comes_with_the_usual_time():
    load_demo_articles()
    assert "business days" in talk("Cancel order 125 | yes | Where is my refund?")["reply"]


def test_a_suggested_article_opens():
    load_demo_articles()
    customer = Chat()
    run = customer.say("my sister said something about a warranty on stuff from you, any idea")
    title = next(label for label in labels(run) if "arranty" in label)
    assert f"Source: {title.partition(':')[0]}" in customer.say(title)["reply"]


@pytest.mark.parametrize("text", ["ok thanks", "hmm", "cheers mate", "lol", "no", "👍"])
def test_an_aside_gets_a_short_answer_and_no_ticket(text):
    run = talk(text)
    assert (run["route"], run["outcome"], tools(run)) == ("small_talk", "answered", [])
    assert "confirmation" not in run["reply"]


@pytest.mark.parametrize(
    ("what", "units"),
    [
        ("2 × Blue T-shirt", {"Blue T-shirt": 2}),
        ("1", {"Blue T-shirt": 1}),
        ("the red t-shirt", {"Red T-shirt": 1}),
        ("all of them", {"Blue T-shirt": 2, "Red T-shirt": 1}),
        ("Blue T-shirt: 9\nRed T-shirt: 0", {"Blue T-shirt": 2}),
        ("the blue shirts", None),
        ("the shirt", None),
        ("all except the red t-shirt", None),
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
    talk(f"{MOVE} to 7 High St, Salem, OR 97301 | yes | Cancel order 125 | yes")
    add_order("125", status="processing", shipping_address=address)
    order = Order.objects.get(number="125")
    assert (order.status, order.ship_city) == ("cancelled", "Salem")


@pytest.mark.parametrize(("ending", "is_claim"), [("", True), ("?", False), ("？", False)])
def test_a_question_about_damage_opens_no_claim(ending, is_claim):
    talk(f"the apron from order 126 is damaged{ending}")
    assert Ticket.objects.exists() == is_claim
