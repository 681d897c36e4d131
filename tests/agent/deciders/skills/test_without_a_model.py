import re

import pytest

from agent.channels.terminal import finish
from agent.core.skills import SkillInput
from agent.deciders.playbooks.skills import BadInput, read_input
from agent.models import Run
from orders.skills import versions
from tests.support.mail import write
from tests.support.shop import Chat, ask, labels, talk, tools
from tickets.models import Conversation, Ticket

PAUSE = "I'd like to pause my subscription for a bit | Pause subscription"
CARD = "how much is left on my gift card | Gift card balance"


@pytest.mark.parametrize("answer", ["4", "Weeks: 4", "4 weeks please", "four", "123 | 4"])
def test_an_action_is_suggested_filled_in_confirmed_and_sent(pause, system, answer):
    run = talk(f"{PAUSE} | {answer} | yes")

    assert system.bodies == [{"email": "alex@demo.example", "weeks": 4}]
    assert run["outcome"] == "answered"


@pytest.mark.parametrize("answer", ["0", "-4", "13", "2.5", "soon", "3 or 4", "Weeks:"])
def test_a_bad_value_is_explained_and_asked_for_again(pause, answer):
    run = talk(f"{PAUSE} | {answer}")

    assert run["reply"].startswith("Weeks: Please ")
    assert (run["outcome"], tools(run)) == ("needs_input", [])


@pytest.mark.parametrize("last", ["never mind", "4 | no", "Where is order 123?"])
def test_the_customer_can_leave_the_form(pause, system, last):
    run = talk(f"{PAUSE} | {last}")

    assert (run["outcome"], system.calls) == ("answered", [])


def test_a_guest_verifies_before_the_form(pause, system):
    assert "order number" in talk(PAUSE, email="")["reply"]
    assert "If we know that email" in talk(f"{PAUSE} | blake@demo.example", email="")["reply"]

    talk(f"{PAUSE} | alex@demo.example | {{code}} | 2 | yes", email="")

    assert system.bodies == [{"email": "alex@demo.example", "weeks": 2}]


def test_code_shows_a_reading_actions_answer_even_to_a_guest(gift_card, system):
    run = talk(f"{CARD} | GC-1234", email="")

    assert run["reply"] == "Balance: 25.00\nValid: 2030"
    assert [call.path for call in system.calls] == ["/cards/GC-1234"]


def test_nothing_found_can_be_tried_again(gift_card):
    assert "25.00" in talk(f"{CARD} | NONE1 | Try again | GC-1")["reply"]


def test_a_call_that_fails_goes_to_staff_after_one_try(gift_card, system):
    system.fault = 500

    assert talk(f"{CARD} | GC-1")["outcome"] == "handed_off"
    assert len(system.calls) == 1


def test_an_order_is_chosen_by_button_and_good_values_stay_in_the_form(teach, system):
    body = {"order": "{order.number}", "paper": "{paper}", "by": "{by}", "note": "{note}"}
    inputs = {"paper": {"choices": ["Red", "Gold"]}, "by": "date", "note": {"required": False}}
    request = {"method": "POST", "url": system.url, "json": body}
    teach("gift_wrap", description="Wrap it.", inputs=inputs, confirm="Wrap it?", request=request)
    chat = Chat()
    assert "#125" in [button["text"] for button in chat.say("Gift wrap")["buttons"]]
    assert "Paper: Red / Gold" in chat.say("#125")["reply"]

    run = chat.say("Paper: gold\nBy: 3/4/27\nNote: For Sam")
    assert run["reply"] == "By: Please give a date in this form: 2030-12-31."
    assert "Paper: gold\nBy: 3/4/27\nNote: For Sam" in chat.replies[-1].choices_as_text
    chat.say("By: 2027-06-01")
    chat.say("yes")

    assert system.bodies == [
        {"order": "125", "paper": "Gold", "by": "2027-06-01", "note": "For Sam"}
    ]


@pytest.mark.parametrize("answer", ["Yes", "No"])
def test_a_lone_yes_or_no_is_the_input_and_not_the_confirmation(teach, system, answer):
    request = {"method": "POST", "url": system.url, "json": {"on": "{on}"}}
    teach("texts", description="Texts.", inputs={"on": "boolean"}, confirm="Set?", request=request)

    talk(f"Texts | {answer} | yes")

    assert system.bodies == [{"on": answer == "Yes"}]


def test_a_procedure_with_no_action_goes_to_staff_with_its_steps(fault):
    chat = Chat()
    offered = labels(chat.say("my desk lamp is broken"))
    assert offered[:2] == ["Warranty claim", "Report a problem with an item"]

    assert chat.say("Warranty claim")["outcome"] == "handed_off"
    issue = Ticket.objects.get().issue
    assert "my desk lamp is broken" in issue
    assert "Warranty claim (fault, version 1)\n1. Send them to" in issue


@pytest.mark.parametrize(
    ("steps", "answer", "calls", "tickets"),
    [
        (["Use pause_subscription."], "yes", 1, 0),
        (["Use pause_subscription.", "Post them a card."], "yes", 1, 1),
        (["Use pause_subscription.", "Post them a card."], "no", 0, 0),
    ],
)
def test_staff_get_what_a_procedure_needs_beyond_its_action(
    teach, pause, system, steps, answer, calls, tickets
):
    teach("pause", title="Take a break", when="They want a break", steps=steps)

    talk(f"I need a break from the boxes | Take a break | 4 | {answer}")

    assert len(system.calls) == calls
    assert Ticket.objects.filter(issue__contains="2. Post them a card.").count() == tickets
    assert Ticket.objects.count() == tickets


def test_by_mail_the_link_confirms_and_staff_still_get_the_rest(
    teach, pause, system, client, clock, mailoutbox
):
    steps = ["Use pause_subscription.", "Post them a card."]
    teach("pause", title="Take a break", when="They want a break", steps=steps)
    write("I need a break from the boxes")
    write("1", answering=mailoutbox[-1])
    assert "\nWeeks:" in mailoutbox[-1].body
    write("Weeks: 4", answering=mailoutbox[-1])

    client.post(re.search(r"http://127.0.0.1:8000(\S+)", mailoutbox[-1].body)[1], {"answer": "yes"})
    finish(Run.objects.get(trigger="link"))

    assert system.bodies == [{"email": "alex@demo.example", "weeks": 4}]
    assert "2. Post them a card." in Conversation.objects.get().handoff_summary


@pytest.mark.parametrize("aside", ["4 | hmm, rather 6", "is it free?"])
def test_a_button_leads_back_to_the_form(pause, system, aside):
    talk(f"{PAUSE} | {aside} | 1 | 6 | yes")

    assert [body["weeks"] for body in system.bodies] == [6]


def test_the_customer_chooses_among_a_procedures_actions(teach, pause, gift_card):
    steps = ["Offer pause_subscription.", "Or else check_gift_card."]
    teach("leaving", title="I am leaving", when="They want to leave", steps=steps)
    assert labels(ask("I am leaving"))[:2] == ["Pause subscription", "Gift card balance"]

    assert "25.00" in talk("I am leaving | 2 | GC-1")["reply"]
    talk("I am leaving | Talk to a person")
    assert "1. Offer pause_subscription." in Ticket.objects.get().issue


def test_a_skill_that_is_switched_off_midway_is_not_run(pause):
    chat = Chat()
    chat.say("Pause subscription")
    versions.switch_off(pause.skill)

    assert "isn't available" in chat.say("4")["reply"]


@pytest.mark.parametrize(
    ("typed", "language", "value"),
    [("1,5", "de", 1.5), ("1.5", "de", 1.5), ("1,500", "en", 1500), ("1,5", "en", None)],
)
def test_a_number_is_read_as_the_customers_language_writes_it(typed, language, value):
    rules = SkillInput(name="amount", type="number", label="Amount")
    if value is None:
        with pytest.raises(BadInput):
            read_input(rules, typed, language)
    else:
        assert read_input(rules, typed, language) == value
