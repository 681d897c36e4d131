"""A model may write its reply in the call that proposes a change, which spares a second call."""

import json

import pytest

from agent.models import Run
from orders.models import Order
from tests.support.model import call, chat, tool_call
from tests.support.shop import Chat, ask

pytestmark = pytest.mark.usefixtures("shop")

REGRET = "I regret 125 entirely"
WORDS = "It has not shipped, so there is still time."
QUESTION = "Shall I cancel order 125?"


def cancel(reply, number="125"):
    return call("cancel_order", order_id=number, reply=reply)


@pytest.mark.parametrize("protocol", ["tools", "responses"])
def test_a_proposal_takes_one_call_and_its_check(model, settings, protocol):
    settings.DESKHAND_PROTOCOL = protocol
    model.script(cancel(WORDS))
    customer = Chat()
    run = customer.say(REGRET)
    assert run["reply"].startswith(f"{WORDS}\n\n{QUESTION}")
    assert run["steps"][-2]["action"]["arguments"] == {"order_id": "125"}
    assert (len(model.requests), len(model.checks)) == (1, 1)
    assert WORDS in json.dumps(model.checks[0])
    assert Run.objects.get().input_tokens == 200
    customer.say("yes")
    assert Order.objects.get(number="125").status == "cancelled"


def test_with_nothing_to_add_there_is_nothing_to_check(model):
    model.script(cancel(""))
    assert ask(REGRET)["reply"].startswith(QUESTION)
    assert (len(model.requests), len(model.checks)) == (1, 0)


def test_only_the_tools_that_propose_take_a_reply(model):
    model.script(cancel(""))
    ask(REGRET)
    functions = (each["function"] for each in model.requests[0]["tools"])
    taking = {each["name"] for each in functions if "reply" in each["parameters"]["properties"]}
    assert taking == {"cancel_order", "change_address", "edit_order", "request_return"}


@pytest.mark.parametrize(
    ("written", "verdicts"),
    [
        ("Order 125 has been cancelled.", []),
        ("You get $999 back.", []),
        ("We will send you a voucher as well.", ["FALSE: no voucher is on record"]),
    ],
)
def test_it_is_checked_like_any_reply(model, written, verdicts):
    model.script(cancel(written))
    model.verdicts += verdicts
    assert ask(REGRET)["reply"].startswith(QUESTION)
    assert Run.objects.get().failed_checks == 1


def test_it_is_not_sent_if_the_proposal_is_refused(model):
    model.script(cancel(WORDS, "124"), "Order 124 has shipped.")
    assert WORDS not in ask("I regret 124 entirely")["reply"]


@pytest.mark.parametrize("written", [None, 7, ["a"], 'cancel_order("125")', "x" * 5000], ids=type)
def test_the_model_is_asked_again_if_it_is_no_usable_text(model, written):
    model.script(cancel(written), "Of course.")
    assert ask(REGRET)["reply"].startswith(f"Of course.\n\n{QUESTION}")


def test_the_model_is_asked_again_if_another_tool_ran_beside_it(model):
    calls = [
        tool_call("search_help", '{"question": "refund"}', "a"),
        tool_call("cancel_order", json.dumps(cancel(WORDS).arguments), "b"),
    ]
    model.script(chat(finish_reason="tool_calls", tool_calls=calls), "Of course.")
    assert ask(REGRET)["reply"].startswith("Of course.")


def test_the_model_is_asked_again_if_it_must_translate_the_question(model):
    model.script(cancel("Certo."), "Vuoi annullare l'ordine 125.")
    run = ask("Buongiorno, vorrei annullare il mio ordine 125 perché non mi serve più, grazie")
    assert run["reply"].startswith("Vuoi annullare")
