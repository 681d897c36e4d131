import re

import pytest
from django.test import Client

from agent.runtime import runner, runs, tasks
from orders.models import Order
from tests.support.shop import ALEX
from tickets.models import Message

pytestmark = pytest.mark.both_databases
URL = "/api/v1/conversations"


@pytest.fixture
def api(shop, settings):
    settings.DESKHAND_API_KEY = "shop-key"
    return Client(headers={"Authorization": "Bearer shop-key"}, enforce_csrf_checks=True)


def post(api, url, **body):
    return api.post(url, body, content_type="application/json")


@pytest.fixture
def conversation(api):
    created = post(api, URL, customer_email=ALEX)
    assert created.status_code == 201
    return f"{URL}/{created.json()['id']}"


def test_a_message_is_accepted_once_and_answered(api, conversation):
    for _ in range(2):
        sent = post(api, f"{conversation}/messages", text="Order 126 hasn't arrived", client_id="a")
        assert sent.status_code == 202
    assert [run["outcome"] for run in api.get(conversation).json()["runs"]] == ["running"]
    runner.work(runs.unheld().get().pk)
    read = api.get(conversation).json()
    [run], [ticket] = read["runs"], read["tickets"]
    assert [message["author"] for message in read["messages"]] == ["customer", "agent"]
    assert read["messages"][1]["text"] == run["reply"]
    assert (ticket["status"], ticket["number"] in run["reply"]) == ("open", True)
    assert run["steps"][0]["observation"]["data"]["number"] == "126"
    assert run["steps"][-1]["action"] is None


@pytest.fixture
def say(api, conversation):
    def replied(text):
        post(api, f"{conversation}/messages", text=text)
        runner.work(runs.unheld().get().pk)
        return api.get(conversation).json()["messages"][-1]

    return replied


def test_buttons_and_a_form_lead_to_a_change(say):
    asked = say("Change the delivery address")
    assert asked["form"] is None
    [button] = [each for each in asked["buttons"] if each["label"].startswith("125")]
    assert button.keys() == {"label", "text"}

    asked = say(button["text"])
    assert "\nCity: Portland\n" in asked["choices"]
    new = {"line1": "9 Oak Road", "city": "Eugene", "postal_code": "97401"}
    lines = (f"{f['label']}: {new.get(f['name'], f['value'])}" for f in asked["form"]["fields"])
    proposal = say("\n".join(lines))
    assert Order.objects.get(number="125").ship_city == "Portland"

    done = say(proposal["buttons"][0]["text"])
    assert "9 Oak Road, Eugene, OR, 97401" in Order.objects.get(number="125").address_line
    assert (done["buttons"], done["form"], done["choices"]) == ([], None, "")


def test_a_number_picks_a_choice_but_is_not_offered_or_taken_as_a_yes(say):
    choices = say("Cancel my order")["choices"]
    proposal = say(re.search(r"(\d)\. 125", choices)[1])
    assert proposal["text"].startswith("Shall I cancel order 125?")
    assert proposal["choices"] == ""
    say("1")
    assert Order.objects.get(number="125").status == "processing"


def test_the_choices_are_in_the_customers_language(say):
    choices = say("Quiero cancelar mi pedido")["choices"]
    assert "número" in choices.splitlines()[0]


@pytest.mark.parametrize("body", ["", "{}", '{"customer_email": null}'])
def test_the_customer_is_optional(api, body):
    assert api.post(URL, body, content_type="application/json").status_code == 201


@pytest.mark.parametrize(("key", "sent"), [("", ""), ("", "x"), ("right", "wrong"), ("right", "é")])
def test_the_api_is_closed_without_the_key(db, client, settings, key, sent):
    settings.DESKHAND_API_KEY = key
    assert client.post(URL, headers={"Authorization": f"Bearer {sent}"}).status_code == 401


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({"text": " \u200b\n"}, "empty"),
        ({"text": "x" * 4001}, "too long"),
        ({"text": "a\0b"}, "NUL"),
        ({"text": "a\ud800"}, "broken character"),
        ({"text": "Hi", "client_id": "x" * 101}, "client_id"),
        ({}, "text"),
    ],
)
def test_a_bad_message_is_refused_with_its_cause(api, conversation, body, cause):
    refused = post(api, f"{conversation}/messages", **body)
    assert (refused.status_code, cause in refused.text) == (422, True)
    assert not Message.objects.exists()


def test_other_bad_requests_get_clear_errors(api, conversation):
    assert api.get(f"{URL}/nope").status_code == 404
    assert post(api, URL, customer_email="a\0@example.com").status_code == 422
    assert api.post(URL, "{", content_type="application/json").status_code == 400
    assert post(api, f"{conversation}/messages", text="x" * 3_000_000).status_code in (400, 413)


def test_a_message_is_kept_when_the_broker_is_down(api, conversation, monkeypatch):
    monkeypatch.setattr(tasks.work, "apply_async", lambda *_, **__: 1 / 0)
    assert post(api, f"{conversation}/messages", text="Hi").status_code == 202
    assert runs.unheld().count() == 1
