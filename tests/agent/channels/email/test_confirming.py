import re
from datetime import timedelta

import pytest

from agent.channels.email.intake import take_in
from agent.runtime import tasks
from orders.models import Order, OrderChange
from tests.support.mail import compose, write
from tests.support.model import call
from tests.support.staff import hire
from tickets.inbox import actions
from tickets.mail import incoming, outbox
from tickets.models import Conversation, DeskSettings, Message

YES = {"answer": "yes"}


def link_in(mail):
    return re.search(r"http://127.0.0.1:8000(\S+)", mail.body)[1]


def status(number="125"):
    return Order.objects.get(number=number).status


@pytest.fixture
def link(mailoutbox):
    write("Please cancel order 125.")
    return link_in(mailoutbox[0])


@pytest.mark.both_databases
def test_only_posting_to_the_link_confirms(link, client, clock, mailoutbox):
    write("Yes", answering=mailoutbox[0])
    assert "latest email" in client.post(link, YES, follow=True).text
    link = link_in(mailoutbox[1])
    assert "yes or no" not in mailoutbox[1].body
    assert "reply with a number" not in mailoutbox[1].body
    assert not Message.objects.filter(text__contains=link).exists()
    clock.shift(timedelta(hours=47))
    assert "Shall I cancel order 125?" in client.get(link, YES).text
    assert status() == "processing"

    for _ in range(2):
        assert "Order 125 is now cancelled." in client.post(link, YES, follow=True).text
    outbox.deliver_due()
    assert status() == "cancelled"
    [result] = mailoutbox[2:]
    assert "now cancelled" in result.body
    assert "can't" not in result.body


def test_the_link_or_a_reply_can_decline(link, client, mailoutbox):
    assert "left order 125 as it is" in client.post(link, {"answer": "no"}, follow=True).text
    write("Cancel order 125")
    write("No", answering=mailoutbox[-1])
    assert set(OrderChange.objects.values_list("status", flat=True)) == {"withdrawn"}


@pytest.mark.parametrize("since", ["expired", "next message", "as it is", "a person", "shipped"])
def test_a_link_that_has_been_overtaken_changes_nothing(since, link, client, clock, mailoutbox):
    match since:
        case "expired":
            clock.shift(timedelta(hours=49))
        case "next message":
            write("Cancel order 128 instead", answering=mailoutbox[0])
        case "as it is":
            actions.take_over(Conversation.objects.get(), hire("kim"))
        case "a person":
            DeskSettings.objects.create(pk=1, agent="off")
        case "shipped":
            Order.objects.filter(number="125").update(status="shipped")
    assert since in client.post(link, YES, follow=True).text
    assert not Order.objects.filter(number__in=["125", "128"], status="cancelled").exists()


@pytest.mark.parametrize(
    ("text", "agent"),
    [("Thanks", "on"), ("1", "on"), ("Where is order 124?", "on"), ("Hm", "draft"), ("Hm", "off")],
)
def test_any_later_mail_ends_the_link(text, agent, link, client, mailoutbox):
    DeskSettings.objects.create(pk=1, agent=agent)
    write(text, answering=mailoutbox[0])
    DeskSettings.objects.update(agent="on")
    assert "ended with your next message" in client.post(link, YES, follow=True).text
    assert status() == "processing"


def test_the_link_ends_before_the_later_mail_is_answered(link, client, mailoutbox):
    take_in(incoming.store(compose("Wait!", answering=mailoutbox[0]).as_bytes(), "file"))
    client.post(link, YES)
    assert status() == "processing"


def test_an_out_of_office_reply_leaves_the_link_open(link, client, mailoutbox):
    write("I am away.", answering=mailoutbox[0], Auto_Submitted="auto-replied")
    client.post(link, YES)
    assert status() == "cancelled"


def test_knowing_the_change_is_not_enough(link, client):
    key = OrderChange.objects.get().pk
    for token in (key, f"{key}.", f"{key}.{'a' * 43}", "é%00"):
        assert client.post(f"/email/confirm/{token}/", YES).status_code == 404
    assert status() == "processing"


@pytest.mark.parametrize("is_taken_over", [False, True])
def test_the_result_of_an_approval_is_mailed_once(is_taken_over, client, mailoutbox):
    write("Cancel order 128")
    client.post(link_in(mailoutbox[0]), YES)
    staff = hire("kim")
    if is_taken_over:
        actions.take_over(Conversation.objects.get(), staff)
    actions.decide(OrderChange.objects.get(), staff, approved=True)
    tasks.sweep()
    outbox.deliver_due()
    assert ["now cancelled" in mail.body for mail in mailoutbox] == [False, False, True]


def test_a_models_proposal_has_the_link_and_no_model_can_confirm_it(model, mailoutbox):
    model.script(*[call("cancel_order", order_id="125")] * 2)
    write("Please cancel order 125.")
    write("Yes", answering=mailoutbox[0])
    assert link_in(mailoutbox[0]) != link_in(mailoutbox[1])
    assert status() == "processing"
