"""A proposal is open to the very next message only. See `talk` for how scripts are written."""

import pytest

from agent.core.goal import Intent, Request
from agent.deciders.parsing.consent import Consent, read_consent, withdraws
from orders.models import Order, OrderChange
from tests.support.model import call
from tests.support.shop import labels, talk

CANCEL = Request(Intent.CANCEL_ORDER, "", ("125",))
MOVE = "Change the address of order 125 to 14 Oak Street, Salem, OR 97301"


def is_cancelled():
    return Order.objects.get(number="125").status == "cancelled"


@pytest.mark.parametrize(
    ("consent", "texts"),
    [
        (
            Consent.YES,
            "Yes, I ordered it by mistake; yes that's what I want; yep go ahead; cancel it; "
            "yes, cancel order #125; Yes please, I found it cheaper elsewhere; oui merci; "
            "yes I want to cancel my order; yes, I don't need it any more; "
            "spot on; yes that would work",
        ),
        (Consent.WEAK_YES, "ok; ok thanks; thanks; sounds good; 👍; no problem"),
        (
            Consent.NO,
            "no; no thanks; No, don't cancel it, I changed my mind; keep it; not yet; "
            "that's not right; please don't",
        ),
        (
            None,
            "yes?; is that right; yes but not the mug; yes if it's free; yes, only the mug; "
            "yes I want the order; ok I need my order please; yes, cancel 128; ok change it; "
            "yes, to LA; no, cancel it; cancel; hold on; I'm not sure; I'm good; you sure; "
            "I changed my mind; yes tomorrow; yes, keep it; fine as it is; yes, tell me the fee; "
            "cancel that; please cancel the cancellation; cancel the request; cancela eso; "
            "I'll think, thanks; thanks, I will confirm today; all good thanks; 👎 thanks; "
            "have you got it; that will be all thanks; the truth please; would that work",
        ),
    ],
)
def test_an_answer_is_read(consent, texts):
    read = {text: read_consent(text, "en", CANCEL) for text in texts.split("; ")}
    assert read == dict.fromkeys(read, consent)


@pytest.mark.parametrize(
    ("text", "is_taken_back"),
    [
        ("I changed my mind, I don't want to return it anymore", True),
        ("actually I'll keep it", True),
        ("I don't like it so return it", False),
        ("I don't want to keep it", False),
        ("can I keep it?", False),
    ],
)
def test_a_request_can_be_taken_back(text, is_taken_back):
    assert withdraws(text, "en", Intent.RETURN) is is_taken_back


@pytest.mark.usefixtures("shop")
class TestInAConversation:
    @pytest.mark.parametrize(
        "answers",
        [
            "Yes, I ordered it by mistake",
            "ok",
            "yes + thanks",
            "iya kak",
            "how long does a refund take? | yes | yes",
            "how long does a refund take? | Cancel my order · 125 | Yes, confirm",
            "no | cancel order 125 | ok | yes",
        ],
    )
    def test_a_yes_to_an_open_proposal_cancels(self, answers):
        talk(f"cancel order 125 | {answers}")
        assert is_cancelled()

    @pytest.mark.parametrize(
        "answers",
        [
            "No, don't cancel it, I changed my mind | ok thanks",
            "wait, how long does a refund take? | ok thanks",
            "wait, how long does a refund take? | yes",
            "tunggu, berapa lama refundnya? | ok makasih",
            "khoan, hoàn tiền mất bao lâu? | ok cảm ơn",
            "等等，退款要多久？ | 好的谢谢",
            "hmm | bye | ok",
            "1",
            "no | cancel order 125 | ok thanks",
            "yes + nope",
            "yes + keep it",
            "yes + 算了",
            "yes + hold on",
            "yes + ?",
            "yes + sorry, I changed my mind",
        ],
    )
    def test_nothing_else_does(self, answers):
        talk(f"cancel order 125 | {answers}")
        assert not is_cancelled()

    @pytest.mark.parametrize(
        "script",
        [
            "Return the apron from 126, it's too small | yes, exchange",
            "Return the apron from 126, it's too small | I'd like to exchange it",
            "Exchange the apron from 126, it's too small | size L | I want to return it",
            f"{MOVE} | I need to change that",
            f"{MOVE} | new address please",
            f"{MOVE} | Yes, confirm 👎",
        ],
    )
    def test_naming_a_change_does_not_confirm_it(self, script):
        talk(script)
        assert not OrderChange.objects.exclude(confirmed_at=None).exists()

    def test_only_a_no_is_answered_with_left_as_it_is(self):
        assert "left order 125 as it is" in talk("cancel order 125 | no")["reply"]
        run = talk("cancel order 125 | how long does a refund take?")
        assert run["reply"].startswith("Nothing has been changed yet.")
        assert labels(run)[0] == "Cancel my order · 125"

    @pytest.mark.parametrize(
        ("correction", "proposed"),
        [
            ("Sorry, it's 41 Oak Street", "41 Oak Street, Salem"),
            ("add apartment 5B", "14 Oak Street, apartment 5B, Salem"),
            ("no, order 128", "order 128 to this address instead?\nAlex Demo, 14 Oak Street"),
        ],
    )
    def test_a_correction_is_proposed_and_ok_does_not_make_it(self, correction, proposed):
        run = talk(f"{MOVE} | {correction} | ok")
        assert run["outcome"] == "awaiting_confirmation"
        assert proposed in run["reply"]
        assert not OrderChange.objects.exclude(confirmed_at=None).exists()

    def test_with_a_model_a_question_closes_the_proposal_too(self, model, settings):
        settings.DESKHAND_PLAYBOOKS = True
        model.script("I don't know how long a refund takes.")
        run = talk("cancel order 125 | wait, how long does a refund take?")
        assert run["reply"].endswith("\n\nNothing has been changed yet.")
        assert OrderChange.objects.get().status == "withdrawn"

    def test_a_model_can_only_show_a_closed_proposal_again(self, model, settings):
        settings.DESKHAND_PLAYBOOKS = True
        model.script("I don't know.", call("cancel_order", order_id="125"), "Here it is again.")
        run = talk("cancel order 125 | how long does a refund take? | yes | ok")
        assert (run["outcome"], is_cancelled()) == ("awaiting_confirmation", False)
