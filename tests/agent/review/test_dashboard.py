from datetime import UTC, datetime, timedelta
from re import search

import pytest
import time_machine
from django.core.management import call_command
from django.urls import reverse

from agent.core.goal import Intent
from agent.models import DaySummary, ModelPrice, Run
from agent.review.dashboard import health, summaries
from agent.review.dashboard.counts import Counts
from agent.review.dashboard.period import REASONS, Period
from agent.runtime import runs, tasks, watchdog
from orders.models import Outage
from tests.support.mail import write
from tests.support.model import Raw, call
from tests.support.shop import NOW, Chat, ask
from tests.support.staff import hire, logged_in
from tickets.conversations import services
from tickets.inbox import actions
from tickets.mail import outbox
from tickets.models import Conversation, Mail

pytestmark = pytest.mark.usefixtures("shop")
DAY = timedelta(days=1)
ON_TIME, PERSON = "Where is order 124?", "I want to talk to a person"


@pytest.fixture(autouse=True)
def clock():
    with time_machine.travel(NOW, tick=False) as traveller:
        yield traveller


@pytest.fixture
def page(admin_client):
    url = reverse("admin:agent_dashboard_changelist")
    return lambda query="": admin_client.get(url + query).text


def chat(*messages, rating=""):
    talk = Chat()
    for message in messages:
        talk.say(message)
    if rating:
        services.lock(talk.id).advance(rating=rating)
    return talk


def counted(measure="endings", days=30):
    summaries.refresh()
    period = Period(days)
    assert period.is_current
    return dict(period.total[measure])


@pytest.mark.parametrize(
    ("messages", "rating", "at_once", "next_day"),
    [
        ([ON_TIME], "good", "confirmed", "confirmed"),
        ([ON_TIME, "Thanks"], "", "going", "assumed"),
        ([ON_TIME], "bad", "unsettled", "unsettled"),
        (["Hello"], "", "going", "unsettled"),
        (["Cancel order 125"], "", "going", "unsettled"),
        (["Cancel order 125", "yes"], "", "going", "assumed"),
        (["Cancel order 128", "yes"], "", "going", "going"),  # it awaits approval
        (["Order 123 hasn't arrived"], "good", "going", "handed_off"),  # staff have a ticket
        ([PERSON], "", "going", "going"),
    ],
)
def test_a_conversation_has_one_ending(clock, messages, rating, at_once, next_day):
    chat(*messages, rating=rating)
    assert counted() == {at_once: 1}
    clock.shift(DAY)
    assert counted() == {next_day: 1}


@pytest.mark.both_databases
def test_a_handoff_is_staffs_and_their_wait_runs_from_it(clock):
    talk, staff = chat(ON_TIME, PERSON, rating="good"), hire("sam")
    clock.shift(timedelta(minutes=30))
    actions.reply(talk.conversation, staff, "Hello.")
    actions.resolve(talk.conversation, staff)
    chat("Order 123 hasn't arrived")
    clock.shift(DAY)
    assert counted() == {"handed_off": 2}
    assert counted("settled_by") == {"staff": 1}
    assert counted("reasons") == {"order_status": 2}
    assert Period(7).waits["staff_50"] == "30 minutes"


@pytest.mark.parametrize(
    ("days", "message", "first"),
    [(7, ON_TIME, "came_back"), (8, ON_TIME, "confirmed"), (2, "Where is order 125?", "confirmed")],
)
def test_coming_back_about_the_same_order_undoes_an_earlier_days_count(clock, days, message, first):
    chat(ON_TIME, rating="good")
    assert counted() == {"confirmed": 1}
    clock.shift(days * DAY)
    chat(message)
    assert counted() == {first: 1, "going": 1}


def test_a_return_in_the_same_conversation_counts_only_on_a_later_day(clock):
    talk = chat(ON_TIME, ON_TIME)
    clock.shift(2 * DAY)
    assert counted("settled_by") == {"playbook": 1}
    talk.say(ON_TIME)
    assert counted() == {"came_back": 1}
    assert counted("settled_by") == {}


def test_our_own_notice_is_no_volume_until_the_customer_writes():
    talk = Chat()
    services.add_message(talk.conversation, "agent", "Your parcel is late.")
    assert counted() == {}
    talk.say(ON_TIME)
    assert counted() == {"going": 1}


@pytest.mark.both_databases
def test_days_are_the_shops_own(clock, settings):
    settings.TIME_ZONE = "Asia/Jakarta"
    for moment in ("2027-05-20T16:59", "2027-05-20T17:00"):  # either side of its midnight
        clock.move_to(datetime.fromisoformat(moment).replace(tzinfo=UTC).timestamp())
        chat("Hello")
    clock.shift(6 * DAY)
    assert counted(days=7) == {"unsettled": 1}
    assert counted(days=30) == {"unsettled": 2}
    chart = Period(90).charts["volume"]
    shown = dict(zip(chart.labels, chart.series["Not resolved"], strict=True))
    assert (shown["19–21 May"], sum(shown.values())) == (2, 2)


def test_percentiles_are_of_every_reply_and_not_of_the_days():
    days = [{"agent_waits": {"1": 8}}, {"agent_waits": {"1.2e+02": 1, "30": 1}}]
    assert [Counts.sum(days).wait("agent", share) for share in (50, 90, 100)] == [1, 30, 120]


def test_the_page_says_when_its_numbers_are_behind(page, clock):
    talk = chat(ON_TIME)
    assert "Not counted yet" in page()
    summaries.refresh()
    assert "Up to date" in page()
    assert "1 conversation in the last 7 days" in page("?days=7")
    services.lock(talk.id).advance(rating="bad")
    assert "Counted at 15:00, 20 May" in page("?days=%00")
    summaries.refresh()
    clock.shift(2 * DAY)
    assert "Counted at 15:00, 20 May" in page()


@pytest.mark.both_databases
def test_the_summaries_hold_no_text_and_follow_the_records(page):
    chat("Do you offer gift wrapping?")
    summaries.refresh()
    stored = DaySummary.objects.get().counts
    assert "gift" not in str(stored)
    DaySummary.objects.update(counts={})
    call_command("recount_dashboard")
    assert DaySummary.objects.get().counts == stored
    Conversation.objects.all().delete()
    assert counted() == {}


def test_cost_needs_a_price_and_leaves_triage_out_of_the_average(page, model, settings):
    model.script("Order 125 has not shipped yet.")  # and the check of its claims
    chat("Where is order 125?", rating="good")
    settings.DESKHAND_PLAYBOOKS = True
    chat("Hello")
    tokens = {"model": settings.DESKHAND_MODEL, "input_tokens": 5000, "outcome": "answered"}
    Run.objects.create(toolset="triage", principal={}, clock=NOW, playbooks=True, **tokens)
    assert counted("settled_by") == {"model": 1}
    assert f"No price is set for {settings.DESKHAND_MODEL}" in page()
    assert set(Period(7).costs.values()) == {"–"}

    ModelPrice.objects.create(model=settings.DESKHAND_MODEL, input=10, output=50)
    assert Period(7).costs == {"each": "0.0015", "all": "0.003", "other": "0.05"}
    assert "No price is set" not in page()


def test_every_route_has_a_name_and_is_counted_under_it(page):
    assert {intent.route for intent in Intent} <= REASONS.keys()
    chat("Report a problem with an item")
    chat("Change the items in my order")
    assert counted("reasons") == {"item_problem": 1, "edit_order": 1}
    assert all(name in page() for name in ("Problem with an item", "Change of items"))


def test_a_billing_refusal_shows_until_the_model_answers_again(page, model):
    model.script(Raw({"error": {"code": "insufficient_quota", "message": "Pay up."}}, 429))
    ask("Where is order 125?")
    assert "refused for billing reasons" in page()
    model.script(call("get_order", order_id="125"), "Order 125 has not shipped yet.")
    ask("Where is order 125?")
    assert "Nothing is known to be broken" in page()


def test_outages_a_stuck_run_and_failing_mail_are_broken_now(page, clock):
    runs.receive(Chat().id, "Hello")
    outbox.queue("a@demo.example", "Your code", "123456")
    assert health.check().problems == []
    clock.shift(timedelta(minutes=10))
    assert "No worker has tried to send it" in page()
    Outage.report("Mailbox", "<b>Wrong password</b>")
    Mail.objects.get().fail("Connection refused")
    shown = page()
    assert "&lt;b&gt;Wrong password" in shown
    assert "the oldest since 20 May, 15:00:00" in shown
    assert "Check that the workers are running" in shown
    assert "1 not sent. The last error: Connection refused" in shown


def test_dead_workers_are_broken_now_though_the_watchdog_has_handed_off(page, clock):
    run = runs.receive(Chat().id, "Hello")
    clock.shift(timedelta(seconds=21))
    watchdog.rescue(conversation=run.conversation_id)
    assert "Check that the workers are running" in page()
    ask(ON_TIME)
    assert "Nothing is known to be broken" in page()


def test_it_needs_its_permission():
    url = reverse("admin:agent_dashboard_changelist")
    assert logged_in(hire("new", role="")).get(url).status_code == 403
    assert logged_in(hire("sam")).get(url).status_code == 200


@pytest.mark.parametrize("days", [1, 4])
def test_queries_do_not_grow_with_the_data(admin_client, clock, django_assert_num_queries, days):
    for _ in range(days):
        chat(ON_TIME, "Do you offer gift wrapping?")
        clock.shift(DAY)
    summaries.refresh()
    with django_assert_num_queries(2):  # and so an idle count writes nothing
        summaries.refresh()
    with django_assert_num_queries(15):
        admin_client.get(reverse("admin:agent_dashboard_changelist") + "?days=90")


def test_a_change_confirmed_by_its_link_needed_no_staff(clock, client, mailoutbox, monkeypatch):
    monkeypatch.setattr(tasks, "wake", lambda run: tasks.work(run.pk))
    write("Please cancel order 125.")
    clock.shift(timedelta(minutes=5))
    client.post(search(r"http://\S+", mailoutbox[0].body)[0], {"answer": "yes"})
    clock.shift(DAY)
    assert counted() == {"assumed": 1}
    assert counted("settled_by") == {"playbook": 1}
