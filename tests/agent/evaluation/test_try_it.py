import json
import re
from datetime import timedelta

import pytest
from django.db import connection
from django.test import Client
from django.urls import reverse

from agent.core.steps import Kind, Observation
from agent.evaluation.try_it import turns
from agent.models import Trial
from agent.runtime import budget
from agent.runtime.chat import ChatJournal
from agent.tools.registry import toolset
from agent.tools.tool import Context, tool
from config.lib import jobs
from config.roles import MANAGER
from orders.carriers import easypost
from orders.models import Customer, Order, OrderChange
from tests.orders.stores.test_webhooks import connect
from tests.support.catalogue import CAP, add_catalogue, unshipped, vest
from tests.support.full_shop import everything_stored
from tests.support.model import call
from tests.support.shop import ALEX, BLAKE, NOW, Chat
from tests.support.staff import hire, logged_in
from tests.support.trials import Trying
from tickets.models import Article, DeskSettings, Tag

CHOOSE = "admin:agent_trial_changelist"


@pytest.fixture
def manager(shop, time_machine):
    time_machine.move_to(NOW)
    return hire("manager", MANAGER)


def stored():
    return {name: rows for name, rows in everything_stored().items() if name != "agent_trial"}


def tools_that_worked(*chats):
    names = set()
    for chat in chats:
        steps = json.loads(chat.trial.rows)["agent_step"]
        for row in steps["rows"]:
            step = dict(zip(re.findall(r"\w+", steps["columns"]), row, strict=True))
            if step["action"] and json.loads(step["observation"])["kind"] == "found":
                names.add(json.loads(step["action"])["tool"])
    return names


@pytest.mark.both_databases
def test_every_writing_tool_works_and_no_table_changes(manager, settings, monkeypatch, mailoutbox):
    settings.DESKHAND_WEBHOOK_URL = "http://127.0.0.1:9/never-delivered"
    settings.DESKHAND_EASYPOST_KEY, asked = "key", []
    monkeypatch.setattr(easypost, "create_tracker", lambda *given: asked.append(given))
    Customer.objects.update(is_demo=False)  # or no carrier would be asked anyway
    add_catalogue()
    unshipped(vest(), CAP)
    real = Chat()
    real.say("Cancel order 125")
    DeskSettings.objects.create(agent="off")
    alex, guest = Trying(manager, ALEX), Trying(manager)
    before = stored()

    assert "Ticket T-" in alex.say("Order 123 hasn't arrived")
    alex.say("I want to change the items in order 900")
    for choice in ("Vest - Red / S", "Another size or colour", "Red / M"):
        alex.say(choice)
    assert 'class="receipt"' in alex.say("yes")
    alex.say("Change the address of order 128 to 5 High Street, Portland, OR 97205")
    alex.say("I want to return the wall clock from order 126")
    alex.say("Reason: too big")
    alex.say("no")
    alex.say("The linen apron in order 126 arrived damaged")
    alex.say("A refund")
    assert "is proposed" in alex.say("Cancel order 125")
    assert 'class="receipt"' in alex.say("yes")
    assert "cancelled" in alex.say("Where is order 125?")

    assert "waits in the inbox" in guest.say("Talk to a person")
    guest.say("someone@example.com")
    used = tools_that_worked(alex, guest)
    turns.start_again(guest.trial)
    assert "out for delivery" in guest.say(f"Where is order 129? My email is {BLAKE}")
    code = re.search(r"Your code is (\d{6})", guest.say("Cancel order 135"))[1]
    assert "is proposed" in guest.say(code)

    writing = {name for name, each in toolset("customer").items() if each.writes}
    assert writing - used - tools_that_worked(guest) == set()
    assert stored() == before
    assert (asked, mailoutbox) == ([], [])
    DeskSettings.objects.update(agent="on")
    real.say("yes")
    assert OrderChange.objects.get().status == "done"


@pytest.mark.parametrize("crash", [RuntimeError, SystemExit])
def test_a_crash_after_a_change_leaves_nothing(manager, monkeypatch, time_machine, crash):
    chat = Trying(manager, ALEX)
    chat.say("Cancel order 125")
    before, deliver, crashes = stored(), ChatJournal.deliver, [crash]

    def crash_once(journal, reply, state):
        assert Order.objects.get(number="125").status == "cancelled"
        if crashes:
            raise crashes.pop()
        return deliver(journal, reply, state)

    monkeypatch.setattr(ChatJournal, "deliver", crash_once)
    chat.send("yes")
    if crash is SystemExit:  # the worker itself dies
        with pytest.raises(SystemExit):
            turns.answer_due()
        assert stored() == before
        time_machine.shift(16)
    turns.answer_due()
    assert not crashes
    assert chat.read().count('class="receipt"') == 1
    assert stored() == before


@tool(progress="", writes=True)
def write_anywhere(context: Context) -> Observation:
    """Write by every route."""
    article = Article.objects.get()
    article.title = "Changed"
    article.save()
    with connection.cursor() as cursor:
        cursor.execute("DELETE FROM orders_item")
    return Observation(Kind.FOUND, "Written.")


def write_unannounced() -> str:
    """Write, on a thread of its own, without saying so."""
    return Tag.objects.create(name="written").name


def test_a_shops_own_tools_are_covered_and_only_the_tokens_count(
    manager, model, settings, django_capture_on_commit_callbacks
):
    settings.DESKHAND_TOOLS = [f"{__name__}.write_anywhere", f"{__name__}.write_unannounced"]
    Article.objects.create(title="Kites", body="They fly.")
    DeskSettings.objects.create(agent="draft", daily_token_budget=1)
    chat = Trying(manager, ALEX)
    before = stored()
    model.script(call("write_anywhere"), call("write_unannounced"), "All is well.")
    with django_capture_on_commit_callbacks(execute=True):
        assert "All is well." in chat.say("Do your worst")
    assert {"write_anywhere", "write_unannounced"} <= tools_that_worked(chat)
    assert {name for name, rows in stored().items() if rows != before[name]} == {
        "tickets_allowance"
    }
    assert budget.is_spent()
    chat.say("Do it again")
    assert len(model.requests) == 3


def test_a_newer_message_takes_over_during_a_model_call(manager, model, monkeypatch):
    chat, save = Trying(manager, ALEX), turns._save_progress

    def write_meanwhile(trial, sandbox):
        monkeypatch.setattr(turns, "_save_progress", save)
        with turns.outside():
            Trial.objects.get().restart()
        save(trial, sandbox)

    monkeypatch.setattr(turns, "_save_progress", write_meanwhile)
    assert "Working on it" in chat.say("Hello there")
    model.script("Here I am.")
    chat.say("Anyone?")
    assert chat.read().count('class="message agent"') == 1


def test_a_stores_change_is_shown_and_its_secrets_are_not_copied(manager):
    store = connect("shopify")
    Order.objects.update(store=store, external_id="1")
    chat, real = Trying(manager, ALEX), Chat()
    chat.say("Cancel order 125")
    shown = chat.say("yes")
    real.say("Cancel order 125")
    real.say("yes")
    assert real.replies[-1].receipts[0][:25] in shown
    assert store.webhook_secret not in chat.trial.rows
    assert "gAAAA" not in chat.trial.rows


def test_only_its_owner_opens_a_trial(manager):
    chat = Trying(manager, ALEX)
    chat.say("Hello")
    support = logged_in(hire("support"))
    token = {"X-Deskhand-Token": chat.token}
    for client, page in ((Client(), 302), (support, 403), (logged_in(hire("b", MANAGER)), 404)):
        assert client.get(chat.url).status_code == page
        assert client.get(f"{chat.url}poll", headers=token).status_code == 403
        assert client.post(f"{chat.url}send", {"text": "Hi"}, headers=token).status_code == 403
    assert support.post(reverse(CHOOSE), {"customer": ""}).status_code == 403
    assert logged_in(manager).post(f"{chat.url}send", {"text": "Hi"}).status_code == 403
    assert chat.send(" ").status_code == 422
    assert chat.send("yes", answers=1).status_code == 409


def test_a_customer_is_found_by_name_email_or_order(manager):
    desk = logged_in(manager)
    for query in ("blake d", BLAKE.upper(), "#129"):
        found = desk.post(reverse(CHOOSE), {"q": query}).context["customers"]
        assert [each.email for each in found] == [BLAKE]
    assert Trying(manager, BLAKE).url == Trying(manager, BLAKE).url


def test_a_trial_with_no_worker_hands_off_and_expires(manager, time_machine):
    chat = Trying(manager, ALEX)
    chat.send("Where is order 124?")
    assert "Working on it" in chat.read()
    time_machine.shift(21)
    assert "waits in the inbox" in chat.read()
    Trial.objects.update(rows='{"gone": {"columns": "id", "rows": [[1]]}}')
    assert chat.send("Hello").status_code == 403
    time_machine.shift(timedelta(days=3))
    jobs.delete_expired()
    assert not Trial.objects.exists()
