import gettext
import re
from functools import cache

import pytest
from babel.messages.extract import extract_from_dir
from babel.messages.pofile import read_po
from django.utils import translation
from django.utils.translation import gettext as _
from django.utils.translation.template import templatize

from agent.core.goal import Intent
from agent.deciders.parsing.consent import read_consent
from agent.deciders.playbooks.changes import ADDRESS_LABELS
from agent.deciders.playbooks.items import PROBLEM_LABELS
from agent.deciders.playbooks.needs import ask_for_person
from agent.deciders.playbooks.suggestions import LABELS
from agent.deciders.router import plain_requests
from agent.languages import DEFAULT, codes
from agent.languages.phrases import without_marks, words
from agent.replies.cards import PARCEL_STATUS
from orders.models import Order, OrderChange
from tests.support.servers import ROOT
from tests.support.shop import STALLED, Chat, ask
from tickets.models import WidgetSettings

every_language = pytest.mark.parametrize("language", codes())
every_translation = pytest.mark.parametrize("language", [c for c in codes() if c != DEFAULT])

PLACEHOLDER = re.compile(r"%(?:\(\w+\))?.?")
REASONS = ["It doesn't fit", "It arrived damaged", "It's the wrong item", "I changed my mind"]
EDITS = [
    "Another size or colour",
    "Another size or colour for one of them",
    "Change the quantity",
    "Take it off the order",
    "Send my message to the team",
]
VARIANTS = ["The same again", "I'll keep this one", "A refund instead"]
REMEDIES = ["A replacement", "A refund"]
# Any reply may also get buttons that lead back to a request, or to a person.
SHOWN_TOGETHER = [
    ["Yes, confirm", "No, leave it"],
    [*REASONS, "I'd prefer an exchange", "I'd prefer store credit"],
    list(PROBLEM_LABELS.values()),
    EDITS,
    VARIANTS,
    REMEDIES,
    ["Yes", "No", "Leave it blank"],
    ["All of them"],
    ["I haven't received it"],
    ["Send a new code"],
]


@pytest.fixture(scope="module")
def fixed_texts():
    keywords = dict.fromkeys(["_", "gettext", "gettext_lazy", "gettext_noop", "ngettext"], (1,))
    found = {
        text
        for app in ("agent", "tickets", "orders")
        for _file, _line, text, *_rest in extract_from_dir(ROOT / app, keywords=keywords)
    }
    for template in (ROOT / "templates").rglob("*.*"):
        calls = re.findall(r"gettext\(u?(['\"])(.*?)\1\)", templatize(template.read_text()))
        found |= {text for _quote, text in calls}
    return found


def catalogue_file(language, suffix):
    return ROOT / "locale" / translation.to_locale(language) / "LC_MESSAGES" / f"django.{suffix}"


@cache
def catalogue(language):
    with catalogue_file(language, "po").open("rb") as file:
        return [message for message in read_po(file) if message.id]


def forms(text):
    """The singular and any plurals."""
    return [text] if isinstance(text, str) else list(text)


def translated(language, text):
    with translation.override(DEFAULT):
        english = str(text)
    with translation.override(language):
        return _(english)


def as_typed(language, texts):
    """Without letter case, accents, spaces or punctuation."""
    return [without_marks("".join(words(translated(language, text)))) for text in texts]


def request_for(language, intent, order):
    return f"{translated(language, LABELS[intent])} {order}"


def press(customer, button):
    return customer.say(customer.replies[-1].buttons[button]["text"])


@every_translation
def test_no_text_is_missing_or_fuzzy(fixed_texts, language):
    messages = catalogue(language)
    assert len(fixed_texts) > 100
    assert fixed_texts - {forms(message.id)[0] for message in messages} == set()
    assert [m.id for m in messages if m.fuzzy or not all(forms(m.string))] == []


@every_translation
def test_a_translation_has_the_placeholders_of_its_text(language):
    for message in catalogue(language):
        expected = sorted(PLACEHOLDER.findall(forms(message.id)[0]))
        for form in forms(message.string):
            assert sorted(PLACEHOLDER.findall(form)) == expected, form


@every_translation
def test_the_compiled_catalogue_is_up_to_date(language):
    with catalogue_file(language, "mo").open("rb") as file:
        compiled = gettext.GNUTranslations(file)
    for message in catalogue(language):
        if message.pluralizable:
            assert {compiled.ngettext(*message.id, n) for n in range(200)} == set(message.string)
        else:
            assert compiled.gettext(message.id) == message.string


@every_language
def test_the_suggestions_and_the_widgets_questions_are_plain_requests(language):
    with translation.override(language):
        texts = [*map(str, LABELS.values()), ask_for_person().text, *WidgetSettings().questions]
    intents = [*LABELS, Intent.HUMAN, Intent.ORDER_STATUS, Intent.RETURN, Intent.CANCEL_ORDER]
    for text, intent in zip(texts, intents, strict=True):
        assert [(p.intent, p.is_plain) for p in plain_requests(text)] == [(intent, True)], text


@every_language
def test_the_buttons_of_one_reply_differ(fixed_texts, language):
    for buttons in SHOWN_TOGETHER:
        assert {translated(DEFAULT, button) for button in buttons} <= fixed_texts
        typed = as_typed(language, [*buttons, *LABELS.values(), "Talk to a person"])
        assert all(typed)
        assert len(set(typed)) == len(typed), typed


@every_translation
def test_a_translated_choice_is_no_yes_no_or_other_request(language):
    for button in [*EDITS, *VARIANTS, *REMEDIES, "I'd prefer store credit", "Leave it blank"]:
        text = translated(language, button)
        assert read_consent(text, language) is None, text
        assert not any(request.is_plain for request in plain_requests(text)), text


@every_language
def test_the_address_forms_labels_differ(language):
    typed = as_typed(language, ADDRESS_LABELS.values())
    assert all(typed)
    assert len(set(typed)) == len(typed), typed


@every_language
def test_the_confirmation_buttons_work_and_the_language_is_kept(shop, language):
    customer = Chat()
    for button, status in [(1, "processing"), (0, "cancelled")]:
        customer.say(request_for(language, Intent.CANCEL_ORDER, 125))
        assert press(customer, button)["language"] == language
        assert Order.objects.get(number="125").status == status
    assert customer.say("124")["language"] == customer.say("ok thanks")["language"] == language


@every_language
def test_a_return_can_be_made_with_buttons_alone(shop, language):
    customer = Chat()
    customer.say(request_for(language, Intent.RETURN, 126))
    for button in (-1, 0, 0):
        press(customer, button)
    change = OrderChange.objects.get(status="done")
    assert (len(change.items), change.resolution) == (2, "refund")
    assert change.reason == translated(language, REASONS[0])


@every_language
def test_the_button_for_a_new_code_sends_one(shop, language, mailoutbox):
    guest = Chat("")
    guest.say(request_for(language, Intent.CANCEL_ORDER, 125))
    guest.say(translated(language, "Send a new code"))
    assert len(mailoutbox) == 2


@every_translation
def test_a_parcel_cards_scans_are_in_the_customers_language(shop, language):
    customer = Chat()
    customer.say(request_for(language, Intent.ORDER_STATUS, 123))
    [card] = [card for card in customer.replies[-1].cards if STALLED in card["title"]]
    scans = {scan["value"] for scan in card["timeline"]}
    assert translated(language, "In transit") in scans
    assert scans <= {translated(language, status) for status in PARCEL_STATUS.values()}


def test_a_whole_sentence_in_another_language_switches_to_it(shop):
    customer = Chat()
    assert "13 hari" in customer.say("Order 123 belum sampai.")["reply"]
    assert customer.say("Could you tell me where order 124 is?")["language"] == "en"


def test_only_a_small_model_is_told_the_language(shop, model, protocol):
    model.script("Halo!")
    assert ask("Selamat pagi")["language"] == "id"
    assert ("Reply in Indonesian" in str(model.requests[0])) == (protocol == "schema")
