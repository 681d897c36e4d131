from datetime import UTC, datetime, time, timedelta

import pytest
from django.utils import timezone

from tests.support.automation import history, tick
from tests.support.shop import NOW, Chat
from tests.support.staff import hire, inbox_url, logged_in
from tickets import ticketing
from tickets.due_times import Calendar
from tickets.inbox import actions, ticket_replies
from tickets.models import DeskSettings, Ticket, TicketSettings

pytestmark = pytest.mark.usefixtures("shop", "clock")
LATE = "Order 123 hasn't arrived."
FRIDAY_AT_THREE = NOW + timedelta(1)  # NOW is a Thursday at 15:00


@pytest.fixture(autouse=True)
def desk(db):
    TicketSettings.objects.create(watch_parcels=False)
    desk = DeskSettings.objects.create()
    for weekday in range(5):
        desk.hours.create(weekday=weekday, opens=time(9), closes=time(17))
    return desk


@pytest.fixture
def chat():
    (chat := Chat()).say(LATE)
    return chat


@pytest.fixture
def staff():
    return hire("support")


def ticket():
    return Ticket.objects.get()


def test_the_time_that_is_promised_is_the_time_that_is_due(chat):
    assert "Our team will answer by Fri, May 21, 3:00" in chat.replies[0].plain_text
    assert ticket().due_at == FRIDAY_AT_THREE


def test_weekends_and_holidays_do_not_count(desk):
    desk.holidays.create(day=FRIDAY_AT_THREE.date())
    assert "answer by Mon, May 24, 3:00" in Chat().say("I want a person")["reply"]


def test_no_time_is_promised_without_opening_hours_or_once_it_has_passed(desk, chat):
    assert "answer by" not in chat.say(LATE, NOW + timedelta(2))["reply"]
    desk.hours.all().delete()
    assert "answer by" not in Chat().say("I want a person")["reply"]


def test_an_hour_stays_an_hour_when_the_clocks_change(desk):
    desk.hours.all().delete()
    start = datetime(2027, 3, 27, 22, tzinfo=UTC)
    with timezone.override("Europe/Berlin"):
        assert Calendar.current().after(start, timedelta(hours=8)) == start + timedelta(hours=8)


def test_shifts_that_overlap_count_once(desk):
    desk.hours.create(weekday=3, opens=time(12), closes=time(18))
    assert Calendar.current().open_time(NOW, NOW + timedelta(hours=9)) == timedelta(hours=3)


def test_a_promise_can_come_forward_and_never_goes_back(chat, staff):
    ticketing.change(ticket(), staff, priority=Ticket.Priority.LOW)
    assert ticket().due_at == FRIDAY_AT_THREE
    ticketing.change(ticket(), staff, priority=Ticket.Priority.URGENT)
    assert ticket().due_at == NOW + timedelta(hours=2)


def test_the_clock_pauses_while_we_wait_for_the_customer(chat, staff, clock):
    clock(hours=1)
    ticketing.change(ticket(), staff, status="waiting")
    clock(days=2)
    tick()
    assert (ticket().due_at, ticket().is_escalated) == (None, False)
    chat.say("Thanks", timezone.now())
    assert ticket().due_at == datetime(2027, 5, 24, 16, tzinfo=UTC)  # seven hours into Monday


def test_a_staff_reply_keeps_the_promise_and_the_next_message_starts_another(chat, staff, clock):
    actions.reply(chat.conversation, staff, "I have asked the carrier.")
    clock(days=4)
    tick()
    assert (ticket().due_at, ticket().priority) == (None, Ticket.Priority.NORMAL)
    chat.write("Any news?")
    assert ticket().due_at == timezone.now() + timedelta(1)


@pytest.mark.both_databases
def test_overdue_tickets_escalate_once_in_one_mail_to_each_reader(chat, staff, clock, mailoutbox):
    manager = hire("manager", "Manager")
    for user in (manager, staff):
        user.email = f"{user}@shop.example"
        user.save()
    ticketing.change(first := ticket(), staff, owner=staff)
    Chat().say("I want a person")
    tick()
    clock(days=1, minutes=1)
    tick()
    tick()
    assert {(mail.to[0], mail.subject) for mail in mailoutbox} == {
        ("manager@shop.example", "2 tickets are overdue"),
        ("support@shop.example", f"Ticket {first} is overdue"),
    }
    assert len(mailoutbox) == 2
    assert history(first)[-2:] == [
        "overdue: changed priority from Normal to High",
        "overdue: escalated it",
    ]
    assert "2 tickets are overdue" in logged_in(staff).get(inbox_url("changelist")).text


def test_a_quiet_ticket_gets_one_reminder_then_closes_and_a_reply_reopens_it(chat, staff, clock):
    ticketing.change(ticket(), staff, status="waiting")
    seen = []
    for _day in range(9):
        clock(days=1, minutes=1)
        tick()
        seen.append((len(chat.replies), ticket().status))
    assert seen == [(1, "waiting")] * 2 + [(2, "waiting")] * 4 + [(2, "resolved")] * 3
    assert "still waiting for your answer" in chat.replies[-1].text
    chat.write("Sorry, I was away.")
    assert history(ticket())[-1] == "the customer wrote: changed status from Resolved to Open"
    assert ticket().due_at > timezone.now()


@pytest.mark.parametrize("status", ["waiting", "resolved"])
def test_a_reply_that_opens_a_ticket_starts_no_clock(chat, staff, status):
    ticketing.change(ticket(), staff, status=status)
    ticket_replies.reply(ticket(), staff, "News", status="open", client_id="a", seen=10**6)
    assert (ticket().status, ticket().due_at) == ("open", None)


def test_a_reply_goes_where_the_customer_wrote_last(chat, staff, clock):
    clock(hours=1)
    (later := Chat()).say(LATE, timezone.now())
    ticket_replies.reply(ticket(), staff, "News", status="open", client_id="a", seen=10**6)
    assert later.conversation.messages.last().text == "News"
