import json
import re
from datetime import time, timedelta

import pytest
import time_machine
from django.core import mail

from agent.channels.terminal import finish
from agent.evaluation.cases.anonymise import Anonymiser
from agent.evaluation.cases.expectations import default_expectations, scenario_of
from agent.evaluation.cases.snapshot import CannotSave
from agent.evaluation.judging import Answer
from agent.evaluation.scenarios import as_yaml
from agent.models import Run
from agent.runtime import events, tasks
from agent.runtime.runs import receive
from agent.tools.identity import read_code
from orders.models import Customer, OrderChange
from tests.support.mail import write
from tests.support.shop import NOW, STALLED, Chat, add_order, ask
from tickets import approvals
from tickets.models import Article, DeskSettings, TicketSettings

pytestmark = pytest.mark.usefixtures("shop", "one_process")

PERSON = {
    "customer": {"email": "zora@mail.test", "name": "Zora Quill", "phone": "+44 7700 900123"},
    "shipping_address": {
        "name": "Zora Quill",
        "line1": "17 Heron Wharf",
        "line2": "Apt 9B",
        "city": "Kendal",
        "postal_code": "LA9 4QT",
        "country": "GB",
    },
}
PERSONAL = r"(?i)zora|quill|mail\.test|900 ?123|heron|apt 9b|kendal|LA9|4QT|otter|ludlow|SY8|1AB"


@pytest.fixture(autouse=True)
def real_customers(shop):
    """A case's customers are no demo customers, whose invented parcels get no link."""
    Customer.objects.update(is_demo=False)


def plays_the_same(case, replay):
    result = replay(case)
    assert result["failures"] == []
    written = (json.dumps(each, sort_keys=True) for each in (case.answers, result["answers"]))
    then, now = (re.sub(r"T-\d+", "", each) for each in written)
    assert now == then
    return result


def test_the_data_is_as_it_was_though_the_order_has_moved_on(save, replay):
    run = ask("Where is order 123?")
    scan = {"at": NOW - timedelta(days=1), "status": "delivered"}  # reported late
    parcel = {"tracking_number": STALLED, "status": "delivered", "events": [scan]}
    add_order("123", status="refunded", items=[{"name": "Vase"}], shipments=[parcel])
    case = save(run)
    assert "13" in case.includes.split()
    assert case.uses == ["get_order", "track_shipping", "create_ticket"]
    plays_the_same(case, replay)


@pytest.mark.parametrize("then", ["Where is order 125?", "yes"])
def test_an_order_that_ships_between_turns_does_so_in_the_replay(save, replay, then):
    chat = Chat()
    chat.say("Cancel order 125")
    add_order("125", status="shipped", shipments=[{"tracking_number": "ZX900100"}])
    case = save(chat.say(then, NOW + timedelta(minutes=5)))
    assert [order["number"] for order in case.scenario["turns"][1]["meanwhile"]] == ["125"]
    plays_the_same(case, replay)


def test_an_approval_an_earlier_request_and_an_open_ticket_are_kept(save, replay, staff):
    chat = Chat()
    chat.say("Cancel order 128")
    chat.say("yes")
    ask("Where is order 123?")
    plays_the_same(save(ask("Cancel order 128")), replay)
    assert "already open" in plays_the_same(save(ask("Where is order 123?")), replay)["traces"][0]
    approvals.decide(OrderChange.objects.get(), staff, approved=True, note="Sorry, Alex.")
    events.consume(NOW)
    case = save({"id": finish(chat.conversation.runs.latest("sequence")).pk})
    assert "Alex" not in as_yaml(scenario_of(case))
    plays_the_same(case, replay)


@pytest.mark.parametrize("proof", ["ZORA@mail.test", "07700 900123", "la94qt", "SY8 1AB"])
def test_a_look_up_with_stand_ins_ends_as_it_did(save, replay, proof):
    add_order("700", status="processing", **PERSON)
    chat = Chat("")
    chat.say("Where is order 700?")
    case = save(run := chat.say(proof))
    assert (run["outcome"] == "answered") == (proof != "SY8 1AB")
    assert not re.search(PERSONAL, as_yaml(scenario_of(case)))
    plays_the_same(case, replay)


def test_codes_and_a_change_of_address_play_with_stand_ins(save, replay):
    add_order("700", status="processing", total="20", **PERSON)
    chat = Chat("")
    chat.say("Change the address of order 700 to 4 Otter Lane, Ludlow, SY8 1AB")
    code = read_code(mail.outbox[-1].body)
    wrong = f"{(int(code) + 1) % 10**6:06}"
    chat.say(wrong)
    assert chat.say(f"It is {code}")["outcome"] == "awaiting_confirmation"
    case = save(chat.say("yes"))
    stored = as_yaml(scenario_of(case)) + str(case.answers)
    assert not re.search(f"{PERSONAL}|{code}|{wrong}", stored)
    assert "Invented Street" in case.answers[-1]["reply"]
    plays_the_same(case, replay)


@pytest.mark.parametrize(
    "places",
    [
        ["City: Ludlow\nPostcode: SY8 1AB"],
        ["City: Ludlow\nPostcode: 1AB", "Postcode: SY8 1AB"],
        ["City: Ludlow\nState or region: VT\nPostcode: 05149-1234\nCountry: United States"],
    ],
    ids=["at home", "corrected", "abroad"],
)
def test_buttons_and_the_address_form_play_with_stand_ins(save, replay, places):
    for number in ("700", "701"):
        add_order(number, status="processing", total="20", **PERSON)
    chat = Chat("zora@mail.test")
    chat.say("Change the delivery address")
    chat.say("2")
    chat.say(f"Recipient: Ivo Otterby\nStreet and number: 4 Otter Lane\n{places[0]}")
    for correction in places[1:]:
        chat.say(correction)
    case = save(chat.say("Yes, confirm"))
    assert not re.search(f"{PERSONAL}|ivo|05149", as_yaml(scenario_of(case)) + str(case.answers))
    assert OrderChange.objects.get().confirmed_at
    plays_the_same(case, replay)


def test_an_exchange_and_its_ticket_play_the_same(save, replay):
    chat = Chat()
    chat.say("I want to return an item from order 126")
    for text in ("Wall clock", "I'd prefer an exchange", "Reason: too loud for Alex Demo"):
        chat.say(text)
    assert "oak" in chat.say("Wanted instead: the oak one, for Alex")["reply"]
    chat.say("yes")
    case = save(chat.say("Any update on my ticket?"))
    assert "Alex" not in as_yaml(scenario_of(case)) + str(case.answers)
    plays_the_same(case, replay)


@pytest.mark.parametrize("newest", [50, 1])  # 123 is the oldest of Alex's orders
def test_a_ticket_from_another_conversation_is_there_to_ask_about(
    save, replay, monkeypatch, newest
):
    monkeypatch.setattr("agent.evaluation.cases.snapshot.MOST_UNSEEN_ORDERS", newest)
    ask("Where is order 123?")
    case = save(ask("Any update on my ticket?"))
    assert "(order 123) is open" in replay(case)["answers"][0]["reply"]


def test_a_message_that_a_newer_one_overtook_is_kept(save, replay):
    chat = Chat()
    overtaken = receive(chat.id, "Where is order 124?", now=NOW)
    plays_the_same(save(chat.say("And where is order 125?")), replay)
    with pytest.raises(CannotSave, match="no answer"):
        save({"id": overtaken.pk})


def test_a_draft_is_saved_with_what_it_proposed(save, replay):
    DeskSettings.objects.create(agent="draft")
    plays_the_same(save(ask("Where is order 124?")), replay)


@pytest.mark.parametrize("corrected", ["You have 45 days.", "Longer than that.", ""])
def test_a_wrong_answer_fails_until_it_is_put_right(save, replay, corrected):
    body = "You can return an item within {} days. DHL collects it for 5 USD."
    article = Article.objects.create(title="Return policy", body=body.format(30))
    case = save(ask("What is your return policy?"), corrected)
    assert "turn 1: the reply is the same as the wrong one" in replay(case)["failures"]
    article.body = "Longer than that." if "Longer" in corrected else body.format(45)
    article.save()
    assert replay(case)["failures"] == []


def test_a_good_answer_fails_once_it_changes(save, replay):
    Article.objects.create(title="Return policy", body="Returns are free. Just ask.")
    case = save(ask("What is your return policy?"))
    Article.objects.update(body="Returns are not free.")
    assert replay(case)["failures"] == ["turn 1: the reply does not say “Returns are free.”"]


def test_saving_again_keeps_staffs_edits_unless_the_verdict_changed(save):
    run = ask("Where is order 124?")
    (case := save(run)).includes = "blanket"
    case.save()
    assert save(run).includes == "blanket"
    assert (save(run, "It comes by DHL.").pk, save(run, "It comes by DHL.").includes) == (
        case.pk,
        "DHL",
    )
    Run.objects.all().delete()
    case.refresh_from_db()
    assert case.run is None


@pytest.mark.parametrize(
    ("wrong", "right", "includes", "excludes"),
    [
        ("It takes 3 to 5 days. Express is 15.", "It takes 5 to 7 days.", "5 7", "3"),
        ("We ship with UPS.", "We ship with DHL.", "DHL", "UPS"),
        ("It is free. You get 20% off.", "It is free.", "", "20"),
        ("Ticket T-1042 is open.", "Write to help@shop.test.", "help@shop.test", ""),
        ("退货期为30天。", "退货期为45天。", "45", "30"),
    ],
)
def test_a_correction_becomes_words_to_expect(wrong, right, includes, excludes):
    answer = Answer(reply=wrong, outcome="answered", tools=[])
    guess = default_expectations(answer, was_wrong=True, corrected=right)
    assert (guess["includes"].split(), guess["excludes"].split()) == (
        includes.split(),
        excludes.split(),
    )


@pytest.mark.parametrize(
    ("typed", "gone", "kept"),
    [
        ("Will it fit? I am Will Okafor", ["Okafor"], ["Will it fit"]),
        ("Order 1234567: ring (503) 555-0142", ["555-0142"], ["1234567"]),
        ("Track 1z a9 0048 2284", [], ["1z a9 0048 2284"]),
        ("I paid 1.250.000 on 2027-05-20", [], ["1.250.000", "2027-05-20"]),
        ("I wrote to help@shop.test from me@home.test", ["me@home"], ["help@shop.test"]),
        ("请改到上海市南京路88号，电话１３８００１３８０００", ["南京路", "138000"], ["请改到"]),
    ],
)
def test_only_what_is_personal_is_replaced(typed, gone, kept):
    anonymiser = Anonymiser(["1234567", "1ZA900482284"], public="We will answer at help@shop.test.")
    anonymiser.learn_person("Will Okafor")
    anonymiser.learn_message(typed, asked=False)
    replaced = anonymiser.text(typed)
    assert [each for each in gone + kept if each in replaced] == kept


def test_an_order_number_that_holds_the_customers_name_stays(save, replay):
    add_order("QUILL-700", status="processing", **PERSON)
    case = save(Chat("zora@mail.test").say("Quill here. Where is order QUILL-700?"))
    assert case.scenario["turns"][0]["say"] == "Specimen here. Where is order QUILL-700?"
    plays_the_same(case, replay)


@pytest.fixture
def last_mailed(save, monkeypatch):
    monkeypatch.setattr(tasks, "wake", lambda run: tasks.work(run.pk))
    with time_machine.travel(NOW):
        yield lambda: save({"id": Run.objects.exclude(conversation=None).latest("created_at").pk})


@pytest.mark.parametrize(
    ("text", "subject", "sender"),
    [
        ("Hello,\nit has not arrived.\n\nRegards,\nAlex", "Order 123", "alex@demo.example"),
        ("", "Where is order 124?", "alex@demo.example"),
        ("Zora here. Where is order 124?\n--\nHeron Ltd", "Hi", "Zora Quill <z@mail.test>"),
    ],
)
def test_a_mail_plays_as_a_mail(last_mailed, replay, text, subject, sender):
    write(text, subject, sender)
    case = last_mailed()
    assert not re.search(PERSONAL, as_yaml(scenario_of(case)))
    plays_the_same(case, replay)


@pytest.mark.parametrize("answer", ["yes", "no"])
def test_an_answer_through_the_emailed_link_is_played(last_mailed, replay, client, answer):
    write("Please cancel order 125.")
    client.post(re.search(r"http://\S+", mail.outbox[0].body)[0], {"answer": answer})
    case = last_mailed()
    assert ("Order 125 is now cancelled." in case.includes) == (answer == "yes")
    plays_the_same(case, replay)


def test_a_replay_promises_the_time_that_the_shop_did(save, replay):
    DeskSettings.objects.create().hours.create(weekday=0, opens=time(9), closes=time(17))
    TicketSettings.objects.create(normal_hours=3, high_hours=3)
    run = ask("Where is order 123?")
    promise = run["reply"].splitlines()[-1]
    assert "12:00" in promise
    assert promise in plays_the_same(save(run), replay)["traces"][0]
