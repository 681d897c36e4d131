import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import HealthCheck, given
from hypothesis import settings as trials
from hypothesis import strategies as st

from agent import encoder
from agent.core.goal import Intent
from agent.deciders.router import Example, Part, route, warm_up
from agent.deciders.router.corpus import FOLDER, LABELS
from agent.deciders.router.meanings import kept_vectors

STATUS, CANCEL, ADDRESS = Intent.ORDER_STATUS, Intent.CANCEL_ORDER, Intent.CHANGE_ADDRESS
RETURN, HUMAN, HELP, OPEN = Intent.RETURN, Intent.HUMAN, Intent.HELP, Intent.OPEN

SINGLE = {
    STATUS: [
        "Where is my order 123?",
        "wher is my ordr",
        "my pakage hasnt arived",
        "Hi! Where is order 123? Can you check? Thanks",
        "Tracking says delivered, but I never got the parcel.",
        "I don't want to cancel, just tell me where it is",
        "dont cancel it just tell me when it will arrive",
        "I don't need a human, where is 123?",
        "你好，我上周买的台灯还没到，订单号123，麻烦查一下，谢谢",
        "Has 125 been cancelled?",
        "Where are orders 123 and 124?",
        "Order 123 is late. Is it lost? When will it come?",
        "Di mana pesanan 123 saya?",
        "Jangan dibatalkan, paket saya di mana?",
        "don hang cua toi dau roi",
        "Tôi không muốn hủy, đơn hàng đang ở đâu?",
        "你好，我的订单123在哪里？",
        "我不想取消，包裹到哪了？",
        "我的訂單什麼時候到？",
    ],
    CANCEL: [
        "Cancel order 125",
        "plese cancle my ordre",
        "Cancel 125 and give me my money back",
        "Order 125 still hasn't shipped. Please cancel it.",
        "I don't want it any more, cancel order 125",
        "tolong batalkan pesanan 125",
        "toi muon huy don 125",
        "请帮我取消订单125",
        "我要取消訂單125",
    ],
    ADDRESS: [
        "Change the address on 125 to 9 Mill Lane, York, YO1 7HH",
        "I moved. Can you change the address on order 125? It is 400 Return Road, Apt 2, Austin.",
        "chnage my delivery adress",
        "ganti alamat pesanan 125 ke Jl. Sudirman 5, Jakarta",
        "doi dia chi don 125",
        "我想修改收貨地址",
    ],
    RETURN: [
        "I want to return the lamp from order 126. It is too dim. A refund please.",
        "Hi, how are you? The boots in order 126 are too tight. Could I exchange them? Thank you",
        "Return the lamp and the mug from order 126",
        "The mug arrived cracked, I'd like a refund",
        "I don't want a refund, I want to exchange it",
        "saya mau retur barang ini",
        "mình muốn trả hàng đơn 126",
        "訂單126我要退貨",
    ],
    Intent.REFUND_STATUS: [
        "Where is my refund?",
        "I returned the lamp last week. When do I get the refund?",
        "refund saya belum masuk",
        "bao giờ tôi nhận được tiền hoàn",
        "我的退款到哪了",
    ],
    HUMAN: [
        "I want to talk to a human",
        "AGENT!!!",
        "can i speek to a real persn",
        "This is useless. Get me a person.",
        "saya ingin bicara dengan orang",
        "mau chat sama cs",
        "cho mình nói chuyện với người thật",
        "toi muon gap nhan vien",
        "我要人工",
        "幫我轉真人",
    ],
    HELP: [
        "Do you ship to Norway?",
        "What is the return policy?",
        "please cancel my newsletter subscription",
        "I want to change my email address",
        "ongkirnya berapa kak",
        "phi van chuyen la bao nhieu",
        "運費是多少？",
    ],
    Intent.GREETING: ["Hello!", "hi, good morning", "halo kak", "chào shop ạ", "你好！"],
    Intent.THANKS: ["Thanks!", "ok, thank you very much", "makasih kak", "cam on shop", "謝謝"],
    OPEN: [
        "",
        "???",
        "123",
        "My vase arrived broken",
        "Please don't cancel order 125",
        "Can I get an invoice for 123?",
        "I never asked for a refund",
        "Add a mug to order 125",
        "Who painted the Mona Lisa?",
        "别取消订单125",
    ],
}

SEVERAL = [
    [
        (STATUS, "Where is order 123?"),
        (CANCEL, "Also cancel 125"),
        (HUMAN, "and let me talk to a person"),
    ],
    [(STATUS, "where's 123"), (HELP, "and do you ship to Canada?")],
    [(STATUS, "Hi, order 123 hasn't arrived."), (CANCEL, "Also, please cancel 125. Thanks!")],
    [(STATUS, "Where is 123?"), (OPEN, "And who designed your logo?")],
    [(STATUS, "Where is 123?"), (OPEN, "Also the lamp I got last week arrived broken.")],
    [(STATUS, "Where is 123?"), (RETURN, "The lamp from order 126 is dim. I'd like a refund.")],
    [(RETURN, "Return the lamp from order 126"), (RETURN, "and return the mug from order 127")],
    [(CANCEL, "Cancel 125."), (RETURN, "I also want to return the lamp.")],
    [(ADDRESS, "Change the address on 125 to 500 Elm St, Leeds"), (STATUS, "and where is 123?")],
    [(HELP, "How much is shipping?"), (HELP, "Do you accept PayPal?")],
    [(STATUS, "Pesanan 123 di mana?"), (CANCEL, "Tolong batalkan juga pesanan 125")],
    [(STATUS, "Đơn 123 đang ở đâu"), (CANCEL, "và hủy đơn 125 giúp tôi")],
    [(STATUS, "订单123到哪了？"), (CANCEL, "另外取消订单125，"), (HUMAN, "再帮我转人工")],
]


@pytest.fixture(params=["n-grams", "encoder"])
def either_way(request, settings):
    if request.param == "encoder":
        request.getfixturevalue("real_encoder")
        settings.DESKHAND_ENCODER = True
        assert encoder.encoder()


def intents(text, extra=()):
    return [part.intent for part in route(text, extra)]


@pytest.mark.parametrize(
    ("text", "intent"), [(text, intent) for intent, texts in SINGLE.items() for text in texts]
)
def test_one_request_is_one_part_with_all_its_context(either_way, text, intent):
    assert route(text) == (Part(intent, text),)


@pytest.mark.parametrize("expected", SEVERAL)
def test_each_request_gets_its_own_stretch_of_the_message(either_way, expected):
    message = " ".join(text for _, text in expected)
    assert [(part.intent, part.text) for part in route(message)] == expected


@pytest.mark.parametrize("number", ["", "125", "#W2611340", "SO-2026/0042", "1Z999AA10123456784"])
def test_numbers_do_not_sway_it(number):
    assert intents(f"Has order {number} shipped?") == [STATUS]
    assert intents(f"cancel order {number}") == [CANCEL]


def test_a_shops_example_fixes_a_message_and_its_near_variants(either_way):
    extra = (Example("Has my glow box hatched yet?", STATUS),)
    assert intents("my glow box hatched?") != [STATUS]
    for text in ("Has my glow box hatched yet?", "my glow box hatched?", "has the glow box hatchd"):
        assert intents(text, extra) == [STATUS]
    assert intents("Has my glow box hatched yet? Also cancel 125", extra) == [STATUS, CANCEL]


def test_a_shops_example_overrules_ours(either_way):
    extra = (Example("Cancel my subscription", HUMAN),)
    assert intents("please cancel my subscription", extra) == [HUMAN]
    assert intents("please cancel my order", extra) == [CANCEL]


def test_a_shops_example_of_several_sentences_is_taken_whole():
    text = "Where is your factory? Can I return there for a tour?"
    assert route(text, (Example(text, HELP),)) == (Part(HELP, text),)


def test_a_long_example_does_not_swallow_a_further_request():
    text = "The hand-blown glass lantern that my grandmother chose from your winter range flickers."
    assert intents(f"{text} Cancel 125.", (Example(text, RETURN),)) == [RETURN, CANCEL]


def test_empty_and_contradictory_examples_do_no_harm(either_way):
    extra = (Example("123", CANCEL), Example("zork", HELP), Example("Zork!", HUMAN))
    assert intents("456", extra) == [OPEN]
    assert intents("zork", extra) == [HUMAN]


def test_threads_with_different_examples_get_their_own_answers():
    wanted = [HELP, HUMAN] * 4
    with ThreadPoolExecutor(4) as pool:
        found = pool.map(lambda intent: intents("zork", (Example("zork", intent),))[0], wanted)
    assert list(found) == wanted


FRAGMENTS = st.sampled_from(
    ["cancel 125", "where is it", "hi", " and ", ", ", "? ", "\n", "转人工"]
)


@trials(deadline=None, suppress_health_check=[HealthCheck.too_slow])
@given(st.lists(FRAGMENTS | st.text(max_size=8)).map("".join))
def test_the_parts_add_up_to_the_message(text):
    parts = route(text)
    assert parts
    assert "".join("".join(part.text for part in parts).split()) == "".join(text.split())


@pytest.mark.parametrize("unit", ["a", "1", ", ", "and ", "not to ", "where is it? ", "退", "a@"])
def test_a_very_long_message_takes_bounded_time(either_way, unit):
    warm_up()
    started = time.thread_time()
    route((unit * 4000)[:4000])
    assert time.thread_time() - started < 0.5


def test_vectors_are_kept_and_a_damaged_file_is_replaced(real_encoder, settings, tmp_path):
    settings.DESKHAND_ENCODER, settings.DATA_DIR = True, tmp_path
    first = kept_vectors(encoder.encoder(), ["where is it"])
    assert (kept_vectors(None, ["where is it"]) == first).all()

    (kept,) = (tmp_path / "router").iterdir()
    kept.write_bytes(b"damaged")
    assert (kept_vectors(encoder.encoder(), ["where is it"]) == first).all()


@pytest.mark.parametrize("language", ["en", "id", "vi", "zh-hans", "zh-hant"])
def test_every_language_has_examples_of_every_intent(language):
    assert {path.stem for path in (FOLDER / language).iterdir()} == set(LABELS)
