from concurrent.futures import ThreadPoolExecutor

import pytest

from agent.core.goal import Intent
from agent.deciders.router import Example, Part, classifier, guesses, route
from agent.deciders.router.classifier import built_in, kept_vectors
from agent.languages import codes
from agent.search import encoder

STATUS, CANCEL, ADDRESS = Intent.ORDER_STATUS, Intent.CANCEL_ORDER, Intent.CHANGE_ADDRESS
RETURN, HUMAN, HELP, OPEN = Intent.RETURN, Intent.HUMAN, Intent.HELP, Intent.OPEN
PROBLEM = Intent.ITEM_PROBLEM

SUGGESTED = [
    (STATUS, "hey, bought a kettle ages ago and it still hasnt shown up, any clue?"),
    (STATUS, "你好，我上周买的台灯还没到，麻烦查一下"),
    (STATUS, "hola, mi paquete lleva una semana sin moverse y no llega"),
    (CANCEL, "plese cancle my ordre"),
    (CANCEL, "guten Tag, kann ich den Kauf von gestern doch noch stornieren"),
    (ADDRESS, "I moved. Can you change the address on order 125? It is 400 Return Road."),
    (ADDRESS, "ganti alamat pesanan 125 ke Jl. Sudirman 5, Jakarta"),
    (RETURN, "The boots in order 126 are too tight. Could I exchange them?"),
    (RETURN, "bonjour, la robe est trop courte, je peux la renvoyer ?"),
    (Intent.REFUND_STATUS, "I returned the lamp last week. When do I get the refund?"),
    (PROBLEM, "the teapot turned up with a cracked handle"),
    (PROBLEM, "oi, a minha xícara veio quebrada"),
    (Intent.EDIT_ORDER, "订单125我只想取消杯子，茶壶还要"),
    (Intent.EDIT_ORDER, "could you add a second pillow to what i ordered"),
    (HUMAN, "cho mình nói chuyện với người thật đi, bot không hiểu"),
    (HELP, "Do you ship to Norway?"),
    (HELP, "運費是多少？"),
    (OPEN, "Who painted the Mona Lisa?"),
]
DECLINED = [
    "Please don't cancel order 125",
    "do not cancel my order",
    "I didn't want to cancel it",
    "I don't want to return it",
    "别取消订单125",
    "jangan batalkan pesanan 125",
    "đừng hủy đơn 125",
    "no cancelen el pedido 125",
    "Bestellung 125 nicht stornieren",
]


@pytest.fixture(params=["n-grams", "encoder"])
def either_way(request, settings):
    settings.DESKHAND_ENCODER = request.param == "encoder"
    if settings.DESKHAND_ENCODER:
        request.getfixturevalue("real_encoder")
        assert encoder.encoder()


def intents(text, extra=()):
    return [part.intent for part in route(text, extra)]


def test_the_right_intent_is_among_the_best_two_guesses(either_way):
    for intent, text in SUGGESTED:
        assert intent in [guess.intent for guess in guesses(text)[:2]], text


def test_guesses_come_best_first_and_only_the_first_can_be_sure(either_way):
    best, *others = guesses("where is the parcel that I want to return or cancel")
    assert others
    assert all(each.score <= best.score and not each.is_sure for each in others)


@pytest.mark.parametrize("text", ["", "???", "123", "alex@demo.example"])
def test_a_message_without_words_has_no_guesses(text):
    assert guesses(text) == ()


def test_a_declined_change_is_never_routed_to_that_change(either_way):
    assert [text for text in DECLINED if {CANCEL, RETURN} & set(intents(text))] == []


def test_route_gives_the_plain_request_or_a_sure_guess_or_open(either_way):
    assert route("Where is order 123? Also cancel 125") == (
        Part(STATUS, "Where is order 123?", is_plain=True),
        Part(CANCEL, "Also cancel 125", is_plain=True),
    )
    assert route("How much is shipping?") == (Part(HELP, "How much is shipping?"),)
    assert route("zork blip") == (Part(OPEN, "zork blip"),)


def test_a_shops_example_teaches_its_near_variants(either_way):
    extra = (Example("Has my glow box hatched yet?", HUMAN),)
    assert guesses("my glow box hatched?")[0].intent is not HUMAN
    assert guesses("my glow box hatched?", extra)[0].intent is HUMAN


def test_a_shops_example_overrules_ours(either_way):
    extra = (Example("Cancel my subscription", HUMAN),)
    assert guesses("please cancel my subscription", extra)[0].intent is HUMAN
    assert intents("please cancel my order", extra) == [CANCEL]


def test_empty_and_contradictory_examples_do_no_harm(either_way):
    extra = (Example("123", CANCEL), Example("zork", HELP), Example("Zork!", HUMAN))
    assert intents("456", extra) == [OPEN]
    assert intents("zork", extra) == [HUMAN]
    assert guesses("zork", extra)[0].intent is HUMAN


def test_threads_with_different_examples_get_their_own_answers():
    wanted = [HELP, HUMAN] * 4
    with ThreadPoolExecutor(4) as pool:
        found = pool.map(lambda intent: guesses("zork", (Example("zork", intent),))[0], wanted)
    assert [guess.intent for guess in found] == wanted


def test_an_encoder_that_appears_later_is_used(real_encoder, settings):
    settings.DESKHAND_ENCODER = False
    before = guesses("the teapot is in pieces")
    settings.DESKHAND_ENCODER = True
    assert guesses("the teapot is in pieces") != before


def test_only_the_start_of_a_long_message_is_read():
    start = ("where is my parcel " * 100)[: classifier.LONGEST]
    assert guesses(start + " cancel it" * 1000) == guesses(start)


def test_vectors_are_kept_and_a_damaged_file_is_replaced(real_encoder, settings, tmp_path):
    settings.DESKHAND_ENCODER, settings.DATA_DIR = True, tmp_path
    first = kept_vectors(encoder.encoder(), ["where is it"])
    assert (kept_vectors(None, ["where is it"]) == first).all()

    (kept,) = (tmp_path / "router").iterdir()
    kept.write_bytes(b"damaged")
    assert (kept_vectors(encoder.encoder(), ["where is it"]) == first).all()


@pytest.mark.parametrize("code", codes())
def test_every_pack_has_examples_of_every_intent(code):
    assert {intent for _, intent in built_in(code)} == set(Intent)
