import pytest

from agent.deciders.language import choose_language, detect_language, is_foreign

MESSAGES = {
    "en": [
        "Where is order 123?",
        "thanks",
        "cancel 125",
        "Please send it to 12 Lê Lợi, Quận 1",
        "My name is Dan and I live in LA",
        "Where is my 台灯 order?",
        "2 Lamps Are Missing From My Order",
    ],
    "id": [
        "Di mana pesanan saya?",
        "kak paketku kok blm nyampe",
        "makasih",
        "cancel order 123 dong kak, gak jadi",
        "alamatnya salah",
    ],
    "vi": [
        "Đơn hàng của tôi đâu?",
        "don hang cua toi dau roi",
        "huy don 125",
        "cảm ơn",
        "cam on",
        "xin chào",
        "Cảm ơn",
        "áo bị rách ở tay",
    ],
    "es": ["¿Dónde está mi pedido?", "hola", "no me ha llegado", "Buenos Días"],
    "de": [
        "Wo ist meine Bestellung?",
        "wo ist 123",
        "ja bitte",
        "Guten Tag",
        "Problem mit einem Artikel 900",
    ],
    "fr": ["Où est ma commande ?", "oui", "toujours rien recu"],
    "pt": ["Onde está o meu pedido?", "nao chegou", "obrigada"],
    "zh-hans": ["我的订单在哪里？", "转人工", "袖子破了一个洞", "我的iPhone case还没到"],
    "zh-hant": ["我的訂單在哪裡？", "謝謝", "請問運費"],
    "zh": ["你好", "我要取消", "人工客服"],
    None: [
        "",
        "123",
        "ok",
        "👍",
        "my.order@example.com",
        "https://example.com/where/is/my/order",
        "5 High St, Leeds, LS1 4AB",
        "Jl. Merdeka 10, Bandung",
        "12 Lê Lợi, Quận 1, Hồ Chí Minh",
        "北京市朝阳区建国路8号",
        "Desk lamp",
        "Salt and Pepper Mill",
        "1Z999AA10123456784",
        "no",
        "9 elm st, los angeles ca",
        "Bonjour Tote Bag",
        "jalapeño sauce",
        "12 rue de la Paix, 75002 Paris",
        "Calle de la Cruz 5, Málaga",
        "Nombre: Ana Gil\nDirección: Calle Sol 5\nCódigo postal: 28013",
        "Name: Jo Li\nAddress: 5 High St\nOrder number: 125",
    ],
}
FOREIGN = [
    "Waar is mijn bestelling?",
    "Non ho ricevuto il mio ordine",
    "quanto costa la spedizione",
    "när får jag mina vantar",
    "gdzie jest moja paczka",
    "注文はどこですか",
    "配送状況を確認したい",
    "Где мой заказ?",
    "أين طلبي",
]


@pytest.mark.parametrize(
    ("text", "language"), [(text, code) for code, texts in MESSAGES.items() for text in texts]
)
def test_names_a_language_only_on_clear_evidence(text, language):
    assert detect_language(text) == language
    assert not is_foreign(text)


@pytest.mark.parametrize("text", FOREIGN)
def test_a_language_with_no_pack_is_not_taken_for_its_neighbour(text):
    assert is_foreign(text)
    assert detect_language(text) is None
    assert choose_language(text, "de") == "de"


@pytest.mark.parametrize("kept", ["en", "es", "zh-hant"])
def test_a_message_that_shows_no_language_switches_none(kept):
    assert {choose_language(text, kept) for text in MESSAGES[None]} == {kept}


@pytest.mark.parametrize(
    ("text", "kept", "chosen"),
    [
        ("oui", "", "fr"),
        ("hola", "en", "es"),
        ("cancelar pedido 125", "en", "es"),
        ("cancelar pedido 125", "pt", "pt"),
        ("merci", "de", "de"),
        ("ok thank you", "id", "id"),
        ("Where is my order?", "id", "en"),
        ("cadê o meu pedido", "es", "pt"),
        ("你好", "zh-hant", "zh-hant"),
        ("你好", "", "zh-hans"),
        ("我的订单在哪里", "zh-hant", "zh-hans"),
        ("123", "it", "it"),
    ],
)
def test_a_conversation_changes_language_only_on_clear_evidence(text, kept, chosen):
    assert choose_language(text, kept) == chosen
