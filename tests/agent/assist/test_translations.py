import pytest

from agent.core.check.translations import differences
from tests.agent.assist.test_suggestions import taken_over
from tests.support.model import Raw, chat
from tickets.conversations import services
from tickets.inbox import actions
from tickets.models import DeskSettings, Translation

POLISH = "Gdzie jest zamówienie 123?"
REPLY = "Order 123 is late. See https://shop.example/help"
TRANSLATED = "Zamówienie 123 jest opóźnione. Zobacz https://shop.example/help"


@pytest.fixture
def conversation(desk):
    return taken_over(desk, POLISH)


@pytest.mark.parametrize(
    ("original", "translation", "lost", "added"),
    [
        ("We refund $19.99 on 5 May.", "Am 5. Mai erstatten wir 19.99 $.", [], []),
        ("We refund $19.99.", "Wir erstatten €19.99.", ["$19.99"], ["€19.99"]),
        ("Order 123", "Bestellung 132", ["123"], ["132"]),
        ("See https://a.example/help", "Siehe", ["https://a.example/help"], []),
    ],
)
def test_figures_are_compared_as_written(original, translation, lost, added):
    assert differences(original, translation) == (lost, added)


def test_a_message_is_translated_once_and_shown_as_text(desk, model, conversation):
    model.script(chat("pl\nWhere is <b>order</b> 123?"))
    desk.ask(conversation, "translate")
    panel = desk.ask(conversation, "translate").text
    assert "Translated from Polish" in panel
    assert "Where is &lt;b&gt;order&lt;/b&gt; 123?" in panel
    assert Translation.objects.get().input_tokens == 100


def test_a_message_whose_figures_change_twice_is_shown_with_a_warning(desk, model, conversation):
    model.script(*[chat("pl\nWhere is order 132?")] * 2)
    assert "Only in the original: 123." in desk.ask(conversation, "translate").text


@pytest.mark.parametrize(("code", "name"), [("en", "English"), ("fi", "Finnish")])
def test_once_it_is_translated_a_suggestion_is_in_the_staffs_language(
    desk, model, conversation, code, name
):
    DeskSettings.objects.update_or_create(defaults={"staff_language": code})
    services.add_message(conversation, "agent", "Zamówienie 123 wysłano.")
    model.script(
        chat("pl\nOrder 123 was sent."), chat("pl\nWhere is order 123?"), "Order 123 has shipped."
    )
    assert "Order 123 was sent." in desk.ask(conversation, "translate").text
    assert desk.suggest(conversation).text == "Order 123 has shipped."
    assert f"as that person, in {name}." in str(model.requests[-1])


def test_a_reply_is_only_shown_until_staff_send_it(desk, model, conversation):
    model.script(chat("pl"), chat(TRANSLATED.replace("/help", "/pomoc")), chat(TRANSLATED))
    assert (
        desk.ask(conversation, "translate_reply", text=REPLY).context["preview"].text == TRANSLATED
    )
    assert not conversation.messages.filter(staff=desk.staff, text=TRANSLATED).exists()
    assert "Gdzie" not in str(model.requests[1:])
    actions.reply(conversation, desk.staff, TRANSLATED)
    panel = desk.panel(conversation)
    assert (panel.context["preview"], REPLY in panel.text) == (None, True)


def test_a_reply_that_loses_a_figure_twice_is_not_offered(desk, model, conversation):
    model.script(chat("pl"), *[chat(TRANSLATED.replace("123", "132"))] * 2)
    panel = desk.ask(conversation, "translate_reply", text=REPLY).text
    assert "changed or left out 123" in panel
    assert "Zamówienie" not in panel


def test_a_reply_with_an_unfilled_variable_is_not_translated(desk, model, conversation):
    refusal = desk.post(conversation, "translate_reply", text="Hello {first_name}")
    assert "fill in or remove {first_name}" in refusal.text


def test_a_failure_is_told_and_can_be_tried_again(desk, model, conversation):
    model.script(Raw({"error": {"message": "No"}}, 401), chat("pl\nWhere is order 123?"))
    assert "Not translated." in desk.ask(conversation, "translate").text
    assert "Where is order 123?" in desk.ask(conversation, "translate").text


def test_it_is_refused_with_no_text_no_budget_or_no_model(
    desk, model, conversation, settings, django_capture_on_commit_callbacks
):
    assert "Write your reply first" in desk.post(conversation, "translate_reply", text=" ").text
    assert desk.post(conversation, "translate_reply", text="a" * 4001).status_code == 422
    DeskSettings.objects.update_or_create(defaults={"daily_token_budget": 100})
    model.script(chat("pl\nWhere is order 123?"))
    with django_capture_on_commit_callbacks(execute=True):
        desk.ask(conversation, "translate")
    assert "budget is spent" in desk.post(conversation, "translate").text
    settings.OPENAI_BASE_URL = ""
    assert "needs a model" in desk.post(conversation, "translate").text
    assert "Translate my reply" not in desk.panel(conversation).text
    assert Translation.objects.count() == 1
