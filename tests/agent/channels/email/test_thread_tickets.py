"""A mail thread's ticket beside triage, the watch, rules and due times."""

import re

import pytest

from tests.support.automation import history, scan, tick, work_off
from tests.support.mail import write
from tests.support.staff import hire
from tickets.automation import watch
from tickets.inbox import actions
from tickets.models import Conversation, DeskSettings, Ticket, TicketRule, TicketSettings


@pytest.fixture(autouse=True)
def desk(db):
    return TicketSettings.objects.create(watch_parcels=False, alert_email="lead@shop.example")


@pytest.fixture
def watched(desk):
    desk.watch_parcels = True
    desk.save()
    watch.sweep()
    return Ticket.objects.get(order__number="123")


def test_an_answered_question_brings_no_reminder_and_no_alert(clock, mailoutbox):
    TicketRule.objects.create(name="All to Kim", assign_to=hire("kim"))
    write("Where is my order?")
    tick()
    write("124", answering=mailoutbox[0])
    write("Thanks", answering=mailoutbox[1])
    clock.shift(5 * 24 * 3600)
    tick()
    assert (Ticket.objects.get().status, len(mailoutbox)) == ("resolved", 3)
    assert not any("from Resolved" in line for line in history(Ticket.objects.get()))


@pytest.mark.both_databases
def test_a_later_problem_takes_up_the_threads_ticket(mailoutbox):
    TicketRule.objects.create(name="Stalled", if_trouble="stalled", set_priority=4)
    first = write("Where is order 124?")
    work_off()
    later = write("And order 123?", answering=mailoutbox[0])
    work_off()
    ticket = Ticket.objects.get()
    assert first.ticket == later.ticket == ticket.number
    assert (ticket.status, ticket.parcel.order.number, ticket.priority) == ("open", "123", 4)
    assert "And order 123?" in ticket.summary
    write("Thanks", answering=mailoutbox[1])
    assert Ticket.objects.get().status == "open"


def test_the_work_that_a_change_leaves_becomes_the_issue(client, mailoutbox):
    write("Cancel order 125")
    work_off()
    client.post(re.search(r"/email/confirm/\S+", mailoutbox[0].body)[0], {"answer": "yes"})
    work_off()
    actions.resolve(Conversation.objects.get(), hire("kim"))
    assert "refund it" in Ticket.objects.get(status="open").issue


def test_a_later_mail_about_a_watched_parcel_reports_that_ticket(watched, mailoutbox):
    write("Where is my order?")
    assert write("123", answering=mailoutbox[0]).ticket == watched.number
    assert list(Conversation.objects.get().tickets.unresolved()) == [watched]


@pytest.mark.parametrize("mode", ["off", "draft"])
def test_a_mail_that_the_agent_does_not_answer_joins_it_too(watched, mode):
    DeskSettings.objects.create(agent=mode)
    assert write("Where is order 123?").ticket == watched.number
    assert not Ticket.objects.filter(source="email").exists()


def test_the_shop_chooses_which_mail_waits_for_staff(desk, mailoutbox):
    desk.hold_mail = ["delivery", "other"]
    desk.save()
    held = write("Đơn hàng 124 của tôi đang ở đâu?", "", Message_ID="<1@x>")
    work_off()
    ticket = Ticket.objects.get(status="open")
    assert (held.replied, ticket.category, ticket.origin.language) == (False, "delivery", "vi")
    assert "124" in ticket.draft
    assert not write("Hello?", In_Reply_To="<1@x>").replied
    assert write("I want to cancel my order").replied
    assert write("125", answering=mailoutbox[0]).replied


def test_a_wish_for_a_person_outlasts_a_delivery_and_ends_with_its_conversation(mailoutbox):
    write("Where is order 124?")
    write("I want a person", answering=mailoutbox[0])
    work_off()
    scan("124", "delivered")
    tick()
    write("Hello", answering=mailoutbox[0])
    assert (Ticket.objects.get().category, Ticket.objects.get().status) == ("delivery", "open")
    assert "answer you here" not in mailoutbox[-1].body
    actions.resolve(Conversation.objects.get(), hire("kim"))
    assert Ticket.objects.get().status == "resolved"
