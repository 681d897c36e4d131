import pytest

from tests.support.shop import (
    ALEX,
    BLAKE,
    CASEY,
    DEVON,
    EMERY,
    FINLEY,
    STALLED,
    Chat,
    add_order,
    ask,
    kinds,
    tools,
)
from tickets.models import Ticket

pytestmark = pytest.mark.usefixtures("shop")


@pytest.mark.parametrize("text", ["Order 123 hasn't arrived.", "Order 123 belum sampai."])
def test_a_stalled_parcel_is_looked_up_tracked_and_reported(text):
    run = ask(text)
    assert tools(run) == ["get_order", "track_shipping", "create_ticket"]
    assert (run["route"], run["outcome"]) == ("order_status", "answered")
    assert all(fact in run["reply"] for fact in ("13", "Louisville", Ticket.objects.get().number))
    assert all(s["reasoning"] and s["state_update"] and s["next_step"] for s in run["steps"])
    assert {step["decided_by"] for step in run["steps"]} == {"playbook"}


@pytest.mark.parametrize(
    ("email", "number", "fact", "is_wrong"),
    [
        (ALEX, 124, "expected on May 22, 2027", False),
        (ALEX, 125, "hasn't shipped yet", False),
        (ALEX, 126, "recorded as delivered", False),
        (ALEX, 127, "sent in 2 parcels", False),
        (BLAKE, 129, "out for delivery", False),
        (CASEY, 130, "late by 3 days", True),
        (CASEY, 131, "reported lost", True),
        (CASEY, 132, "couldn't be delivered", True),
        (CASEY, 133, "pickup point", False),
        (CASEY, 134, "was cancelled", False),
        (CASEY, 135, "pending", False),
        (DEVON, 136, "being returned to us", True),
        (DEVON, 137, "reported damaged", True),
        (DEVON, 138, "waiting for the carrier", False),
        (DEVON, 139, "no status from the carrier", False),
        (DEVON, 140, "was returned", False),
        (DEVON, 141, "was refunded", False),
        (EMERY, 142, "hasn't shipped yet", True),
        (FINLEY, 151, "don't have a tracking number", False),
    ],
)
def test_a_ticket_is_opened_only_when_something_is_wrong(email, number, fact, is_wrong):
    assert fact in ask(f"Where is order {number}?", email)["reply"]
    assert [t.order.number for t in Ticket.objects.all()] == [str(number)] * is_wrong


def test_delivered_but_not_received_goes_to_staff_and_the_claim_stays_unverified():
    run = ask("Order 126 hasn't arrived")
    assert "Unverified" in run["steps"][1]["state_update"]
    assert Ticket.objects.get().order.number == "126"


def test_a_dispute_may_come_in_the_next_message():
    customer = Chat()
    customer.say("Where is order 126?")
    customer.say("But I never got it!")
    assert Ticket.objects.get().order.number == "126"


def test_half_of_a_split_order_still_travelling_is_no_dispute():
    ask("Order 127 hasn't arrived")
    assert not Ticket.objects.exists()
    customer = Chat()
    customer.say("One parcel of order 127 is marked as delivered but I never received it")
    assert not Ticket.objects.exists()
    customer.say("I haven't received it")
    assert Ticket.objects.get().order.number == "127"


def test_with_one_order_no_number_is_needed():
    assert tools(ask("Where is my order?", BLAKE)) == ["list_orders", "get_order", "track_shipping"]


@pytest.mark.parametrize("choice", ["124", "#124", "it's order 124", "the blanket"])
def test_with_several_orders_it_asks_which(choice):
    customer = Chat()
    assert customer.say("Where is my order?")["outcome"] == "needs_input"
    assert {"label": "124 · Wool blanket", "text": "#124"} in customer.replies[0].buttons
    assert "order 124 is on its way" in customer.say(choice)["reply"]


def test_a_customer_with_no_orders_is_told_so():
    assert "no orders in your account" in ask("Where is my order?", "new@example.com")["reply"]


def test_a_missing_order_gets_a_offer_other_orders():
    run = ask("Where is order 999?", BLAKE)
    assert (tools(run), kinds(run)) == (["get_order", "list_orders"], ["empty", "found"])
    assert run["reply"] == "I can't find order 999 in your account. Did you mean order 129?"


@pytest.mark.parametrize("email", [BLAKE, ""])
@pytest.mark.parametrize(("theirs", "nobodys"), [("123", "923"), (STALLED, "1ZDEMO923100482284")])
def test_someone_elses_order_looks_exactly_like_a_missing_one(email, theirs, nobodys):
    def seen(number):
        run = ask(f"Where is my parcel {number}?", email)
        steps = [{**step, "milliseconds": 0} for step in run["steps"]]
        return str((run["reply"], run["outcome"], steps)).replace(number, "N")

    assert seen(theirs) == seen(nobodys)


def test_asking_again_joins_the_open_ticket_until_it_is_resolved():
    ask("Order 123 hasn't arrived")
    number = Ticket.objects.get().number
    assert ask("where's #123??")["reply"].endswith(f"Added to ticket {number}")
    Ticket.objects.update(status="resolved")
    ask("Order 123 hasn't arrived")
    assert Ticket.objects.count() == 2


def test_each_order_in_a_message_is_answered():
    reply = ask("Where are orders 130, 131 and 777?", CASEY)["reply"]
    assert all(fact in reply for fact in ("late by 3 days", "lost", "can't find order 777"))
    assert sorted(ticket.order.number for ticket in Ticket.objects.all()) == ["130", "131"]


def test_a_tracking_number_alone_is_enough():
    assert tools(ask("1Z DEMO 1231 0048 2284")) == ["track_shipping", "create_ticket"]


def test_an_untracked_order_marked_delivered_can_be_disputed_too():
    add_order("900", status="delivered")
    ask("I never received order 900")
    assert Ticket.objects.get().order.number == "900"


def test_the_reply_carries_cards_drawn_from_the_observations():
    customer = Chat()
    customer.say("Order 123 hasn't arrived")
    order, parcel = customer.replies[0].cards
    assert (order["title"], order["status"]) == ("Order 123", "Shipped")
    assert (parcel["status"], parcel["tone"]) == ("No scan for 13 days", "bad")
    assert parcel["timeline"][0]["label"] == "May 7, 2027 · Louisville"
