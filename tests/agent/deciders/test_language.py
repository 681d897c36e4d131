import pytest

from agent.deciders.language import detect_language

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
    ],
    "zh-hans": ["我的订单在哪里？", "转人工", "我的iPhone case还没到"],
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
        "¿Dónde está mi pedido?",
        "Wo ist meine Bestellung?",
        "Où est ma commande ?",
        "Onde está o meu pedido?",
        "Waar is mijn bestelling?",
        "Non ho ricevuto il mio ordine",
        "注文はどこですか",
        "Где мой заказ?",
    ],
}


@pytest.mark.parametrize(
    ("text", "language"), [(text, code) for code, texts in MESSAGES.items() for text in texts]
)
def test_names_a_language_only_on_clear_evidence(text, language):
    assert detect_language(text) == language
