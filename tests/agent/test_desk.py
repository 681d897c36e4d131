"""Opening hours, the agent's switch, the token budget, and having no worker."""

from datetime import UTC, date, datetime, time, timedelta

import pytest
from django.utils import timezone

from agent import runner, runs, watchdog
from agent.channels.terminal import answer
from agent.models import Run
from orders.models import OrderChange
from tests.support.shop import NOW, Chat, ask
from tickets.hours import next_opening
from tickets.models import Conversation, DeskSettings, Mail, Ticket

pytestmark = [pytest.mark.usefixtures("shop"), pytest.mark.both_databases]
NOTICE = "person on our team"
THURSDAY_NIGHT = NOW.replace(hour=23)


@pytest.fixture
def weekdays():
    desk = DeskSettings.objects.create()
    for weekday in range(5):
        desk.hours.create(weekday=weekday, opens=time(9), closes=time(17))
    return desk


def test_at_night_a_question_is_answered_and_a_handoff_states_the_wait(weekdays):
    customer = Chat("")
    assert "closed" not in customer.say("Where is order 124? zip 97201", THURSDAY_NIGHT)["reply"]
    notice = customer.say("I want to talk to a person", THURSDAY_NIGHT)["reply"]
    assert "back on Fri, May 21, 9:00" in notice
    assert "type your email" in notice
    assert "has your address" in customer.say("sam@example.com", THURSDAY_NIGHT)["reply"]
    stored = Conversation.objects.get()
    assert (stored.contact_email, stored.customer) == ("sam@example.com", None)


def test_the_next_opening_skips_holidays_and_weekends(weekdays):
    weekdays.holidays.create(day=date(2027, 5, 21))
    assert next_opening(NOW) is None
    assert next_opening(THURSDAY_NIGHT) == datetime(2027, 5, 24, 9, tzinfo=UTC)


def test_a_shift_may_run_past_midnight_in_the_shops_time_zone():
    DeskSettings.objects.create().hours.create(weekday=3, opens=time(20), closes=time(2))
    with timezone.override("Asia/Jakarta"):  # seven hours ahead of UTC
        assert next_opening(NOW.replace(hour=12)) == NOW.replace(hour=13)
        assert next_opening(NOW.replace(hour=18)) is None


def test_switched_off_the_customer_is_told_once_and_nothing_runs():
    DeskSettings.objects.create(agent="off")
    customer = Chat()
    for text in ("Where is order 123?", "Hello?"):
        assert answer(customer.conversation, text) is None
    assert [NOTICE in reply.text for reply in customer.replies] == [True]
    assert Conversation.objects.get().needs_person


@pytest.mark.parametrize(
    ("text", "field", "expected"),
    [
        ("Order 123 hasn't arrived", "draft", "no scan for 13 days"),
        ("Cancel order 125", "handoff_summary", "cancel_order"),
        ("Let me talk to a person", "handoff_summary", "hand_off"),
    ],
)
def test_in_draft_mode_it_proposes_and_changes_nothing(text, field, expected):
    DeskSettings.objects.create(agent="draft")
    customer = Chat()
    assert customer.say(text)["outcome"] == "handed_off"
    assert expected in getattr(Conversation.objects.get(needs_person=True), field)
    assert [NOTICE in reply.text for reply in customer.replies] == [True]
    assert not any(model.objects.exists() for model in (Ticket, OrderChange, Mail))


def test_past_the_daily_budget_playbooks_go_on_and_the_rest_goes_to_staff(model):
    DeskSettings.objects.create(daily_token_budget=100)
    model.script("Hello!", "Hello again!")
    ask("Hello")
    assert "on its way" in ask("Where is order 124?")["reply"]
    assert ask("Write me a sonnet about otters")["reply"].count(NOTICE) == 1
    Run.objects.update(created_at=timezone.now() - timedelta(days=1))
    assert ask("Hello")["reply"] == "Hello again!"


def test_with_no_worker_the_web_process_tells_the_customer_once():
    customer = Chat()
    run = runs.receive(customer.id, "Where is order 124?")
    watchdog.rescue(customer.id)
    assert not customer.replies
    Run.objects.update(created_at=timezone.now() - timedelta(minutes=1))
    watchdog.rescue(customer.id)
    watchdog.rescue(customer.id)
    runner.work(run.pk)
    assert [NOTICE in reply.text for reply in customer.replies] == [True]
    assert "No worker" in Conversation.objects.get(needs_person=True).handoff_summary


def test_a_slow_run_whose_worker_is_alive_is_left_alone():
    run = runs.receive(Chat().id, "Where is order 124?")
    Run.objects.update(created_at=timezone.now() - timedelta(minutes=1))
    runs.claim(run.pk)
    assert not watchdog.abandoned()
