from itertools import islice

import pytest
from hypothesis import given
from hypothesis import settings as trials
from hypothesis import strategies as st

from agent.core.goal import Intent
from agent.deciders.router import Example, Part, is_filler, plain_requests
from agent.deciders.router.vocabulary import listings, vocabulary
from agent.languages import codes, pack_file
from agent.languages.phrases import Phrases, spelled_out, words

STATUS, CANCEL, RETURN = Intent.ORDER_STATUS, Intent.CANCEL_ORDER, Intent.RETURN
HUMAN, OPEN = Intent.HUMAN, Intent.OPEN

BUTTON_INTENTS = [
    STATUS,
    CANCEL,
    Intent.CHANGE_ADDRESS,
    RETURN,
    Intent.REFUND_STATUS,
    Intent.ITEM_PROBLEM,
    Intent.EDIT_ORDER,
    Intent.ORDER_DETAILS,
    Intent.TICKET_STATUS,
    HUMAN,
]
BUTTONS = {
    "en": """Where is my order? | Cancel my order | Change the delivery address
        | I want to return an item | Where is my refund? | Report a problem with an item
        | Change the items in my order | Show my order's details | Any update on my ticket?
        | Talk to a person""",
    "de": """Wo ist meine Bestellung? | Meine Bestellung stornieren | Lieferadresse ändern
        | Ich möchte einen Artikel zurückgeben | Wo bleibt meine Erstattung?
        | Problem mit einem Artikel melden | Artikel in meiner Bestellung ändern
        | Details meiner Bestellung anzeigen | Gibt es Neues zu meinem Ticket?
        | Mit einem Menschen sprechen""",
    "es": """¿Dónde está mi pedido? | Cancelar mi pedido | Cambiar la dirección de entrega
        | Quiero devolver un artículo | ¿Dónde está mi reembolso?
        | Informar de un problema con un artículo | Cambiar los artículos de mi pedido
        | Ver los detalles de mi pedido | ¿Hay novedades sobre mi ticket?
        | Hablar con una persona""",
    "fr": """Où est ma commande ? | Annuler ma commande | Modifier l’adresse de livraison
        | Je veux retourner un article | Où est mon remboursement ?
        | Signaler un problème avec un article | Modifier les articles de ma commande
        | Voir les détails de ma commande | Du nouveau sur mon ticket ? | Parler à une personne""",
    "id": """Di mana pesanan saya? | Batalkan pesanan saya | Ubah alamat pengiriman
        | Saya ingin mengembalikan barang | Di mana pengembalian dana saya?
        | Laporkan masalah pada barang | Ubah barang dalam pesanan saya
        | Lihat detail pesanan saya | Ada kabar tentang tiket saya? | Bicara dengan staf""",
    "pt": """Onde está o meu pedido? | Cancelar o meu pedido | Alterar o endereço de entrega
        | Quero devolver um item | Onde está o meu reembolso? | Relatar um problema com um item
        | Alterar os itens do meu pedido | Ver os detalhes do meu pedido
        | Alguma novidade sobre o meu chamado? | Falar com uma pessoa""",
    "vi": """Đơn hàng của tôi đang ở đâu? | Hủy đơn hàng của tôi | Đổi địa chỉ giao hàng
        | Tôi muốn trả hàng | Tiền hoàn của tôi đâu rồi? | Báo vấn đề về sản phẩm
        | Thay đổi sản phẩm trong đơn hàng của tôi | Xem chi tiết đơn hàng của tôi
        | Có cập nhật gì về yêu cầu của tôi không? | Nói chuyện với nhân viên""",
    "zh-hans": """我的订单到哪了？ | 取消我的订单 | 修改收货地址 | 我要退货 | 我的退款到哪了？
        | 反馈商品问题 | 修改订单中的商品 | 查看我的订单详情 | 我的工单有进展吗？ | 转人工客服""",
    "zh-hant": """我的訂單到哪了？ | 取消我的訂單 | 修改收貨地址 | 我要退貨 | 我的退款到哪了？
        | 回報商品問題 | 修改訂單中的商品 | 查看我的訂單詳情 | 我的工單有進展嗎？ | 轉真人客服""",
}

PLAIN = {
    STATUS: [
        "Order 123 hasn't arrived",
        "where is order #W2611340?",
        "Has order SO-2026/0042 shipped?",
        "123 status",
        "Where is order 123? zip 97201",
        "where are my orders",
        "Where are orders 123 and 124?",
        "When will my order ship?",
        "Has 125 been cancelled?",
        "it says delivered but I don't have it",
        "It says delivered, but I don't have it.",
        "Hi! Where is order 123? Can you check? Thanks",
        "Hello. I placed order 124 last week and it hasn't come. My email address is"
        " alex@demo.example. Thanks!",
        "订单124到哪了？邮箱alex@demo.example",
        "我的訂單什麼時候到？",
        "Di mana pesanan 123 saya?",
        "paket saya belum sampai kak",
        "don hang cua toi dau roi",
        "Đơn 123 đang ở đâu?",
        "hola, donde esta mi pedido 123",
        "Wo ist Bestellung Nr. 123?",
        "Ma commande 123 n'est pas arrivée",
        "cadê meu pedido?",
    ],
    CANCEL: [
        "cancel order 125",
        "cancel it",
        "Can I cancel my order?",
        "Order 125. Please cancel it.",
        "cancel 125 and 126",
        "tolong batalkan pesanan 125",
        "toi muon huy don 125",
        "请帮我取消订单125",
        "quiero cancelar el pedido 125",
        "Bitte Bestellung 125 stornieren",
        "je voudrais annuler la commande 125 svp",
        "quero cancelar o pedido 125",
    ],
    Intent.CHANGE_ADDRESS: ["change the address on 125", "ganti alamat pesanan 125"],
    RETURN: ["I'd like to return order 126", "訂單126我要退貨", "mình muốn trả hàng đơn 126"],
    Intent.REFUND_STATUS: ["where is my refund for 456", "refund saya belum masuk"],
    Intent.ITEM_PROBLEM: ["my order arrived damaged", "mi pedido llegó roto"],
    Intent.ORDER_DETAILS: ["What address is it going to?", "How much did I pay?"],
    Intent.TICKET_STATUS: ["any update on ticket 12?"],
    HUMAN: ["a person please", "AGENT!!!", "我要人工", "mau chat sama cs"],
    Intent.GREETING: ["Hello!", "hi, good morning", "halo kak", "chào shop ạ", "你好！", "hallo"],
    Intent.THANKS: ["ok thanks", "cheers mate", "no thanks", "makasih kak", "謝謝", "bye"],
    Intent.ASIDE: ["hmm", "ok", "lol", "hold on", "👍", "vale", "稍等"],
}

NOT_PLAIN = """
123 | yes | no | hi alex@demo.example | thanks, 123 | refund $20 | I want
don't cancel it | dont cancel 125 | do not cancel order 125 | no cancel | cancel 125? no
don cancel it | cancel 125, no thanks | cancel 125. wait | cancel 125 lol | never cancel 125
cancel my subscription | cancel my return | cancel my refund | cancel the item
cancel 125 if it hasn't shipped | cancel 125, only the mug | cancel 125 but not 126
cancel 125. Also, only the mug | cancel 125, I want 126 | cancel 125, 126 is my order
did you cancel my order? | why did you cancel it | I will cancel it | should I cancel it?
can I cancel after it ships? | how do returns work? | can I return an item?
Order 125. Cancel it. Order 123, where is it? | It arrived damaged. I want a refund.
cancel 125 I want 126 | I want 126 cancel 125 | 取消125要126 | 我想问退货 | mau tanya retur
ya cancele el pedido | shop hủy đơn của tôi? | doi hang
got my package but the lid isnt in it | change my email address | change my address to a@b.example
I don't need a human | are you a real person? | where are you? | my order arrived
订单125我只想取消杯子，茶壶还要 | 别取消订单125 | 不要取消 | 订单125取消了吗 | 我退货了 | 要不要取消
jangan batalkan pesanan 125 | pesanan 125 dibatalkan? | tidak jadi batal | batalkan cangkirnya saja
đừng hủy đơn 125 | dung huy don 125 | không hủy đơn 125 | đơn 125 hủy chưa
no cancelar pedido 125 | no quiero cancelar mi pedido | não cancele o pedido 125
Bestellung 125 nicht stornieren | ne pas annuler ma commande | n'annulez pas la commande 125
"""

SEVERAL = [
    [(STATUS, "Where is order 123?"), (CANCEL, "Also cancel 125"), (HUMAN, "and get me a person")],
    [(STATUS, "Hi, order 123 hasn't arrived."), (CANCEL, "Also, please cancel 125. Thanks!")],
    [(CANCEL, "cancel 125"), (STATUS, "and where is 123")],
    [(RETURN, "Return order 126"), (RETURN, "and return order 127")],
    [(STATUS, "Where is 123?"), (OPEN, "And who designed your logo?")],
    [(STATUS, "Pesanan 123 di mana?"), (CANCEL, "Tolong batalkan juga pesanan 125")],
    [(STATUS, "Đơn 123 đang ở đâu"), (CANCEL, "và hủy đơn 125 giúp tôi")],
    [(STATUS, "订单123到哪了？"), (CANCEL, "另外取消订单125，"), (HUMAN, "再帮我转人工")],
]


def listed(texts):
    return [each.strip() for each in texts.replace("\n", "|").split("|") if each.strip()]


def intents(text, **options):
    return [part.intent for part in plain_requests(text, **options)]


@pytest.mark.parametrize("code", codes())
def test_the_buttons_texts_are_plain(code):
    assert [intents(text) for text in listed(BUTTONS[code])] == [[each] for each in BUTTON_INTENTS]


@pytest.mark.parametrize(("intent", "text"), [(i, t) for i, texts in PLAIN.items() for t in texts])
def test_an_ordinary_request_is_one_plain_part(intent, text):
    assert plain_requests(text) == (Part(intent, text, is_plain=True),)


@pytest.mark.parametrize("text", ["", *listed(NOT_PLAIN)])
def test_anything_unaccounted_for_is_not_plain(text):
    assert plain_requests(text) == (Part(OPEN, text, is_plain=False),)


@pytest.mark.parametrize("expected", SEVERAL)
def test_each_request_gets_its_own_stretch_of_the_message(expected):
    parts = plain_requests(" ".join(text for _, text in expected))
    assert parts == tuple(Part(intent, text, intent is not OPEN) for intent, text in expected)


def test_the_caller_may_account_for_further_phrases():
    text = "I want to return the desk lamp from order 126, it is too dim"
    assert intents(text) == [OPEN]
    assert intents(text, extra=["Desk Lamp", "it is too dim"]) == [RETURN]
    assert intents(f"{text} but not yet", extra=["Desk Lamp", "it is too dim"]) == [OPEN]


def test_a_shops_example_is_plain_with_any_number_and_nothing_added():
    examples = (Example("Has glow box 7 hatched?", STATUS), Example("cancel it", OPEN))
    assert plain_requests("has glow box 123 hatched", examples=examples)[0].is_plain
    assert intents("has glow box 123 hatched", examples=examples) == [STATUS]
    assert intents("has glow box 123 not hatched", examples=examples) == [OPEN]
    assert not plain_requests("Cancel it!", examples=examples)[0].is_plain


def test_a_shops_example_of_only_a_number_is_ignored():
    assert intents("456", examples=(Example("123", CANCEL),)) == [OPEN]


@pytest.mark.parametrize(
    "text",
    ["it's 123 thanks", "order #123", "my email is a@b.c", "订单号是123", "es el pedido 123"],
)
def test_filler(text):
    assert is_filler(text)


@pytest.mark.parametrize("text", ["not 123", "no 123", "cancel 123", "41 Oak Street", "hold on"])
def test_not_filler(text):
    assert not is_filler(text)


@pytest.mark.parametrize("code", [c for c in codes() if "base" not in pack_file(c, "language")])
def test_a_packs_phrases_state_their_own_intent(code):
    """A sample. A phrase that spells out an order's name in place of X can never match."""
    pack = vocabulary(code)
    for name in pack_file("en", "requests")["requests"]:
        for phrase in islice(spelled_out(listings(code)[name]), 0, None, 37):
            assert pack.request(pack.with_orders_named(words(phrase), Phrases())) == name, phrase


FRAGMENTS = st.sampled_from(["cancel 125", "where is it", "hi", " and ", ", ", "? ", "转人工"])


@trials(deadline=None, derandomize=True)
@given(st.lists(FRAGMENTS | st.text(max_size=4), max_size=8).map("".join))
def test_the_parts_add_up_to_the_message(text):
    parts = plain_requests(text)
    assert parts
    assert "".join("".join(part.text for part in parts).split()) == "".join(text.split())
