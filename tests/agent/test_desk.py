"""Opening hours, the agent's switch, the token budget, and having no worker."""

from datetime import UTC, date, datetime, time, timedelta

import pytest
from django.utils import timezone

from agent.channels.terminal import answer
from agent.models import Run
from agent.runtime import events, runner, runs, watchdog
from orders.models import OrderChange
from tests.support.shop import NOW, Chat, ask, labels
from tickets.conversations import photos, services
from tickets.due_times import next_opening
from tickets.inbox import actions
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


@pytest.mark.django_db(transaction=True)
def test_past_the_daily_budget_playbooks_go_on_and_the_rest_gets_suggestions(model, monkeypatch):
    DeskSettings.objects.create(daily_token_budget=100)
    model.script("Hello!", "Hello again!")
    ask("Hello")
    assert "on its way" in ask("Where is order 124?")["reply"]
    assert labels(ask("Write me a sonnet about otters"))[-1] == "Talk to a person"
    tomorrow = timezone.now() + timedelta(days=1)
    monkeypatch.setattr(timezone, "now", lambda: tomorrow)
    assert ask("Hello")["reply"] == "Hello again!"


def test_with_no_worker_the_web_process_tells_the_customer_once():
    customer = Chat()
    run = runs.receive(customer.id, "Where is order 124?")
    watchdog.rescue(conversation=customer.id)
    assert not customer.replies
    Run.objects.update(created_at=timezone.now() - timedelta(minutes=1))
    watchdog.rescue(conversation=customer.id)
    watchdog.rescue(conversation=customer.id)
    runner.work(run.pk)
    assert [NOTICE in reply.text for reply in customer.replies] == [True]
    assert "No worker" in Conversation.objects.get(needs_person=True).handoff_summary


def test_a_slow_run_whose_worker_is_alive_is_left_alone():
    run = runs.receive(Chat().id, "Where is order 124?")
    Run.objects.update(created_at=timezone.now() - timedelta(minutes=1))
    runs.claim(run.pk)
    assert not watchdog.abandoned()


def test_a_question_left_to_staff_is_answered_once_it_is_handed_back(admin_user):
    DeskSettings.objects.create(agent="off")
    customer = Chat()
    answer(customer.conversation, "Where is order 125?")
    DeskSettings.objects.update(agent="on")
    actions.hand_back(customer.conversation, admin_user)
    events.consume(NOW)
    runner.work(runs.unheld().get().pk)
    assert "hasn't shipped" in customer.replies[-1].text


def test_a_follow_up_does_not_replace_the_draft_that_answers_the_question():
    DeskSettings.objects.create(agent="draft")
    customer = Chat()
    customer.say("Where is order 125?")
    customer.say("Hello?")
    assert "hasn't shipped" in Conversation.objects.get().draft


@pytest.mark.parametrize("mode", ["off", "draft"])
def test_a_guest_can_leave_an_address_while_the_agent_is_not_answering(mode):
    DeskSettings.objects.create(agent=mode)
    customer = Chat("")
    for text in ("I need help", "sam@example.com"):
        answer(customer.conversation, text)
    assert ["type your email" in reply.text for reply in customer.replies] == [True]
    assert Conversation.objects.get().contact_email == "sam@example.com"


@pytest.mark.parametrize("how", ["off", "draft", "resolve"])
def test_a_queued_yes_changes_nothing_once_staff_have_stopped_the_agent(how, admin_user):
    customer = Chat()
    customer.say("Cancel order 125")
    run = runs.receive(customer.id, "yes", now=NOW)
    if how == "resolve":
        actions.resolve(customer.conversation, admin_user)
    else:
        DeskSettings.objects.create(agent=how)
    runner.work(run.pk)
    assert OrderChange.objects.get().confirmed_at is None
    assert Conversation.objects.get().needs_person == (how != "resolve")


def test_photos_get_one_notice_and_leave_the_open_question_open(settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path
    customer = Chat()
    customer.say("Cancel order 125")
    for name in "ab":
        photos.add_photo(services.lock(customer.id), b"pixels", name)
    assert len(customer.replies) == 2
    assert "now cancelled" in customer.say("yes")["reply"]
