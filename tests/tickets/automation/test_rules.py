import pytest
from django.urls import reverse

from tests.support.automation import history, scan, tick
from tests.support.shop import CASEY, Chat, ask, talk
from tests.support.staff import hire, logged_in
from tickets.models import Tag, Ticket, TicketRule, TicketSettings

pytestmark = pytest.mark.usefixtures("shop", "clock")
LATE = "Order 123 hasn't arrived."
PREVIEW = reverse("admin:tickets_ticketrule_preview")


@pytest.fixture(autouse=True)
def no_watch(db):
    TicketSettings.objects.create(watch_parcels=False, normal_hours=1000)


def rule(name="Mine", **fields):
    return TicketRule.objects.create(name=name, **fields)


def test_every_action_stands_in_the_history_with_its_rule(mailoutbox):
    then = {
        "assign_to": hire("support"),
        "set_priority": 4,
        "add_tag": Tag.objects.create(name="ups"),
    }
    rule(if_trouble="stalled", reply="We're on it.", notify="ops@shop.example", close=True, **then)
    (chat := Chat()).say(LATE)
    tick()
    tick()
    assert [line for line in history(Ticket.objects.get()) if "Mine" in line] == [
        "rule “Mine”: changed owner from none to support",
        "rule “Mine”: changed priority from Normal to Urgent",
        "rule “Mine”: changed tags from none to ups",
        "rule “Mine”: wrote to the customer",
        "rule “Mine”: notified",
        "rule “Mine”: changed status from Open to Resolved",
    ]
    assert chat.replies[-1].text == "We're on it."
    assert ["ops@shop.example"] in [mail.to for mail in mailoutbox]


def test_a_rule_for_new_tickets_sees_what_triage_found():
    rule(if_category="damage", add_tag=Tag.objects.create(name="broken"))
    talk("My teapot came smashed, get me a human | Talk to a person")
    tick()
    assert Ticket.objects.get().tags.get().name == "broken"


def test_rules_that_undo_each_other_act_once_and_a_reply_is_never_repeated():
    rule("Up", when="customer_replied", set_priority=4, reply="Noted.")
    rule("Down", when="customer_replied", if_priority=4, set_priority=1)
    (chat := Chat()).say(LATE)
    for _autoresponder in range(2):
        chat.say("Thanks")
        tick()
        tick()
    assert sum("changed priority" in line for line in history(Ticket.objects.get())) == 4
    assert [reply.text for reply in chat.replies].count("Noted.") == 1


def test_a_timed_rule_acts_once_when_the_time_has_passed(clock, mailoutbox):
    rule(when="time_passed", hours=5, if_unassigned=True, notify="ops@shop.example")
    rule("Off", when="time_passed", hours=1, close=True, active=False)
    ask(LATE)
    counts = []
    for _turn in range(3):
        clock(hours=3)
        tick()
        counts.append(len(mailoutbox))
    assert (counts, Ticket.objects.get().status) == ([0, 1, 1], "open")


def test_a_rule_acts_when_the_parcel_changes():
    rule(when="parcel_changed", set_priority=1)
    ask(LATE)
    tick()
    assert Ticket.objects.get().priority == 2
    scan("123", "out_for_delivery")
    tick()
    assert Ticket.objects.get().priority == 1


@pytest.mark.both_databases
def test_the_preview_shows_what_an_unsaved_form_would_match():
    ask(LATE)
    ask("Where is order 131?", CASEY)
    stalled, lost = Ticket.objects.order_by("pk")
    Ticket.objects.filter(pk=lost.pk).update(issue="ÉCHEC (100%)")
    desk = logged_in(hire("manager", "Manager"))

    def previewed(**form):
        return list(desk.post(PREVIEW, {"when": "created", **form}).context["tickets"])

    assert previewed() == [lost, stalled]
    assert previewed(if_total_above=100) == previewed(if_words="zzz, (100%)") == [lost]
    assert previewed(if_trouble="stalled", if_source="chat", if_status="open") == [stalled]
    assert previewed(if_language="vi") == previewed(when="time_passed", hours=1) == []
    assert "Enter a number" in desk.post(PREVIEW, {"when": "created", "if_total_above": "x"}).text
    assert logged_in(hire("support")).post(PREVIEW, {}).status_code == 403
    assert not TicketRule.objects.exists()


def test_a_rule_that_cannot_act_is_refused_with_the_cause(admin_client):
    add, form = reverse("admin:tickets_ticketrule_add"), {"name": "A", "position": 1}
    assert "would do nothing" in admin_client.post(add, {**form, "when": "created"}).text
    timed = {**form, "when": "time_passed", "close": "on"}
    assert "how many hours" in admin_client.post(add, timed).text
