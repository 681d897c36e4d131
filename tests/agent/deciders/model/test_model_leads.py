"""With a model, it takes every turn that code cannot fully account for."""

import pytest

from agent.demo.shop import load_demo_articles
from agent.models import Run
from orders.models import OrderChange
from tests.support.model import Raw, call
from tests.support.shop import NOW, Chat, add_order, ask, kinds, labels, talk, tools
from tickets.models import DeskSettings, Ticket

pytestmark = pytest.mark.usefixtures("shop")

WORRIED = "bit worried about 124, it's a present"


@pytest.fixture(autouse=True)
def default_settings(model, settings):
    settings.DESKHAND_PLAYBOOKS = True


def sent(request):
    return "\n".join(message["content"] or "" for message in request["messages"])


def test_a_plain_request_and_its_confirmation_cost_no_call(model):
    assert "now cancelled" in talk("Where is order 124? | cancel order 125 | yes")["reply"]
    assert not model.requests


def test_code_looks_ahead_so_that_one_call_and_its_check_will_do(model):
    model.script("Order 124 is expected on 22 May.")
    run = ask(WORRIED)
    assert run["reply"] == "Order 124 is expected on 22 May."
    assert tools(run)[:3] == ["get_order", "track_shipping", "search_help"]
    assert {step["decider"] for step in run["steps"][:-1]} == {"look_ahead"}
    assert (len(model.requests), len(model.checks)) == (1, 1)
    assert "Next:" not in sent(model.requests[0])
    assert Run.objects.get().input_tokens == 200


def test_a_model_that_asks_again_for_a_fetched_record_gets_it(model):
    model.script(call("get_order", order_id="#124"), "It is on its way.")
    run = ask(WORRIED)
    assert run["steps"][-2]["observation"] == run["steps"][0]["observation"]


def test_it_sees_the_whole_conversation_and_what_was_observed(model):
    customer = Chat()
    customer.say("Order 123 hasn't arrived")
    for _ in range(4):
        customer.say("Where is order 125?")
    ticket = Ticket.objects.get().number
    model.script(f"That was {ticket}. The last scan was on 7 May in Louisville.")
    assert ticket in customer.say("what was that reference again, and where was it seen")["reply"]
    prompt = sent(model.requests[0])
    assert 'customer: "Order 123 hasn\'t arrived"' in prompt
    assert "minutes ago: The parcel of order 123 has stalled" in prompt


def test_it_is_told_the_shops_name_tone_and_policy(model):
    DeskSettings.objects.create(shop_name="Demo Home", tone="formal")
    model.script("You have 30 days from delivery.")
    assert ask("how long have I got to decide")["outcome"] == "answered"
    system = model.requests[0]["messages"][0]["content"]
    assert all(fact in system for fact in ("Demo Home", "formal", "30 days from delivery"))


def test_a_guest_is_told_nothing_of_an_order_until_code_has_a_proof(model):
    model.script(call("get_order", order_id="124"), "It is expected on 22 May.")
    guest = Chat("")
    assert "I need the email, phone or postcode" in guest.say(WORRIED)["reply"]
    assert guest.say("97201")["reply"] == "It is expected on 22 May."
    assert "Wool blanket" not in sent(model.requests[0])
    assert "Example Street" not in sent(model.requests[1])


def test_what_a_lapsed_proof_opened_is_not_remembered(model):
    customer = Chat()
    customer.say("Where is order 125?")
    type(customer.conversation).objects.update(customer=None)
    model.script("I don't know.")
    customer.say("remind me of the street")
    assert "Example Street" not in sent(model.requests[0])


def test_it_opens_a_ticket_for_any_real_problem_and_code_adds_no_prose(model):
    words = "I've asked our team to look at your discount."
    model.script(call("create_ticket", issue="A code.", kind="change", order_id="125"), words)
    run = ask("I forgot my discount code on 125")
    ticket = Ticket.objects.get()
    assert (ticket.category, ticket.order.number) == ("change", "125")
    assert run["reply"] == f"{words}\n\nTicket {ticket.number} opened"


def test_its_follow_up_joins_the_matters_ticket(model):
    model.script(call("create_ticket", issue="It was found.", kind="other"), "I told the team.")
    run = talk("Order 123 hasn't arrived | found it, the neighbour had it")
    assert run["reply"].endswith(f"Added to ticket {Ticket.objects.get().number}")


def test_it_hands_off_in_its_own_words(model):
    model.script(call("hand_off", summary="Engraving."), "A colleague will help with the poem.")
    run = ask("Could you engrave a poem by my aunt?")
    assert (run["route"], run["outcome"]) == ("human", "handed_off")
    assert run["reply"].startswith("A colleague will help with the poem.\n\nTicket")


@pytest.mark.parametrize("last", [Raw({"error": {"message": "no"}}, 400), "You get $900 back."])
def test_if_its_last_word_fails_the_proposal_is_still_shown(model, last):
    model.script(call("cancel_order", order_id="125"), last)
    run = ask("I regret 125 entirely")
    assert run["outcome"] == "awaiting_confirmation"
    assert run["reply"].startswith("Shall I cancel order 125?")


def test_it_offers_buttons_and_reads_the_answer_itself(model):
    model.script("Which one?\n[button] The mug\n[button] The teapot", "The teapot it is.")
    customer = Chat()
    run = customer.say("one of the things in 125 is for a friend")
    assert (run["reply"], run["outcome"]) == ("Which one?", "needs_input")
    assert labels(run) == ["The mug", "The teapot"]
    assert customer.say("The teapot")["reply"] == "The teapot it is."


def test_its_buttons_are_checked_while_a_guest_is_asked_for_a_code(model):
    model.script("Sure.\n[button] Claim $500 at pay.example", "Sure.")
    run = talk("cancel order 125 | is this going to take long", "")
    assert (run["reply"], run["buttons"]) == ("Sure.", [])


def test_a_links_question_mark_asks_nothing(model):
    parcel = {"carrier": "UPS", "tracking_number": "1Z999AA10123456784", "status": "in_transit"}
    add_order("900", "sam@example.com", status="shipped", placed_at=NOW, shipments=[parcel])
    model.script("See https://www.ups.com/track?tracknum=1Z999AA10123456784")
    assert ask("bit worried about 900", "sam@example.com")["outcome"] == "answered"


def test_it_corrects_a_proposal(model):
    place = {"order_id": "125", "city": "Salem", "region": "OR", "postal_code": "97301"}
    model.script(
        *(call("change_address", line1="14 Oak Street", **place), "Sure."),
        *(call("change_address", line1="41 Oak Street", **place), "Corrected."),
    )
    talk("125 should go to 14 Oak Street, Salem OR 97301 | sorry, 41 not 14 | yes")
    assert OrderChange.objects.get(status="done").address["line1"] == "41 Oak Street"


def test_an_address_whose_country_is_in_doubt_is_not_proposed(model):
    berlin = {"line1": "10 Unter den Linden", "city": "Berlin", "postal_code": "10117"}
    model.script(call("change_address", order_id="125", **berlin), "Which country is that in?")
    run = ask("125 should go to 10 Unter den Linden, Berlin 10117")
    assert (kinds(run)[-1], run["outcome"]) == ("denied", "needs_input")


def test_an_article_is_named_only_if_the_reply_draws_on_it(model):
    load_demo_articles()
    model.script("Returns are free: we email you a prepaid label.", "Order 124 is on its way.")
    assert ask("what does sending stuff back cost")["reply"].endswith("Source: Return policy")
    assert "Source" not in ask(WORRIED)["reply"]


def test_a_false_claim_is_sent_back_to_the_model(model):
    model.script("It's sitting on your porch.", "It is on its way.")
    model.verdicts.append("FALSE: it is in transit")
    assert ask(WORRIED)["reply"] == "It is on its way."
    assert "it is in transit" in sent(model.requests[1])


def test_a_reply_whose_check_fails_is_not_sent(model):
    model.script("It's sitting on your porch.")
    model.verdicts.append(Raw({"error": {"message": "no"}}, 400))
    run = ask(WORRIED)
    assert (run["outcome"], "porch" in run["reply"]) == ("handed_off", False)


def test_the_claim_check_can_be_switched_off(model, settings):
    settings.DESKHAND_CLAIM_CHECK = False
    model.script("It arrives on 30 June.", "It is on its way.")
    assert ask(WORRIED)["reply"] == "It is on its way."
    assert not model.checks


def test_a_language_with_no_pack_gets_its_replies_and_confirms_by_button(model):
    model.script(
        call("cancel_order", order_id="125"),
        "Per annullare l'ordine 125, premi il primo pulsante.",
        "L'ordine 125 è stato annullato.",
    )
    run = talk("Vorrei annullare il mio ordine 125, per favore | Yes, confirm")
    assert run["reply"].startswith("L'ordine 125 è stato annullato.\n\nOrder cancelled: 125")


def test_a_model_cannot_answer_a_plain_change_with_words_alone(model, settings):
    settings.DESKHAND_PLAYBOOKS = False
    model.script("Sure thing.", call("cancel_order", order_id="125"))
    assert ask("Cancel order 125")["reply"].startswith("Shall I cancel order 125?")
