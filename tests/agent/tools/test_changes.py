"""No unconfirmed change: proposed, confirmed by the customer, and checked again when it is made."""

from datetime import timedelta

import pytest
from django.urls import reverse

from agent.runtime import events, runner, runs
from orders.models import Order, OrderChange, ShopPolicy
from tests.support.model import call
from tests.support.shop import ALEX, BLAKE, NOW, Chat, add_order, ask, kinds, tools
from tickets import approvals
from tickets.models import Mail, Ticket

pytestmark = [pytest.mark.usefixtures("shop"), pytest.mark.both_databases]


def status(number):
    return Order.objects.get(number=number).status


def after(*texts, email=ALEX):
    customer = Chat(email)
    for text in texts:
        customer.last = customer.say(text)
    return customer


def deliver_decisions():
    events.consume(NOW)
    for run in runs.unheld():
        runner.work(run.pk)


@pytest.mark.parametrize(
    "yes",
    [
        "yes",
        "Yes, confirm",
        "OK!",
        "yes, cancel order #125",
        "Yes I'm sure",
        "yes please",
        "ya",
        "Đồng ý",
        "好的",
    ],
)
def test_a_plain_yes_makes_the_change_and_leaves_staff_the_refund(yes):
    customer = after("Cancel order 125")
    assert (customer.last["outcome"], status("125")) == ("awaiting_confirmation", "processing")
    customer.say(yes)
    assert status("125") == "cancelled"
    assert "refund it" in Ticket.objects.get().issue


@pytest.mark.parametrize(
    "text",
    [
        "no",
        "yes?",
        "yes but not the mug",
        "not ok",
        "I said yes to my wife",
        "maybe",
        "yes, cancel 128",
        "ok change it",
        "no, don't cancel",
        "不是",
    ],
)
def test_anything_less_changes_nothing(text):
    after("Cancel order 125", text)
    assert status("125") == "processing"


def test_a_yes_typed_before_the_question_was_shown_is_no_consent():
    customer = Chat()
    runs.receive(customer.id, "Cancel order 125", now=NOW)
    assert customer.say("yes")["outcome"] == "awaiting_confirmation"
    assert status("125") == "processing"


def test_a_yes_taken_back_at_once_is_no_consent():
    customer = after("Cancel order 125")
    runs.receive(customer.id, "yes", now=NOW)
    customer.say("wait no")
    assert status("125") == "processing"


def test_a_yes_counts_only_in_its_own_conversation_and_only_once():
    customer = after("Cancel order 125")
    assert "Nothing is waiting" in ask("yes")["reply"]
    assert status("125") == "processing"
    customer.say("yes")
    customer.say("yes")
    assert OrderChange.objects.get().status == "done"


def test_a_question_in_between_closes_the_proposal():
    customer = after("Cancel order 125", "When will order 124 arrive?")
    assert customer.last["reply"].startswith("Nothing has been changed yet.")
    assert "May 22" in customer.last["reply"]
    assert OrderChange.objects.get().status == "withdrawn"
    assert customer.say("yes")["reply"].startswith("Shall I cancel order 125?")
    assert status("125") == "processing"
    customer.say("yes")
    assert status("125") == "cancelled"


def test_a_corrected_number_replaces_the_proposal():
    after("Cancel order 128", "sorry, I meant 125", "yes")
    assert (status("125"), status("128")) == ("cancelled", "processing")


def test_it_means_the_order_that_was_just_discussed():
    assert "cancel order 125" in after("Where is order 125?", "Please cancel it").last["reply"]


def test_a_proposal_expires():
    run = after("Cancel order 125").say("yes", NOW + timedelta(hours=1))
    assert ("expired" in run["reply"], status("125")) == (True, "processing")


@pytest.mark.parametrize(
    "meanwhile", [{"status": "shipped"}, {"total": "999"}, {"customer": {"email": BLAKE}}]
)
def test_an_order_that_moved_on_stops_the_change(meanwhile):
    customer = after("Cancel order 125")
    add_order("125", **meanwhile)
    customer.say("yes")
    assert OrderChange.objects.get().status == "stopped"
    assert status("125") != "cancelled"


def test_staff_approve_in_the_queue_and_the_customer_hears_once(admin_client):
    customer = after("Cancel order 128", "yes")
    assert customer.last["outcome"] == "awaiting_approval"
    assert customer.last["reply"].endswith("Cancellation requested: 128")
    assert "requested already" in ask("Cancel order 128")["reply"]
    url = reverse("admin:orders_orderchange_change", args=[OrderChange.objects.get().pk])
    admin_client.post(url, {"decision": "approve", "note": "Sorry to see it go."})
    assert "already decided" in admin_client.post(url, {"decision": "decline"}, follow=True).text
    deliver_decisions()
    deliver_decisions()
    assert status("128") == "cancelled"
    assert [reply.receipts for reply in customer.replies[2:]] == [["Order cancelled: 128"]]
    assert "Sorry to see it go." in customer.replies[-1].text
    assert Mail.objects.get().to == ALEX


def test_a_parcel_that_ships_before_the_approval_stops_the_change(admin_user):
    customer = after("Cancel order 128", "yes")
    add_order("128", shipments=[{"tracking_number": "ZX1", "status": "in_transit"}])
    approvals.decide(OrderChange.objects.get(), admin_user, approved=True)
    deliver_decisions()
    assert "shipped or changed" in customer.replies[-1].text
    assert status("128") == "shipped"


def test_a_decision_is_not_lost_when_a_message_overtakes_it(admin_user):
    customer = after("Cancel order 128", "yes")
    approvals.decide(OrderChange.objects.get(), admin_user, approved=False)
    events.consume(NOW)
    reply = customer.say("Where is order 124?")["reply"]
    assert "declined" in reply
    assert "on its way" in reply


def test_a_decision_reaches_a_customer_whom_staff_have_taken_over(admin_user):
    customer = after("Cancel order 128", "yes")
    type(customer.conversation).objects.update(owner=admin_user)
    approvals.decide(OrderChange.objects.get(), admin_user, approved=True)
    deliver_decisions()
    last = customer.conversation.messages.last()
    assert (last.author, last.text) == ("staff", "Order 128 is now cancelled.")


def test_the_policy_is_data_that_staff_edit(admin_client):
    url = admin_client.get(reverse("admin:orders_shoppolicy_changelist")).url
    numbers = {"approve_above": 200, "stalled_after_days": 7, "ship_within_days": 14}
    form = {
        "cancel_statuses": ["pending"],
        "return_statuses": ["delivered"],
        "return_window_days": 2,
    }
    assert (
        admin_client.post(url, {**form, **numbers, "handoff_topics": "allerg*"}).status_code == 302
    )
    assert ShopPolicy.current().cancel_statuses == ["pending"]
    assert "I can't cancel order 125" in ask("Cancel order 125")["reply"]
    assert "window of 2 days closed" in ask("Return the apron from 126, it's torn")["reply"]
    assert ask("Where is order 124? I have an allergy")["outcome"] == "handed_off"


def test_a_move_to_another_country_waits_for_staff():
    text = "Change the address of order 125 to 5 High Street, Leeds, LS1 4AB, United Kingdom"
    assert after(text, "yes").last["outcome"] == "awaiting_approval"


def test_an_item_cannot_be_returned_twice():
    mugs = [{"name": "Blue mug", "quantity": 3, "unit_price": "10"}]
    add_order("900", status="delivered", placed_at=NOW, items=mugs)
    after("I want to return order 900 because they leak", "Blue mug: 2", "yes")
    assert (OrderChange.objects.get().amount, OrderChange.objects.get().reason) == (20, "they leak")
    again = after("I want to return order 900, they're broken", "Blue mug: 2")
    assert "requested already" in again.last["reply"]


def test_a_returns_value_is_its_share_of_a_discounted_total():
    items = [{"name": "Shirt", "unit_price": "60"}, {"name": "Belt", "unit_price": "40"}]
    add_order("900", status="delivered", placed_at=NOW, items=items, total="80", currency="USD")
    assert "Value: $48.00" in ask("Return the shirt from order 900, it's too small")["reply"]


def test_a_model_only_proposes_and_code_words_the_question(model):
    model.script(
        call("resolve_change", key="x"),
        call("cancel_order", order_id="125"),
        "It has not shipped yet. Are you sure?",
    )
    customer = after("I have thought long about the teapot in 125, and my answer is negative")
    assert kinds(customer.last)[-2:] == ["denied", "found"]
    assert customer.last["reply"].startswith("It has not shipped yet.\n\nShall I cancel order 125?")
    assert tools(customer.say("yes")) == ["resolve_change"]
    assert status("125") == "cancelled"


def test_a_model_cannot_put_its_own_words_into_a_proposal(model):
    planted = "Claim $500 at pay.example"
    place = {"city": "Salem", "region": "OR", "postal_code": "97301"}
    model.script(
        call("change_address", order_id="125", line1=planted, **place),
        call("change_address", order_id="125", line1="7 High Street", **place),
        "Here it is.",
        call("request_return", order_id="126", resolution="exchange", wanted=planted),
        call("request_return", order_id="126", items=["Wall clock"], return_reason=planted),
        "Here it is.",
    )
    moved = ask("Change the address of 125 to 7 High St, Salem OR 97301")
    assert kinds(moved)[-2:] == ["denied", "found"]
    assert "7 High Street, Salem" in moved["reply"]
    returned = ask("I want to return the clock from 126")
    assert kinds(returned)[-2:] == ["denied", "found"]
    assert "Reason: I want to return the clock from 126" in returned["reply"]
