"""Questions about products, with a model and with none."""

import pytest
from django.core import mail
from django.urls import reverse

from agent.models import Run
from tests.support.mail import write
from tests.support.products import PAGE, add_catalogue
from tests.support.shop import ALEX, Chat, add_order, ask, labels, tools
from tickets.models import Article


@pytest.fixture
def catalogue(db):
    add_catalogue()


@pytest.fixture
def bought(catalogue):
    item = {"sku": "HA-TEAL-M", "name": "Harbour Cardigan - Teal / M", "unit_price": "70"}
    add_order("901", status="delivered", currency="USD", items=[item])


def sent(request):
    return "\n".join(message["content"] or "" for message in request["messages"])


def test_code_answers_and_follows_up_with_a_card(catalogue):
    guest = Chat("")
    run = guest.say("do you have the cardigan in teal, extra large?")
    assert run["reply"].splitlines() == [
        "Harbour Cardigan - Teal / XL: $74.00",
        "Sold out",
        "I don't know if or when it will be back.",
        "In stock: Teal / S, Teal / M, Teal / L, Sky Blue / XL",
        PAGE,
    ]
    assert Run.objects.values_list("route", "missed_question").get() == ("help", "")
    (card,) = guest.replies[-1].cards
    assert (card["title"], card["status"], card["link"]) == ("Harbour Cardigan", "$74.00", PAGE)
    assert card["rows"] == [{"label": "Teal / XL", "value": "Sold out"}]
    assert "I don't know if or when" in guest.say("when will it be back in stock?")["reply"]
    assert "Sky Blue / XL: $74.00\nIn stock" in guest.say("and in blue?")["reply"]
    assert "70% alpaca" in guest.say("More about Harbour Cardigan")["reply"]


def test_unknown_stock_is_said_to_be_unknown(catalogue):
    assert "I don't know whether it is in stock." in ask("is the scarf in stock?", "")["reply"]


def test_an_unsure_match_is_suggested(catalogue):
    guest = Chat("")
    assert labels(guest.say("do you have alpaca mittens?"))[:2] == ["Alpaca Scarf", "Alpaca Beanie"]
    assert "Alpaca Beanie: $27.00" in guest.say("Alpaca Beanie")["reply"]


def test_a_product_displaces_no_better_answer(bought):
    Article.objects.create(title="Teapots in the dishwasher", body="Teapots are dishwasher safe.")
    assert "dishwasher safe" in ask("can the teapots go in the dishwasher")["reply"]
    for text in (
        "the teapot stopped working",
        "return the cardigan",
        "can I have the cardigan in L instead?",
        "how much is shipping for the teapot",
        "can I wash the shirt?",
    ):
        run = ask(text)
        assert (
            run["steps"][-1]["reasoning"] != "It asks about one product: answer from the catalogue."
        )
        assert not any(name in labels(run)[0] for name in ("Teapot:", "Crème", "Oxford", "Harbour"))


def test_no_step_is_spent_if_no_product_is_named_or_there_is_no_catalogue(db):
    assert "search_products" not in tools(ask("how much is the cardigan?", ""))
    add_catalogue()
    for text in ("are you open on sundays?", "how much is shipping, and who holds the parcel?"):
        assert "search_products" not in tools(ask(text, ""))


def test_a_model_answers_in_one_call_and_only_its_product_gets_a_card(catalogue, model):
    model.script("The Alpaca Beanie is $27.00 and in stock.", "Yes, the scarf is $33.00.")
    guest = Chat("")
    guest.say("what do you have in alpaca?")
    assert len(model.requests) == 1
    assert 'Product "Alpaca Scarf"' in sent(model.requests[0])
    assert 'Product "Alpaca Scarf"' in sent(model.checks[0])
    assert [card["title"] for card in guest.replies[-1].cards] == ["Alpaca Beanie"]
    assert guest.say("was the other one dearer?")["reply"] == "Yes, the scarf is $33.00."


def test_a_swap_has_the_variants_of_the_item_in_hand(bought, model):
    model.script("Teal / L is in stock, and costs $4.00 more. Shall I exchange it?")
    run = ask("the teal cardigan is too small, can I have a large")
    assert {"tool": "search_products", "arguments": {"query": "HA-TEAL-M"}} in [
        step["action"] for step in run["steps"]
    ]
    assert tools(run).count("search_products") == 1
    assert "$4.00 more" in run["reply"]


def test_a_reply_about_their_order_gets_no_product_card(bought, model):
    model.script("Your Harbour Cardigan - Teal / M cost $70.00.")
    customer = Chat(ALEX)
    assert "search_products" in tools(customer.say("remind me how much that cardigan cost"))
    assert "Harbour Cardigan" not in [card["title"] for card in customer.replies[-1].cards]


def test_a_small_model_is_given_the_product(catalogue, model, settings):
    settings.DESKHAND_PROTOCOL, settings.DESKHAND_PLAYBOOKS = "schema", True
    model.script("The teapot is $41.00.")
    run = ask("how much is the teapot?", "")
    assert "$41.00" in run["reply"]


def test_a_mail_gets_the_whole_answer(catalogue):
    write("Hello, how much is the Harbour Cardigan in teal, size M?", subject="Cardigan")
    assert "Harbour Cardigan - Teal / M: $74.00\nIn stock\n" + PAGE in mail.outbox[-1].body


def test_staff_see_the_card_with_its_link(catalogue, admin_client):
    guest = Chat("")
    guest.say("how much is the cardigan?")
    page = admin_client.get(reverse("admin:tickets_conversation_change", args=[guest.id])).text
    assert f'<a href="{PAGE}" target="_blank" rel="noopener noreferrer">See the product</a>' in page
