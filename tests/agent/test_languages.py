import gettext
import re
from io import StringIO

import pytest
from babel.messages.extract import extract_from_dir
from babel.messages.pofile import read_po
from django.utils import translation
from django.utils.translation import gettext as _
from django.utils.translation.template import templatize

from orders.models import Order, OrderChange
from tests.support.servers import ROOT
from tests.support.shop import Chat, ask

LANGUAGES = ["id", "vi", "zh-hans", "zh-hant"]
CANCEL = dict(
    zip(
        LANGUAGES,
        ["Batalkan pesanan 125", "Hủy đơn hàng 125", "取消订单125", "取消訂單125"],
        strict=True,
    )
)
RETURN = {
    "id": "Saya mau retur pesanan 126",
    "vi": "Tôi muốn trả hàng đơn 126",
    "zh-hans": "订单126我想退货",
    "zh-hant": "訂單126我想退貨",
}


@pytest.fixture(scope="module")
def fixed_texts():
    keywords = dict.fromkeys(["_", "gettext_lazy", "gettext_noop", "ngettext"], (1,))
    found = {
        text
        for app in ("agent", "tickets", "orders")
        for _file, _line, text, *_rest in extract_from_dir(ROOT / app, keywords=keywords)
    }
    for template in (ROOT / "templates").rglob("*.*"):
        calls = re.findall(r"gettext\(u?(['\"])(.*?)\1\)", templatize(template.read_text()))
        found |= {text for _quote, text in calls}
    return found


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_fixed_text_is_translated_and_compiled(fixed_texts, language):
    folder = ROOT / "locale" / translation.to_locale(language) / "LC_MESSAGES"
    with (folder / "django.mo").open("rb") as file:
        compiled = gettext.GNUTranslations(file)
    written = {}
    for message in list(read_po(StringIO((folder / "django.po").read_text())))[1:]:
        text, meaning = (message.id, message.string)
        if message.pluralizable:
            text, meaning = text[0], meaning[0]
        written[text] = meaning
        assert compiled.gettext(text) == meaning
        assert sorted(re.findall(r"%\(\w+\)", text)) == sorted(re.findall(r"%\(\w+\)", meaning))
    assert len(fixed_texts) > 100
    assert fixed_texts - set(written) == set()


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize(("pressed", "status"), [(0, "cancelled"), (1, "processing")])
def test_the_confirmation_buttons_work_and_the_language_is_kept(shop, language, pressed, status):
    customer = Chat()
    customer.say(CANCEL[language])
    assert customer.say(customer.replies[-1].buttons[pressed]["text"])["language"] == language
    assert Order.objects.get(number="125").status == status
    assert customer.say("124")["language"] == customer.say("ok thanks")["language"] == language


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("reason", range(3))
def test_a_return_can_be_made_with_buttons_alone(shop, language, reason):
    customer = Chat()
    customer.say(RETURN[language])
    for pressed in (-1, reason, 0):
        customer.say(customer.replies[-1].buttons[pressed]["text"])
    change = OrderChange.objects.get(status="done")
    assert (len(change.items), change.resolution) == (2, "refund")


@pytest.mark.parametrize("language", ["en", *LANGUAGES])
def test_the_other_buttons_are_understood(shop, language, mailoutbox):
    with translation.override(language):
        person, new_code = _("Talk to a person"), _("Send a new code")
        suggested = [_("Where is my order?"), _("I want to return an item"), _("Cancel my order")]
    routes = [ask(text)["route"] for text in (person, *suggested)]
    assert routes == ["human", "order_status", "return", "cancel_order"]
    guest = Chat("")
    guest.say("Cancel order 125")
    guest.say(new_code)
    assert len(mailoutbox) == 2


def test_a_whole_sentence_in_another_language_switches_to_it(shop):
    customer = Chat()
    assert "13 hari" in customer.say("Order 123 belum sampai.")["reply"]
    assert customer.say("Could you tell me where order 124 is?")["language"] == "en"


def test_the_model_is_told_the_language(shop, model):
    model.script("Halo!")
    ask("Selamat pagi")
    assert "Reply in Indonesian" in model.requests[0]["messages"][1]["content"]
