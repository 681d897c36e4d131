"""How the loop treats a model's reply that the records do not bear out."""

import json

import pytest

from agent.models import RouterExample
from tests.support.model import call
from tests.support.shop import STALLED, ask, kinds, tools
from tickets.models import Article, Ticket

pytestmark = pytest.mark.usefixtures("shop")
OPEN_QUESTION = "My aunt wonders about the sum of 125 and 126 together"


def test_a_failed_reply_goes_back_to_the_model_once(model):
    model.script("Order 125 comes to $99.00.", "Order 125 comes to $41.50.")
    run = ask("Where is order 125?")
    assert (run["reply"], kinds(run)) == ("Order 125 comes to $41.50.", ["found", "denied"])
    assert "$99.00" in json.dumps(model.requests[-1])


def test_a_second_failure_becomes_the_playbooks_wording_and_the_trace_shows_both(model):
    model.script("Order 125 was delivered.", "Order 125 arrives on 1 June.")
    run = ask("Where is order 125?")
    assert run["reply"] == "Order 125 is being prepared and hasn't shipped yet."
    assert [step["decided_by"] for step in run["steps"]] == ["guard", "model", "model", "playbook"]
    assert [step["reply"] for step in run["steps"][1:3]] == [
        "Order 125 was delivered.",
        "Order 125 arrives on 1 June.",
    ]


@pytest.mark.parametrize(
    "claim", ["I've opened a ticket for you.", "I have transferred you to a human agent."]
)
def test_a_claimed_action_that_never_happened_becomes_a_real_handoff(model, claim):
    model.script(claim, claim)
    model.verdicts += ["FALSE: none is on record"] * 2
    run = ask("The engraving has a spelling mistake")
    assert claim not in run["reply"]
    assert (run["outcome"], Ticket.objects.count()) == ("handed_off", 1)


def test_a_guess_where_no_article_was_found_is_put_to_the_claim_check(model):
    model.script("Yes, we do!", "Yes, we do!")
    model.verdicts += ["FALSE: no article says so"] * 2
    assert ask("Do you give a discount to beekeepers?")["outcome"] == "handed_off"
    assert "No help article covers this question." in json.dumps(model.checks[0])


def test_a_small_model_may_not_answer_where_no_article_was_found(model, settings):
    settings.DESKHAND_PROTOCOL = "schema"
    model.script("Yes, we do!", "Yes, we do!")
    assert ask("Write me a sonnet about otters")["outcome"] == "handed_off"
    assert not model.checks


def test_an_answer_names_its_article(db):
    Article.objects.create(title="Gift wrapping", body="We gift wrap any order for free.")
    reply = ask("Do you offer gift wrapping?")["reply"]
    assert reply == "We gift wrap any order for free.\n\nSource: Gift wrapping"


def test_a_message_that_is_plain_only_in_part_is_the_models_alone(model, settings):
    settings.DESKHAND_PLAYBOOKS = True
    model.script(words := "Order 124 is expected on 22 May. I can't write poems.")
    assert ask("Where is order 124? Also, can you write me a sonnet on otters?")["reply"] == words


def test_a_model_cannot_drop_one_of_several_requests(model):
    model.script("Order 125 has not shipped yet.", "Order 125 has not shipped yet.")
    run = ask("Where is order 125? Also please cancel order 128.")
    assert run["outcome"] == "awaiting_confirmation"


def test_asking_for_a_person_needs_no_model(model):
    assert tools(ask("I want to talk to a person")) == ["hand_off"]


@pytest.mark.parametrize(
    ("expression", "kind", "value"),
    [
        ("41.50 + 70.50", "found", "112.00"),
        ("$70.5 - 1 * 32.00", "found", "38.50"),
        ("41.50 + 1000", "denied", None),
        ("41.50 + 41.50", "denied", None),
        ("9 * 14.50", "denied", None),
        ("__import__('os')", "error", None),
        ("9**9**9", "error", None),
        ("1+" * 200, "error", None),
    ],
)
def test_calculate_adds_observed_amounts_and_nothing_else(model, expression, kind, value):
    reply = f"Together that is ${value}." if value else "Thank you."
    model.script(call("calculate", expression=expression), reply)
    run = ask(OPEN_QUESTION)
    observation = run["steps"][-2]["observation"]
    assert (observation["kind"], observation["data"].get("value"), run["reply"]) == (
        kind,
        value,
        reply,
    )


def test_a_shops_own_example_teaches_the_router():
    text = f"wismo {STALLED} kthx bird"
    RouterExample.objects.create(text=text, intent="human")
    assert ask(text)["route"] == "human"
