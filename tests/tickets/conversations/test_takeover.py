"""Silent after takeover: nothing of the agent's follows a reply from staff."""

import threading
from concurrent.futures import ThreadPoolExecutor, wait

import pytest
from django.db import connection

from agent.models import Step
from agent.runtime import events, runner, runs
from orders.models import Order, OrderChange
from tests.support.model import call
from tests.support.races import together
from tests.support.shop import NOW, Chat
from tests.support.staff import hire
from tickets.inbox import actions
from tickets.models import Ticket

pytestmark = [
    pytest.mark.both_databases,
    pytest.mark.django_db(transaction=True),
    pytest.mark.usefixtures("shop"),
]
LATE, CANCEL = "Order 123 hasn't arrived.", "Please cancel order 125."
# What the customer has said before, and the message whose run is interrupted.
TURNS = {"ticket": ([], LATE), "proposal": ([], CANCEL), "change": ([CANCEL], "yes")}
COMMITS = {"ticket": [0, 3], "proposal": [0, 2], "change": [0, 1]}  # the first step of each
POINTS = [(turn, step) for turn, steps in COMMITS.items() for step in steps]


@pytest.fixture
def staff():
    return hire("support")


@pytest.fixture
def elsewhere():
    """Starts a job in a second thread, with a connection of its own."""

    def do(job):
        try:
            return job()
        finally:
            connection.close()

    with ThreadPoolExecutor(1) as thread:
        yield lambda job: thread.submit(do, job)


def begin(turn):
    customer, (earlier, text) = Chat(), TURNS[turn]
    for each in earlier:
        customer.say(each)
    return customer, runs.receive(customer.id, text, now=NOW)


def records():
    return (
        list(Ticket.objects.values_list("pk")),
        list(OrderChange.objects.values_list("pk", "status")),
        Order.objects.get(number="125").status,
    )


def reply(customer, staff):
    actions.reply(customer.conversation, staff, "I'll take it from here.")
    return records()


def assert_silent(customer, records_at_reply):
    last = customer.conversation.messages.last()
    assert last.author == "staff"
    assert not Step.objects.filter(sequence__gt=last.sequence)
    assert not OrderChange.objects.filter(status="proposed")
    assert records() == records_at_reply
    assert not customer.conversation.runs.filter(outcome="running")


@pytest.mark.parametrize("moment", ["before", "inside", "after"])
@pytest.mark.parametrize(("turn", "step"), POINTS)
def test_nothing_follows_a_staff_reply_at_any_point_of_a_run(
    interrupt, elsewhere, staff, turn, step, moment
):
    (customer, run), replies = begin(turn), []

    def staff_reply():
        replies.append(elsewhere(lambda: reply(customer, staff)))
        if moment == "inside":
            assert not wait(replies, timeout=0.1).done, "it must wait for the step's lock"
        else:
            wait(replies)

    interrupt(moment, step, staff_reply)
    runner.work(run.pk)
    assert_silent(customer, replies[0].result())


@pytest.mark.parametrize("let_go", [actions.hand_back, actions.resolve])
@pytest.mark.parametrize(("turn", "step"), POINTS)
def test_a_run_stays_dead_when_staff_let_go_before_its_next_commit(
    interrupt, staff, turn, step, let_go
):
    (customer, run), seen = begin(turn), []
    interrupt(
        "before",
        step,
        lambda: (seen.append(reply(customer, staff)), let_go(customer.conversation, staff)),
    )
    runner.work(run.pk)
    events.consume()
    assert_silent(customer, seen[0])


@pytest.mark.parametrize("line", ["Let me check.", call("create_ticket", issue="Engraving")])
def test_nothing_follows_a_staff_reply_while_a_model_call_is_in_flight(
    model, elsewhere, staff, line
):
    customer, asked, replied = Chat(), threading.Event(), threading.Event()
    model.script(lambda _: (asked.set(), replied.wait(30)) and line)
    run = runs.receive(customer.id, "The engraving has a spelling mistake", now=NOW)
    worker = elsewhere(lambda: runner.work(run.pk))
    assert asked.wait(30)
    at_reply = reply(customer, staff)
    replied.set()
    worker.result()
    assert_silent(customer, at_reply)
    assert not customer.replies


def test_a_late_yes_confirms_nothing_that_was_proposed_before_a_takeover(staff):
    customer = Chat()
    customer.say(CANCEL)
    actions.take_over(customer.conversation, staff)
    actions.hand_back(customer.conversation, staff)
    customer.say("yes")
    assert Order.objects.get(number="125").status == "processing"


def test_handing_back_an_unanswered_message_gets_it_one_answer(staff):
    customer = Chat()
    actions.take_over(customer.conversation, staff)
    assert runs.receive(customer.id, "Where is order 124?") is None
    for _ in range(2):
        actions.hand_back(customer.conversation, staff)
    events.consume(NOW)
    runner.work(runs.unheld().get().pk)
    [answer] = customer.replies
    assert "order 124" in answer.text


def test_after_resolving_the_next_message_reopens_it_with_the_agent(staff):
    customer = Chat()
    reply(customer, staff)
    actions.resolve(customer.conversation, staff)
    assert customer.say("Where is order 124?")["outcome"] == "answered"
    customer.conversation.refresh_from_db()
    assert customer.conversation.resolved_at is None


def test_a_reply_submitted_twice_at_once_is_one_message(staff):
    chat = Chat().conversation
    together(*[lambda: actions.reply(chat, staff, "Hello", client_id="a", seen=0)] * 3)
    assert chat.messages.count() == 1


def test_of_two_colleagues_who_reply_at_once_one_is_held(staff):
    chat = Chat().conversation

    def is_sent(who):
        try:
            actions.reply(chat, who, "Hello", seen=0)
        except actions.Refused:
            return False
        return True

    colleague = hire("colleague")
    assert sorted(together(lambda: is_sent(staff), lambda: is_sent(colleague))) == [False, True]
    assert chat.messages.count() == 1
