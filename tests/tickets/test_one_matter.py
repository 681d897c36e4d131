"""A reply or a resolve touches one ticket, and a task for staff has a clock of its own."""

from datetime import time, timedelta
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace

import pytest
from django.apps import apps
from django.db import connection
from django.utils import timezone

from orders.models import Order
from tests.support.automation import scan, tick, work_off
from tests.support.mail import write
from tests.support.shop import NOW, Chat
from tests.support.staff import hire, inbox_url, logged_in
from tickets import ticketing
from tickets.automation import watch
from tickets.conversations import services
from tickets.inbox import actions, ticket_replies
from tickets.models import Conversation, DeskSettings, Ticket, TicketRule

pytestmark = pytest.mark.usefixtures("shop", "clock")
LATE, THREAT = "Order 123 hasn't arrived.", "I will call my lawyer about order 124"
CANCEL = ("Cancel order 125", "yes")
DESK_MIGRATION = next(Path(ticketing.__file__).parent.glob("migrations/*_staff_tasks.py")).stem


@pytest.fixture
def kim():
    return hire("kim")


def chat_with(*texts):
    chat = Chat()
    for text in texts:
        chat.say(text)
    return chat


def ticket(order):
    return Ticket.objects.get(order__number=order)


def send(about, staff, status="open"):
    ticket_replies.reply(about, staff, "Some news", status=status, client_id="", seen=10**6)


def test_send_and_resolve_leaves_the_chats_other_ticket_and_its_wait(kim):
    chat_with(LATE, THREAT)
    work_off()
    due = ticket("124").due_at
    send(ticket("123"), kim, "resolved")
    assert (ticket("124").status, ticket("124").due_at) == ("open", due)
    chat = Conversation.objects.get()
    assert (chat.needs_person, chat.owner, chat.resolved_at) == (True, None, None)


def test_answering_a_handoff_takes_its_chat_over_and_resolving_it_lets_go(kim):
    chat_with("I want a person")
    send(Ticket.objects.get(), kim)
    assert Conversation.objects.get().owner == kim
    send(Ticket.objects.get(), kim, "resolved")
    assert Conversation.objects.filter(owner=None, resolved_at=NOW).exists()


@pytest.mark.parametrize("earlier", [(), (LATE,), CANCEL])
def test_resolving_a_handoffs_ticket_ends_the_chats_wait_and_nothing_else(kim, earlier):
    chat_with(*earlier, THREAT)
    form = {"action": "resolve", "_selected_action": ticket("124").pk}
    logged_in(kim).post("/admin/tickets/ticket/", form)
    assert not Conversation.objects.get().needs_person
    assert Ticket.objects.exclude(due_at=None).count() == bool(earlier)


def test_resolving_a_ticket_leaves_a_wait_that_has_another_cause(kim):
    services.ask_for_person(services.lock(chat_with(LATE).id), "The customer sent a photo.")
    ticket_replies.change(ticket("123"), kim, status="resolved")
    assert Conversation.objects.get().needs_person


def test_a_reply_in_the_inbox_stops_only_the_clocks_that_staff_tick(kim):
    chat, desk = chat_with(LATE, THREAT), logged_in(kim)
    assert "This reply answers" in desk.get(inbox_url("change", chat.id)).text
    form = {"action": "reply", "text": "One moment", "seen": 999}
    desk.post(inbox_url("act", chat.id), form)
    assert not Ticket.objects.filter(due_at=None).exists()
    desk.post(inbox_url("act", chat.id), {**form, "tickets": ticket("123").pk})
    assert Ticket.objects.get(due_at=None) == ticket("123")


def test_no_reply_and_no_resolve_of_the_chat_stops_a_tasks_clock(kim):
    chat = chat_with(*CANCEL)
    TicketRule.objects.create(name="Thanks", when="customer_replied", close=True)
    task = ticket("125")
    send(task, kim)
    actions.reply(chat.conversation, kim, "Anything else?")
    chat.write("No, thanks")
    work_off()
    actions.resolve(chat.conversation, kim)
    assert (ticket("125").category, ticket("125").status) == ("task", "open")
    assert ticket("125").due_at <= task.due_at


def test_a_task_joins_no_other_ticket():
    chat_with("I want a person", "Edit order 125", "two mugs, not one", *CANCEL)
    assert sorted(Ticket.objects.values_list("category", flat=True)) == ["change", "task"]
    assert "refund it" in Ticket.objects.get(category="task").issue


def test_an_automatic_notice_leaves_the_customer_unanswered(kim):
    chat = chat_with("Hello")
    actions.take_over(chat.conversation, kim)
    chat.write("And my other question?")
    services.add_message(services.lock(chat.id), "staff", "Order 125 is cancelled.")
    assert Conversation.objects.get().unanswered_since


@pytest.mark.parametrize(
    ("words", "status"), [("Got it now, thanks!", "resolved"), ("It never arrived", "open")]
)
@pytest.mark.parametrize("channel", ["chat", "email"])
def test_after_a_sent_draft_the_delivery_is_told_and_only_a_dispute_reopens(
    kim, mailoutbox, channel, words, status
):
    watch.sweep()
    Ticket.objects.exclude(order__number="123").delete()
    chat = chat_with(LATE) if channel == "chat" else None
    send(ticket("123"), kim)
    scan("123", "delivered")
    watch.sweep()
    assert "recorded as delivered" in ticket("123").messages.last().text
    if chat:
        chat.say(words)
    else:
        work_off()
        write(words, answering=mailoutbox[-1])
    assert ticket("123").status == status


def test_after_a_takeover_a_person_reads_what_follows_a_delivery(kim):
    chat = chat_with(LATE)
    actions.reply(chat.conversation, kim, "I have asked the carrier.")
    scan("123", "delivered")
    watch.sweep()
    chat.write("It never arrived")
    assert (ticket("123").status, bool(ticket("123").due_at)) == ("open", True)


def test_a_rule_for_new_tickets_acts_once_on_a_thread_that_is_taken_up(mailoutbox):
    TicketRule.objects.create(name="Tell", notify="lead@shop.example")
    write("I want to cancel my order")
    work_off()
    write("Where is order 123?", answering=mailoutbox[0])
    work_off()
    assert Ticket.objects.get().history.filter(kind="opened").count() == 2
    assert [mail.to for mail in mailoutbox].count(["lead@shop.example"]) == 1


def test_a_ticket_filed_as_low_gets_the_low_due_time():
    DeskSettings.objects.create().hours.create(weekday=NOW.weekday(), opens=time(), closes=time())
    order = Order.objects.get(number="124")
    waits = Ticket(order=order, category="delivery", trouble="uncollected", source="watch")
    ticketing.create(waits, "the parcel watch")
    work_off()
    # Nine of its 24 hours pass on this Thursday, and the rest on the next.
    assert (ticket("124").priority, ticket("124").due_at) == (1, NOW + timedelta(weeks=1))


def test_a_former_colleague_keeps_no_chat_and_gets_no_ticket(kim):
    actions.take_over(chat_with("Hello").conversation, kim)
    TicketRule.objects.create(name="All to Kim", assign_to=kim)
    kim.groups.clear()
    assert logged_in(hire("lee")).get(inbox_url("waiting")).text == "1"
    tick()
    assert set(Ticket.objects.values_list("owner", flat=True)) == {None}


@pytest.mark.parametrize("joined", [False, True])
def test_the_upgrade_gives_an_old_task_a_ticket_and_a_clock_of_its_own(joined):
    chat = chat_with(*CANCEL, THREAT)
    old, handoff = ticket("125"), ticket("124")
    handoff.handoffs.clear()
    issue = "Edit order 125 before it ships: two mugs" if joined else old.issue
    Ticket.objects.filter(pk=old.pk).update(
        category="change", task_for=None, due_at=None, issue=issue
    )
    if joined:
        old.history.create(kind="joined", text=old.issue)
    TicketRule.objects.create(name="Money", if_category="change", notify="pay@shop.example")

    migration = import_module("tickets.migrations." + DESK_MIGRATION)
    for step in (migration.separate_tasks, migration.copy_rules_for_tasks, migration.mark_handoffs):
        step(apps, SimpleNamespace(connection=connection))

    task = Ticket.objects.get(category="task")
    assert (task.issue, task.task_for, task.pk != old.pk) == (old.issue, old.task_for, joined)
    assert task.due_at > timezone.now()
    assert list(chat.conversation.handoff_tickets.all()) == [handoff]
    assert TicketRule.objects.get(if_category="task").notify == "pay@shop.example"
