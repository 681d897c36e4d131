"""Exactly once, and never stranded: whatever happens to a worker, one reply and one ticket."""

from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from agent.models import Run
from agent.runtime import events, goals, runner, runs, tasks
from agent.runtime.journal import Journal
from orders.models import Event, OrderChange
from tests.support.model import Raw, call, chat, tool_call
from tests.support.races import together
from tests.support.shop import NOW, STALLED, Chat
from tickets.conversations import services
from tickets.models import Conversation, Ticket

pytestmark = [
    pytest.mark.both_databases,
    pytest.mark.django_db(transaction=True),
    pytest.mark.usefixtures("shop"),
]
QUESTION = "Order 123 hasn't arrived."
STEPS = ["get_order", "track_shipping", "create_ticket", None]
COMMITS = [0, 3]  # the first step of each: the look-ups are stored with the ticket


class Killed(BaseException):
    """Nothing catches this, just as nothing catches SIGKILL."""


def die():
    raise Killed


def expire_leases():
    Run.objects.update(lease_until=timezone.now() - timedelta(seconds=1))


def assert_settled_once(customer, run, steps=STEPS):
    assert [step.action and step.action.tool for step in run.stored_steps()] == steps
    [reply], [ticket] = customer.replies, Ticket.objects.all()
    assert reply.receipts == [f"Ticket {ticket.number} opened"]


@pytest.mark.parametrize("moment", ["before", "inside", "after"])
@pytest.mark.parametrize("step", COMMITS)
def test_a_run_killed_at_any_boundary_is_finished_by_its_redelivery(interrupt, moment, step):
    customer = Chat()
    run = runs.receive(customer.id, QUESTION, now=NOW)
    interrupt(moment, step, die)
    with pytest.raises(Killed):
        tasks.work(run.pk)
    expire_leases()
    tasks.work(run.pk)
    tasks.work(run.pk)
    assert_settled_once(customer, run)


@pytest.mark.parametrize("moment", ["before", "inside", "after"])
def test_look_ups_that_share_a_commit_are_stored_before_the_model_is_asked_and_only_once(
    model, interrupt, moment
):
    customer = Chat()
    run = runs.receive(customer.id, "Where is order 124?", now=NOW, playbooks=False)
    interrupt(moment, 0, die)
    with pytest.raises(Killed):
        runner.work(run.pk)
    assert (run.steps.count(), model.requests) == (2 if moment == "after" else 0, [])
    model.script("Order 124 is on its way.")
    expire_leases()
    runner.work(run.pk)
    tools = [step.action and step.action.tool for step in run.stored_steps()]
    assert (tools, len(customer.replies)) == (["get_order", "track_shipping", None], 1)


def test_a_takeover_during_the_look_ups_saves_the_model_call(model, interrupt, admin_user):
    customer = Chat()
    run = runs.receive(customer.id, "Where is order 124?", now=NOW, playbooks=False)
    interrupt("before", 0, lambda: Conversation.objects.update(owner=admin_user))
    runner.work(run.pk)
    assert (model.requests, customer.replies) == ([], [])


@pytest.mark.parametrize(("lease", "stored"), [(15, [0, 1]), (-1, [1, 1])])
def test_a_retry_or_a_slow_run_stores_each_look_up_at_once(settings, monkeypatch, lease, stored):
    settings.DESKHAND_LEASE_SECONDS = lease
    monkeypatch.setattr("agent.tools.orders.judge_parcel", lambda *_: die())
    run = runs.receive(Chat().id, QUESTION, now=NOW)
    for count in stored:
        with pytest.raises(Killed):
            runner.work(run.pk)
        assert run.steps.count() == count
        expire_leases()


def test_a_run_killed_at_every_step_in_turn_still_gets_its_answer(interrupt):
    customer = Chat()
    run = runs.receive(customer.id, QUESTION, now=NOW)
    for step in COMMITS:
        interrupt("after", step, die)
        with pytest.raises(Killed):
            runner.work(run.pk)
        expire_leases()
    assert_settled_once(customer, run)


@pytest.mark.parametrize("step", COMMITS)
def test_a_worker_that_wakes_after_another_finished_its_run_stores_nothing(interrupt, step, caplog):
    customer = Chat()
    run = runs.receive(customer.id, QUESTION, now=NOW)
    interrupt("before", step, lambda: (expire_leases(), runner.work(run.pk)))
    runner.work(run.pk)
    assert_settled_once(customer, run)
    assert "crashed" not in caplog.text


@pytest.mark.parametrize("step", COMMITS)
def test_a_worker_whose_run_was_claimed_by_another_stops_at_once(interrupt, step):
    customer = Chat()
    run = runs.receive(customer.id, QUESTION, now=NOW)
    interrupt("before", step, lambda: (expire_leases(), runs.claim(run.pk)))
    runner.work(run.pk)
    assert (run.steps.count(), customer.replies) == (step, [])
    assert Ticket.objects.exists() == ("create_ticket" in STEPS[:step])
    expire_leases()
    runner.work(run.pk)
    assert_settled_once(customer, run)


def test_a_worker_whose_conversation_was_erased_stops_quietly(interrupt, caplog):
    customer = Chat()
    run = runs.receive(customer.id, QUESTION, now=NOW)
    interrupt("before", 3, lambda: customer.conversation.delete())
    runner.work(run.pk)
    assert not Run.objects.exists()
    assert "crashed" not in caplog.text


def test_a_worker_whose_lease_expired_unnoticed_may_carry_on(interrupt):
    customer = Chat()
    run = runs.receive(customer.id, QUESTION, now=NOW)
    interrupt("before", 3, expire_leases)
    runner.work(run.pk)
    assert_settled_once(customer, run)


def test_workers_that_race_with_no_lease_to_speak_of_still_answer_once(settings, monkeypatch):
    settings.DESKHAND_LEASE_SECONDS = -1
    customer = Chat()
    run = runs.receive(customer.id, QUESTION, now=NOW)
    together(*[lambda: runner.work(run.pk)] * 3)
    assert_settled_once(customer, run)


def test_two_conversations_at_once_share_one_ticket():
    started = [runs.receive(Chat().id, QUESTION, now=NOW) for _ in range(6)]
    together(*(lambda run=run: runner.work(run.pk) for run in started))
    assert Ticket.objects.get().conversations.count() == 6
    assert {run.outcome for run in Run.objects.all()} == {"answered"}


def test_a_message_sent_twice_at_once_is_one_message():
    customer = Chat()
    results = together(*[lambda: runs.receive(customer.id, QUESTION, "same-id")] * 4)
    assert len([run for run in results if run]) == customer.conversation.messages.count() == 1


def test_writers_never_find_the_database_locked():
    def talk():
        customer = Chat()
        return [customer.say("Where is order 124?")["outcome"] for _ in range(4)]

    assert together(*[talk] * 6) == [["answered"] * 4] * 6


def test_three_quick_messages_get_one_reply_about_the_corrected_order():
    customer = Chat()
    texts = ["Where is order 123?", "hello??", "sorry, I meant 124"]
    started = [runs.receive(customer.id, text, now=NOW) for text in texts]
    for run in started:
        runner.work(run.pk)
    [reply] = customer.replies
    assert "order 124" in reply.text
    assert "123" not in reply.text
    assert [run.outcome for run in Run.objects.all()] == ["superseded", "superseded", "answered"]


@pytest.mark.parametrize("step", COMMITS)
def test_a_newer_message_inherits_the_request_and_reports_its_effects(interrupt, step):
    customer = Chat()
    first = runs.receive(customer.id, QUESTION, now=NOW)
    interrupt("before", step, lambda: runs.receive(customer.id, "and 124", now=NOW))
    runner.work(first.pk)
    runner.work(runs.unheld().get().pk)
    [reply], [ticket] = customer.replies, Ticket.objects.all()
    assert "order 123" in reply.text
    assert "order 124" in reply.text
    assert reply.receipts == [f"Ticket {ticket.number} opened"]


@pytest.mark.parametrize("step", COMMITS)
def test_the_agent_is_silent_once_staff_own_the_conversation(interrupt, step, admin_user):
    customer = Chat()
    run = runs.receive(customer.id, QUESTION, now=NOW)
    owned = type(customer.conversation).objects.filter(pk=customer.id)
    interrupt("before", step, lambda: owned.update(owner=admin_user))
    runner.work(run.pk)
    assert (customer.replies, run.steps.count()) == ([], step)
    assert not runs.unheld()
    assert runs.receive(customer.id, "Hello?") is None


def test_a_tool_writes_to_the_conversation_as_it_now_stands(interrupt):
    customer = Chat()
    run = runs.receive(customer.id, "I want to talk to a person", now=NOW)
    customer.conversation.refresh_from_db()
    interrupt("before", 0, lambda: services.ask_for_person(customer.conversation, "An attachment"))
    runner.work(run.pk)
    customer.conversation.refresh_from_db()
    assert customer.conversation.handoff_summary.startswith("An attachment\n\n")


def test_the_sweeper_wakes_only_runs_that_nobody_holds(monkeypatch):
    lost, dead, held, done = (runs.receive(Chat().id, QUESTION) for _ in range(4))
    runs.claim(dead.pk)
    expire_leases()
    runs.claim(held.pk)
    runner.work(done.pk)
    woken = []
    monkeypatch.setattr(tasks, "wake", woken.append)
    tasks.sweep()
    assert set(woken) == {lost, dead}


def test_a_message_that_always_crashes_the_worker_goes_to_a_person(monkeypatch):
    monkeypatch.setattr(goals, "choose_language", lambda *_: 1 / 0)
    customer = Chat()
    assert customer.say(QUESTION)["outcome"] == "handed_off"
    assert QUESTION in Ticket.objects.get().issue
    assert len(customer.replies) == 1


@pytest.mark.parametrize(
    "part",
    [
        "agent.deciders.parsing.conversation.ConversationParser.read",
        "agent.runtime.memory.with_context",
        "agent.deciders.chain.look_ahead",
    ],
)
def test_a_message_whose_reading_always_crashes_ends_in_one_handoff(model, monkeypatch, part):
    customer = Chat()
    model.script(call("cancel_order", order_id="125"))
    customer.say("Cancel order 125")
    monkeypatch.setattr(part, lambda *_, **__: 1 / 0)
    run = runs.receive(customer.id, text := "hmm, what would my aunt say", now=NOW)
    for _delivery in range(runner.CRASHES_IN_A_ROW + 2):
        tasks.work(run.pk)
    run.refresh_from_db()
    assert (run.outcome, run.stop) == ("handed_off", "crashes")
    assert ["person on our team" in reply.text for reply in customer.replies] == [False, True]
    assert text in Ticket.objects.get().issue
    assert Conversation.objects.get().needs_person
    assert OrderChange.objects.get().status == "withdrawn"


def test_the_lease_is_renewed_and_no_connection_held_while_the_model_thinks(model, settings):
    settings.DESKHAND_LEASE_SECONDS = 0.9
    run = runs.receive(Chat().id, "Hello")
    model.script(Raw(chat("Hello!").body, drip_seconds=1.6))
    held, keep_waiting = [], Journal.keep_waiting

    def watched(journal):
        held.append(connection.connection is not None)
        before = Run.objects.get().lease_until
        keep_waiting(journal)
        assert Run.objects.get().lease_until > before
        connection.close()

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Journal, "keep_waiting", watched)
        runner.work(run.pk)
    assert Run.objects.get().outcome == "answered"
    assert held
    assert not any(held)


def test_two_calls_in_one_reply_survive_a_death_between_them(model, interrupt):
    signature = {"extra_content": {"google": {"thought_signature": "c2ln"}}}
    calls = [
        tool_call("get_order", '{"order_id": "123"}', "a", **signature),
        tool_call("track_shipping", f'{{"tracking_number": "{STALLED}"}}', "b"),
    ]
    model.script(
        chat(tool_calls=calls, reasoning_content="private"),
        call("create_ticket", issue="Stalled"),
        "It has had no scan for 13 days.",
    )
    customer = Chat()
    run = runs.receive(customer.id, QUESTION, now=NOW)
    fetched_ahead = STEPS[:2]
    interrupt("after", len(fetched_ahead), die)
    with pytest.raises(Killed):
        runner.work(run.pk)
    assert len(model.requests) == 1
    expire_leases()
    runner.work(run.pk)
    assert_settled_once(customer, run, fetched_ahead + STEPS)
    replayed = model.requests[1]["messages"][2]
    assert (replayed["tool_calls"], replayed["reasoning_content"]) == (calls, "private")
    assert "private" not in str(list(run.steps.values()))


def test_events_that_keep_failing_do_not_block_the_rest(monkeypatch):
    monkeypatch.setattr(events, "BATCH", 1)
    handled, kind = [], Event.Kind.HANDED_BACK
    for subject in ("broken", "7"):
        Event.objects.create(kind=kind, subject=subject)
    for _sweep in range(2):
        events.consume(handlers={kind: lambda subject, now: handled.append(int(subject))})
    assert (handled, Event.objects.get().subject) == ([7], "broken")
