"""Each pack's dialogue words. The answers are model-written, with `|` between them."""

import re

import pytest

from agent.core.goal import Intent, Request
from agent.deciders.parsing.consent import Consent, read_consent, withdraws
from agent.deciders.parsing.mentions import OwnRecords, find_mentions
from agent.deciders.parsing.requests import raises_topic
from agent.languages import pack_file
from agent.languages.phrases import listed
from orders.models import Order
from orders.models.policy import HANDOFF_TOPICS
from tests.support.shop import Chat, tools

CANCEL = Request(Intent.CANCEL_ORDER, "", ("125",))
AGREES = (Consent.YES, Consent.WEAK_YES)

YESES = {
    "id": """ya | iya | iya kak | Ya, benar | betul min | oke | ok kak makasih | setuju
    lanjutkan | iya kak batalkan saja | batalin aja kak | Ya, tolong dibatalkan | iyaa | yoi
    boleh kak | sip | Iya, saya salah pesan | iya bener | ya saya yakin | Silakan | konfirmasi
    iya cancel aja gan | Ya, batalkan pesanan 125 | iya kak, udah gak butuh lagi
    baik, mohon diproses ya""",
    "vi": """có | vâng | ừ | được | đúng rồi | đồng ý | xác nhận | dong y | vang a | Dạ vâng ạ
    dạ | ok shop | oke nha | Có, hủy giúp mình nhé | huỷ đi | dung roi shop | Vâng, tôi đặt nhầm
    ừm | hủy đơn 125 giúp em ạ | chính xác | ừa | đúng vậy, cảm ơn shop | dạ có | chắc chắn rồi
    vang huy giup minh, minh khong can nua""",
    "zh-hans": """是 | 是的 | 对 | 好的 | 可以 | 确认 | 确定 | 同意 | 嗯嗯 | 好的，取消吧 | 行
    没问题 | 是的，我买错了 | 对的，谢谢 | 麻烦帮我取消 | 确认取消订单125 | 好滴 | 没错 | 要取消
    取消吧 | 是的，不想要了 | 好的亲 | 请取消，谢谢 | 对，拍错了 | 是的，麻烦你了""",
    "zh-hant": """是的 | 對 | 對的 | 確認 | 確定 | 好喔 | 好啊 | 沒問題 | 沒錯 | 對啊，麻煩了
    係 | 係呀 | 好的，請幫我取消 | 確定取消 | 是的，我訂錯了 | 冇問題 | 好呀，唔該 | 可以，謝謝
    恩 | 要 | 好哦 | 麻煩幫我取消訂單，謝謝 | 係，唔該幫我取消 | 對，重複下單了 | OK的""",
    "es": """sí | si | Sí, por favor | si porfa | claro | claro que sí | dale | vale
    de acuerdo | sip | Sí, lo pedí por error | confirmo | adelante | sí, cancélalo
    si cancelalo gracias | correcto | Sí, quiero cancelar el pedido 125 | por supuesto | siii
    está bien | así es | sí, gracias | Sí, ya no lo necesito | ok, procede | sí, estoy segura""",
    "de": """ja | ja bitte | Ja, gerne | jawohl | jo | genau | ja genau | richtig
    einverstanden | klar | Ja, bitte stornieren | ja danke | bestätigt | ich bestätige
    mach das | das passt | in Ordnung | jep | Ja, ich habe aus Versehen bestellt
    Ja, stornieren Sie die Bestellung 125 | auf jeden Fall | ja, das ist richtig
    Ja, brauche ich nicht mehr | okay, machen Sie das bitte | ja, bin sicher""",
    "fr": """oui | oui merci | Oui, s'il vous plaît | ouais | oui svp | d'accord | je confirme
    ok merci | bien sûr | tout à fait | allez-y | vas-y | exactement | c'est ça
    oui, annulez-la | ça marche | Oui, je l'ai commandé par erreur
    oui je veux annuler ma commande | parfait | ouii | volontiers
    Oui, je confirme l'annulation | oui c'est bon | Oui, je n'en ai plus besoin
    oui, j'en suis sûre""",
    "pt": """sim | Sim, por favor | pode cancelar | pode sim | isso | isso mesmo | claro
    confirmo | ss | sim, obrigada | com certeza | beleza | tá bom | pode ser
    Sim, comprei por engano | quero sim | sim, cancele a encomenda, se faz favor | está bem
    exato | certo | cancela aí pfv | simm | Sim, quero cancelar o pedido 125
    sim, já não preciso | força, pode avançar""",
}
NOES = {
    "id": """tidak | nggak | gak jadi | jangan dibatalkan | tidak, terima kasih | ga usah kak
    biarkan | jangan ya kak""",
    "vi": "không | khong | thôi | đừng hủy | giữ nguyên | dạ không ạ | ko cần đâu | k | thôi khỏi",
    "zh-hans": "不 | 不用了 | 不要取消 | 算了 | 先不取消了 | 不用了，谢谢 | 否 | 保持不变 | 别取消",
    "zh-hant": "不用了，謝謝 | 唔使喇 | 唔好取消 | 保持不變 | 先不要 | 不是",
    "es": "no | no gracias | ya no | no lo canceles | mejor no | déjalo así | no quiero cancelarlo",
    "de": "nein | nein danke | nö | bitte nicht stornieren | doch nicht | schon gut | lieber nicht",
    "fr": """non | non merci | n'annulez pas | annule pas | laissez tomber | non c'est bon
    surtout pas""",
    "pt": "não | nao obrigado | cancela não | quero não | deixa pra lá | pode deixar | não precisa",
}
NEITHER = {
    "id": """terima kasih | makasih ya kak | bisa dibatalkan | apakah sudah dibatalkan
    nanti ya | yah | iya tapi mugnya saja | ya kalau gratis | batal gak ya | tunggu dulu
    lanjutkan pesanan | oh ya | iya, eh bukan yang itu | batalkan besok saja | boleh dibatalkan
    ya sudah | ya, pesanan 128""",
    "vi": """cảm ơn | dạ cảm ơn shop | hủy được không | huy duoc ko | có mất phí không | dung
    dung huy | để mai hủy | chỉ hủy cái cốc thôi | nếu miễn phí thì hủy | khoan đã | hủy rồi à
    đúng không | xác nhận đơn hàng | ok cho minh chut | có, nhưng đơn 128 | hủy chưa | huy a""",
    "zh-hans": """谢谢 | 可以取消吗 | 取消了吗 | 是不是取消 | 要是取消 | 好的，等一下
    只取消杯子 | 明天再取消 | 如果免费就取消 | 确认一下 | 是吧 | 你好 | 对了 | 好了 | 确认订单
    我还要 | 不要了 | 可不可以取消""",
    "zh-hant": """謝謝 | 唔該 | 係咪取消 | 可以取消嗎 | 等陣先 | 我再想想 | 好的，但是只要杯子
    確定嗎 | 取消咗未 | 要不要取消 | 對不對 | 得唔得 | 係咩 | 好像是 | 聽日先取消 | 請確認
    是喔 | 對，是128 | 取消的話""",
    "es": """gracias | si es gratis | si tarda mucho | cancélalo si llega tarde
    sí, pero solo la taza | puedo cancelarlo | se puede cancelar | mañana | sí, espera
    así está bien | ya | ja ja | si cancelo | sí, quiero el pedido | confirmo el pedido
    gracias y saludos | sí, el 128 | ya lo cancele""",
    "de": """danke | kann ich stornieren | ist das richtig | ja, aber nur die Tasse
    ja, wenn es geht | später | ja, morgen | na ja | passt schon | passt so | alles gut | Moment
    wie bitte | ja was | ja, ich will die Bestellung | Bestellung bestätigen | ja, die 128
    jein | danke, passt""",
    "fr": """merci | c'est bon | c'est bon merci | est-ce que je peux annuler | si c'est gratuit
    ça va | oui mais seulement la tasse | oui si possible | demain | attendez | peut-être
    je peux annuler | je confirme ma commande | oui, la 128 | annuler l'annulation
    oui je la veux | ça ira | oui et non | ok si""",
    "pt": """obrigado | valeu | posso cancelar | se for grátis | sim, mas só a caneca | amanhã
    peraí | tá bom assim | já cancelou | ja | kk | quero o pedido | confirmo a encomenda
    sim, o 128 | pois não | será que cancela | tem como cancelar | cancela se atrasar""",
    "en": """are u sure | u | um | CO | DC | VA | the UK | the sale | just the SIM | to Dale
    it's Jo | show me | yes, the car""",
}
# These agree in another pack, so only the conversation's language tells them apart.
FALSE_FRIENDS = {"yah", "oh ya", "k", "kk", "ya", "ja", "ok si"}


def split(listing):
    return [each.strip() for each in re.split(r"[|\n]", listing)]


@pytest.mark.parametrize("language", YESES)
def test_a_pack_has_every_list_and_topic(language):
    pack = pack_file(language, "dialogue")
    assert set(pack) - {"topics", "not_a_topic"} == set(pack_file("en", "dialogue")) - {
        "not_a_topic"
    }
    assert set(pack["topics"]) == {"chargeback", "legal", "injury"}
    assert len(pack["ordinals"].strip().splitlines()) == 5


@pytest.mark.parametrize("language", YESES)
def test_a_yes_is_taken(language):
    said = split(YESES[language])
    assert [each for each in said if read_consent(each, language, CANCEL) not in AGREES] == []


@pytest.mark.parametrize("language", NOES)
def test_a_no_is_taken(language):
    said = split(NOES[language])
    assert [each for each in said if read_consent(each, language, CANCEL) is not Consent.NO] == []


@pytest.mark.parametrize("language", NEITHER)
def test_questions_conditions_and_thanks_are_neither(language):
    assert [each for each in split(NEITHER[language]) if read_consent(each, language, CANCEL)] == []


@pytest.mark.parametrize("language", ["en", "es", "vi"])
def test_no_yes_is_found_in_another_languages_objection(language):
    said = {each for listing in (*NOES.values(), *NEITHER.values()) for each in split(listing)}
    assert {
        each for each in said if read_consent(each, language, CANCEL) in AGREES
    } <= FALSE_FRIENDS


def test_spanish_si_before_a_reason_is_a_condition():
    reasons = set(listed("es", "reasons")) - set(listed("en", "reasons"))
    taken = {each for each in reasons if read_consent(f"si {each}", "es", CANCEL) in AGREES}
    assert taken == {"lo pedí por error", "lo compré por error", "me equivoqué"}
    assert not [each for each in taken if read_consent(f"cancela si {each}", "es", CANCEL)]


@pytest.mark.parametrize(
    ("language", "returns", "moves"),
    [
        ("id", "ya, retur saja", "iya ubah alamatnya"),
        ("vi", "vâng, trả hàng giúp mình", "ừ đổi địa chỉ đi"),
        ("zh-hant", "是的，退貨", "對，修改地址"),
        ("es", "sí, quiero devolverlo", "sí, cambia la dirección"),
        ("de", "ja, bitte zurückschicken", "ja, Adresse ändern"),
        ("fr", "oui, je veux le retourner", "oui, changez l'adresse"),
        ("pt", "sim, quero devolver", "sim, pode alterar a morada"),
    ],
)
def test_a_yes_agrees_only_to_the_change_that_it_names(language, returns, moves):
    for text, intent in ((returns, Intent.RETURN), (moves, Intent.CHANGE_ADDRESS)):
        assert read_consent(text, language, Request(intent, "")) is Consent.YES
        assert read_consent(text, language, CANCEL) is None


@pytest.mark.parametrize(
    ("language", "taken_back", "still_wanted"),
    [
        ("id", "gak jadi kak | saya tidak mau retur", "tidak muat | kekecilan, mau retur"),
        ("vi", "thôi khỏi | mình không muốn trả hàng nữa", "không vừa | hơi chật thôi"),
        ("zh-hans", "算了 | 我不想退货了 | 不用退货", "不合适想退货 | 不想要了想退货"),
        ("zh-hant", "不退了 | 唔使退貨", "唔啱身 | 不喜歡所以退貨"),
        ("es", "olvídalo | ya no quiero devolverlo | me lo quedo", "no me queda bien"),
        ("de", "ich behalte es | ich will es nicht zurückgeben", "passt doch nicht"),
        ("fr", "laissez tomber | je ne veux plus le retourner", "ça ne me va pas"),
        ("pt", "deixa pra lá | não quero mais devolver", "não serviu, quero devolver"),
    ],
)
def test_a_return_is_taken_back(language, taken_back, still_wanted):
    said = split(f"{taken_back}|{still_wanted}")
    assert [each for each in said if withdraws(each, language, Intent.RETURN)] == split(taken_back)


@pytest.mark.parametrize(
    "text",
    split("""nomor pesanan 77, sudah 100 hari, Rp 250000
    batalkan pesanan 77 dong, kode pos 40115 | đơn hàng số 77, chờ 100 ngày rồi
    hủy đơn 77 ngay, sđt 0912345678 | 订单号是77，花了300元 | 訂單編號77，郵遞區號106
    pedido nº 77 de hace 100 días | mi pedido es el 77, código postal 28013
    Bestellnummer lautet 77, seit 100 Tagen | Bestellung Nr. 77, PLZ: 10115 | cancel plz #77
    commande n°77 depuis 100 jours, code postal 75011
    encomenda n.º 77, 150 reais, CEP 01310-100"""),
)
def test_an_order_number_is_told_from_other_numbers(text):
    found = find_mentions(text, OwnRecords({}, {}))
    assert found.orders == found.labelled == ("77",)


@pytest.mark.parametrize(
    "label",
    split("no resi | mã vận đơn | 快递单号 | 運單號 | guía | Sendungsnummer | suivi | rastreio"),
)
def test_a_tracking_number_is_known_by_its_label(label):
    assert find_mentions(f"{label} 48151623", OwnRecords({}, {})).parcels == ("48151623",)


@pytest.mark.parametrize(
    ("language", "raised", "harmless"),
    [
        ("id", "saya akan tolak bayar | pengacara saya | anak saya terluka", "mau bayar"),
        ("vi", "tôi sẽ tra soát | gọi luật sư | con tôi bị thương", "kiện hàng đâu"),
        ("zh-hans", "我要拒付 | 我会起诉你们 | 孩子受伤了", "请告诉我"),
        ("zh-hant", "我要申請爭議款 | 我會找律師 | 我被燙傷了", "請告訴我"),
        ("es", "haré un contracargo | mi abogada | me corté con la taza", "la garantía legal"),
        ("de", "ich lasse es zurückbuchen | mein Anwalt | ich bin verletzt", "ein Gericht"),
        ("fr", "je vais faire opposition | mon avocat | je me suis coupée", "process | bless you"),
        (
            "pt",
            "vou contestar a compra | vou ao Procon | me cortei",
            "que legal | processar o pedido",
        ),
    ],
)
def test_the_default_topics_are_heard(language, raised, harmless):
    said = split(f"{raised}|{harmless}")
    assert [each for each in said if raises_topic(each, HANDOFF_TOPICS, language)] == split(raised)
    assert not any(raises_topic(each, "wholesale", language) for each in said)


# Cancel 125, a non-yes, thanks, a yes; return 126, all of it, a reason; a guest's question.
CONVERSATIONS = {
    "id": """batalkan pesanan 125 | nanti dulu | makasih ya | iya kak
    saya mau retur pesanan 126 | semuanya | kekecilan | pesanan 124 di mana? kode pos saya 97201""",
    "vi": """hủy đơn 125 | hủy được không | cảm ơn shop | vâng ạ | tôi muốn trả lại đơn 126
    tất cả | không vừa | đơn 124 ở đâu? mã bưu chính 97201""",
    "zh-hans": """取消订单125 | 等一下 | 谢谢 | 好的，取消吧 | 订单126我要退货 | 全部 | 太小了
    订单124到哪了？邮编是97201""",
    "zh-hant": """取消訂單125 | 我再想想 | 謝謝 | 對，麻煩了 | 訂單126我要退貨 | 全部 | 不喜歡
    訂單124到哪了？郵遞區號97201""",
    "es": """quiero cancelar el pedido 125 | si es gratis | gracias | Sí, lo pedí por error
    quiero devolver el pedido 126 | todo | me queda grande
    ¿dónde está el pedido 124? mi cp es 97201""",
    "de": """Bestellung 125 stornieren | vielleicht | danke | ja bitte
    ich möchte Bestellung 126 zurückgeben | alles | zu klein
    Wo ist Bestellung 124? Meine PLZ ist 97201""",
    "fr": """annuler la commande 125 | si c'est gratuit | merci | oui merci
    je veux retourner la commande 126 | tout | trop petit
    où est ma commande 124 ? code postal 97201""",
    "pt": """quero cancelar o pedido 125 | peraí | obrigado | pode cancelar
    quero devolver o pedido 126 | tudo | não serviu | onde está o pedido 124? meu CEP é 97201""",
}


@pytest.mark.parametrize("language", CONVERSATIONS)
def test_whole_conversations(shop, language):
    cancel, non_yes, thanks, yes, send_back, everything, reason, where = split(
        CONVERSATIONS[language]
    )

    def talk(*turns, **who):
        chat = Chat(**who)
        return [chat.say(text) for text in turns][-1]

    talk(cancel, non_yes, thanks)
    assert Order.objects.get(number="125").status == "processing"
    talk(cancel, yes)
    assert Order.objects.get(number="125").status == "cancelled"

    proposal = talk(send_back, everything, reason)
    assert "request_return" in tools(proposal)
    assert reason.casefold() in proposal["reply"].casefold()

    assert tools(talk(where, email="")) == ["check_details", "get_order", "track_shipping"]
