"""Chats that hold a person's name, phone number or street, and are not filed as theirs."""

from io import StringIO

import pytest
from django.core.management import call_command
from django.urls import reverse

from agent.models import Step
from agent.privacy.person import Person
from agent.privacy.services import erase, summarise
from agent.privacy.store_requests import honour
from config.roles import MANAGER
from orders.models import Event
from tests.support.shop import ALEX, BLAKE, Chat, add_order
from tests.support.staff import hire, logged_in
from tickets.models import Conversation, Message, Ticket

NAME, STREET = "Ines Varga", "8 Quarry Lane"


@pytest.fixture(autouse=True)
def _two_customers(db):
    customer = {"email": ALEX, "name": NAME, "phone": "+44 20 7946 0321"}
    add_order("1001", customer=customer, shipping_address={"line1": STREET})
    add_order("2002", BLAKE)


def chat_with(text, email=""):
    (chat := Chat(email)).write(text)
    return chat


def erased():
    return [each.text.partition(" is ")[2] for each in erase(Person.with_email(ALEX))]


@pytest.mark.parametrize("text", ["Ring me on (020) 7946-0321.", f"I am ines  varga, of {STREET}"])
def test_a_guests_chat_that_their_details_show_to_be_theirs_is_deleted(text):
    Ticket.objects.create(issue=text).conversations.add(chat_with(text).id)
    chat_with("Ring me on 020 7946 0322.")
    assert erased() == []
    assert Message.objects.get().text.endswith("0322.")
    assert not Ticket.objects.exists()


@pytest.mark.both_databases
def test_a_name_alone_is_struck_from_a_guests_chat_and_its_trace():
    Chat("").say(f"This is {NAME} and my lamp flickers")
    Ticket.objects.create(issue=f"{NAME} rang")
    assert set(erased()) == {"kept without their name, because it may be someone else's."}
    assert Message.objects.first().text == "This is [erased] and my lamp flickers"
    assert "varga" not in str([*Step.objects.values(), *Ticket.objects.values()]).lower()


def test_what_may_be_another_customers_is_kept_with_the_reason():
    add_order("3003", "flatmate@example.com", shipping_address={"line1": STREET.upper()})
    chat_with(f"Do you deliver to {STREET}?")
    chat_with(f"It is a gift for {NAME}", BLAKE)
    assert set(erased()) == {
        "kept with their street in it, because another customer has the same.",
        "kept with their name in it, because it is someone else's.",
    }
    assert not Message.objects.filter(text__contains="[erased]").exists()


@pytest.mark.parametrize("way", ["page", "command", "store"])
def test_whoever_erases_is_told_what_was_kept(way):
    gift = chat_with(f"It is a gift for {NAME}", BLAKE)
    if way == "page":
        form = {"email": ALEX, "action": "erase"}
        url = reverse("admin:agent_privacy_changelist")
        told = logged_in(hire("manager", MANAGER)).post(url, form).text
    elif way == "command":
        call_command("erase_customer", ALEX, "--yes", stdout=(out := StringIO()))
        told = out.getvalue()
    else:
        subject = Person.with_email(ALEX).customer.pk
        Event.objects.create(kind=Event.Kind.ERASE_CUSTOMER, subject=subject)
        honour()
        told = Ticket.objects.get().issue
    assert "is kept with their name in it" in told
    assert str(gift.id) in told
    assert NAME not in told


def test_staff_are_warned_before_a_shared_chat_goes():
    chat = Chat("")
    chat.say(f"Where is order 1001? My email is {ALEX}")
    assert not summarise(Person.with_email(ALEX)).shared
    chat.say(f"Where is order 2002? My email is {BLAKE}")
    url, form = reverse("admin:agent_privacy_changelist"), {"email": ALEX, "action": "ask"}
    assert "is deleted whole" in logged_in(hire("manager", MANAGER)).post(url, form).text


def test_a_chat_that_is_open_refuses_the_next_message_and_a_reload_begins_anew(client):
    def post(path, token="", **fields):
        return client.post(f"/chat/{path}", fields, headers={"X-Deskhand-Token": token})

    token = post("session").json()["token"]
    assert post("send", token, text=f"I am {ALEX}", client_id="1").status_code == 204
    erased()
    assert post("send", token, text="Hello?", client_id="2").status_code == 403
    assert not Conversation.objects.exists()
    fresh = post("session", token).json()
    assert not fresh["resumed"]
    assert post("send", fresh["token"], text="Hello?", client_id="2").status_code == 204
