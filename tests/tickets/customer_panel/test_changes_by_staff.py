"""Staff make the agent's own changes, by the same path and under their name."""

from decimal import Decimal

import pytest
from django.contrib.admin.models import LogEntry

from agent.runtime import events, runner, runs
from orders import changes
from orders.changes.kinds.returns import Return
from orders.models import Order, OrderChange, ShopPolicy, Store, Variant, Webhook
from tests.support.catalogue import (
    CAP,
    add_catalogue,
    contents,
    delivered,
    set_policy,
    unshipped,
    vest,
)
from tests.support.change_dialog import Dialog
from tests.support.shop import ALEX, BLAKE, NOW, Chat
from tests.support.staff import inbox_url
from tickets import ticketing
from tickets.conversations.services import start_conversation
from tickets.customer_panel import staff_changes
from tickets.customer_panel.panel import cards_of
from tickets.models import Mail, Ticket

pytestmark = [pytest.mark.django_db, pytest.mark.usefixtures("clock")]
NEW = {"line1": "22 New Street", "city": "Dayton", "region": "OH", "postal_code": "45403"}


@pytest.fixture
def chat():
    return Chat()


def told(conversation):
    events.consume(NOW)
    for run in runs.unheld():
        runner.work(run.pk)
    return [each.text for each in conversation.messages.filter(author="staff")]


def variant(sku):
    return Variant.objects.get(sku=sku).pk


@pytest.mark.both_databases
def test_a_cancellation_is_made_once_recorded_and_told(desk, chat, settings):
    settings.DESKHAND_WEBHOOK_URL = "https://shop.example/hook"
    unshipped(vest(quantity=9))  # which is above the approval limit
    assert "Shall I cancel" in chat.say("Cancel order 900")["reply"]
    ticket = ticketing.create(Ticket(issue="Wants a person"), "a test")
    ticket.conversations.add(chat.conversation)

    dialog = Dialog(desk, chat.conversation, "cancellation")
    assert all(part in dialog.text for part in ("360.00 USD", "It is made here", ALEX))
    assert "not verified" not in dialog.text
    assert ["900: made." in dialog.post("make").text for _click in range(2)] == [True, True]

    change = OrderChange.objects.get(status="done")
    assert (change.made_by.username, change.order.status) == ("kim", "cancelled")
    assert LogEntry.objects.get().change_message == "Cancellation of order 900: made."
    assert Webhook.objects.filter(event="change.done").count() == 1
    for each in (ticket, Ticket.objects.get(task_for=change)):
        assert each.history.get(kind="acted").staff == change.made_by
    assert "couldn't be carried out" in chat.say("yes")["reply"]
    assert OrderChange.objects.exclude(confirmed_at=None).count() == 1
    assert told(chat.conversation) == ["Order 900 is now cancelled."]
    assert Mail.objects.get().to == ALEX
    assert "cancelled" in chat.say("Where is my order?")["reply"]


def test_an_edit_waits_for_the_money_and_for_the_price_that_was_shown(desk, chat):
    add_catalogue()
    unshipped(vest(quantity=2), CAP)
    dialog = Dialog(desk, chat.conversation, "edit")
    assert all(part in dialog.text for part in ("Gold / S · 50.00 USD · 2 in stock", "sold out"))
    assert "not enough in stock" in dialog.press("review", variant__0=variant("RED-L"))
    assert "leave nothing" in dialog.press("review", variant__0="", quantity__0=0, quantity__1=0)
    wish = {"quantity__0": 2, "variant__0": variant("GOLD-S"), "swapped__0": 1, "quantity__1": 2}
    assert "I have collected 20.00 USD" in dialog.press("review", **wish)
    assert "Collect the money first" in dialog.press("make")
    Variant.objects.filter(sku="GOLD-S").update(price=55)
    assert "I have collected 25.00 USD" in dialog.press("make", collected="on")
    assert not OrderChange.objects.exists()
    dialog.press("make", collected="on")
    assert contents() == {"RED-S": 1, "CAP": 2, "GOLD-S": 1}
    assert Order.objects.get().total == 115
    assert "Collected by staff: 25.00 USD" in Ticket.objects.get().issue
    [message] = told(chat.conversation)
    _done, taken, added = message.splitlines()
    assert (taken, "Gold / S" in added) == ("Taken off: 1 × Vest - Red / S", True)


def test_a_form_is_refused_once_the_order_has_changed(desk, chat):
    unshipped(vest(), CAP)
    first, second = (Dialog(desk, chat.conversation, "edit") for _tab in range(2))
    for dialog in (first, second):
        assert "10.00 USD" in dialog.press("review", quantity__1=0)
    first.press("make")
    assert "the order has changed" in second.press("make")
    assert (OrderChange.objects.count(), contents()) == (1, {"RED-S": 1})


def test_an_exception_needs_a_reason_and_never_returns_a_unit_twice(desk, chat):
    add_catalogue()
    set_policy(return_fee=4)
    delivered(vest(), CAP, days_ago=40)
    dialog = Dialog(desk, chat.conversation, "return")
    warned = dialog.press("review", quantity__1=1, no_fee="on")
    assert all(part in warned for part in ("closed on 10 May 2027", "Final sale: Cap", "4.00 USD"))
    assert "Give a reason" in dialog.press("make", exception_reason=" ")
    dialog.press("make", exception_reason="In hospital")

    change = OrderChange.objects.get()
    assert (change.status, change.progress, change.fee) == ("done", "approved", 0)
    assert changes.forbidden_by(change, ShopPolicy.current(), NOW) is None
    assert "because: In hospital" in Ticket.objects.get().history.get(kind="acted").text
    assert "because: In hospital" in desk.get(f"/admin/orders/orderchange/{change.pk}/change/").text
    [message] = told(chat.conversation)
    assert ("You get $10.00 back" in message, "hospital" in message) == (True, False)

    again = Dialog(desk, chat.conversation, "return")
    assert "1 already in a return" in again.text
    assert "Enter how many" in again.press("review", quantity__0=0, quantity__1=1)
    assert "Choose what to send" in again.press("review", quantity__0=1, resolution="exchange")
    assert "10.00 USD" in again.press("review", variant__0=variant("ASH-S"))
    again.press("make", exception_reason="The same")
    assert OrderChange.objects.get(resolution="exchange").difference == Decimal(-10)


@pytest.mark.parametrize("kind", ["cancellation", "edit"])
def test_no_exception_changes_what_has_shipped(desk, chat, kind):
    set_policy(cancel_statuses=["delivered"], edit_statuses=[])
    delivered(vest(quantity=2))
    dialog = Dialog(desk, chat.conversation, kind)
    assert "has shipped" in dialog.text
    assert "has shipped" in dialog.press("make", quantity__0=1, exception_reason="Please")
    assert not OrderChange.objects.exists()


@pytest.mark.parametrize(
    ("writes_back", "said", "status"),
    [(True, "It is sent to Main", "sending"), (False, "You make it in Main", "to_make")],
)
def test_a_stores_order_changes_there_first_and_keeps_its_exception(
    desk, chat, writes_back, said, status
):
    set_policy(cancel_statuses=["pending"])
    unshipped(vest())
    Order.objects.update(store=Store.objects.create(name="Main", writes_back=writes_back))
    dialog = Dialog(desk, chat.conversation, "cancellation")
    assert all(part in dialog.text for part in (said, "no cancellation while an order is process"))
    dialog.press("make", exception_reason="Not packed yet")
    change = OrderChange.objects.get()
    assert (change.status, change.order.status) == (status, "processing")
    assert changes.may_send(change.pk) == change.write_backs.exists() == writes_back
    assert told(chat.conversation) == []
    assert "is waiting" in Dialog(desk, chat.conversation, "cancellation").text


@pytest.mark.parametrize(
    ("email", "looked_up", "warning", "heard"),
    [
        ("", True, "not verified", ["Address changed: 900"]),
        ("", False, "not verified", []),
        (BLAKE, False, f"and not to {BLAKE}", []),
    ],
)
def test_only_the_orders_own_customer_hears_the_details(desk, email, looked_up, warning, heard):
    unshipped(vest())
    conversation = Chat(email).conversation
    conversation.looked_up.set(Order.objects.all() if looked_up else [])
    dialog = Dialog(desk, conversation, "address")
    assert "two-letter code" in dialog.press("review", **NEW)
    assert warning in dialog.press("review", country="United States")
    assert 'value="22 New Street"' in dialog.post("back").text
    dialog.press("make")
    assert told(conversation) == heard
    mail = Mail.objects.get()
    assert (mail.to, "22 New Street" in mail.body) == (ALEX, True)
    assert conversation.tickets.exists() == looked_up
    url = f"/admin/orders/orderchange/{OrderChange.objects.get().pk}/change/"
    assert "kim made this change" in desk.get(url).text
    assert desk.post(url, {"decision": "decline"}).status_code == 200


def test_a_ticket_with_no_conversation_tells_its_customer_by_mail(desk):
    unshipped(vest())
    ticket = ticketing.create(Ticket(issue="Rang us", order=Order.objects.get()), "a test")
    dialog = Dialog(desk, ticket, "cancellation")
    for _click in range(2):
        dialog.post("make")
    assert told(ticket.conversations.get()) == ["Order 900 is now cancelled."]
    assert (Mail.objects.get().to, ticket.history.filter(kind="acted").count()) == (ALEX, 1)


def test_a_mails_sender_is_not_taken_for_proof(desk):
    unshipped(vest())
    dialog = Dialog(desk, start_conversation("email", ALEX), "cancellation")
    assert "not verified. They wrote by mail" in dialog.text


def test_a_return_is_offered_only_for_what_may_have_arrived(desk, chat):
    def ship(cap):
        parcels = [
            {"tracking_number": f"ZZ{sku}", "status": at, "items": [{"sku": sku, "quantity": 1}]}
            for sku, at in {"RED-S": "in_transit", "CAP": cap}.items()
        ]
        unshipped(vest(), CAP, status="shipped", shipments=parcels)
        [card] = cards_of(Order.objects.all())
        return dict(card.actions), Dialog(desk, chat.conversation, "return").text

    offered, shown = ship("in_transit")
    assert (offered, "quantity-" in shown, "not been delivered" in shown) == ({}, False, True)
    offered, shown = ship("delivered")
    assert ("return" in offered, "quantity-0" in shown, "quantity-1" in shown) == (
        True,
        False,
        True,
    )
    dialog = Dialog(desk, chat.conversation, "return")
    dialog.press("review", quantity__1=1)
    dialog.press("make", exception_reason="Final sale, but they asked nicely")
    assert "Each item is already" in Dialog(desk, chat.conversation, "return").text
    set_policy(return_statuses=["shipped", "delivered"])
    assert "quantity-0" in Dialog(desk, chat.conversation, "return").text


def test_an_exception_to_the_statuses_returns_nothing_that_has_not_arrived():
    set_policy(return_statuses=[])
    unshipped(vest(), status="shipped", shipments=[{"carrier": "UPS", "status": "in_transit"}])
    change = Return().of(Order.objects.get(), {0: 1}, {})
    assert staff_changes.obstacle(change) == "Those items have not been delivered yet."
    assert (change.exceptions, cards_of(Order.objects.all())[0].actions) == (["status"], [])


def test_an_exchange_is_called_an_exchange(desk, chat):
    add_catalogue()
    delivered(vest())
    dialog = Dialog(desk, chat.conversation, "return")
    wish = {"resolution": "exchange", "variant__0": variant("RED-M")}
    assert "Confirm the exchange" in dialog.press("review", **wish)
    assert "Exchange of order 900: made." in dialog.press("make")
    assert Ticket.objects.get().issue.startswith("Exchange of order 900 is agreed.")
    assert ">Exchange</a>" in desk.get(inbox_url("change", chat.conversation.pk)).text
    steps = chat.say("Where is order 900?")["steps"]
    assert "The exchange of order 900 is agreed." in steps[0]["observation"]["summary"]
