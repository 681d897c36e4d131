"""Where one row is about two people."""

import base64
import io
from zipfile import ZipFile

import pytest
from django.core.management import call_command

from agent.channels.terminal import ingest
from agent.privacy.person import Person
from agent.privacy.services import erase, export
from tests.support import mail
from tests.support.shop import ALEX, BLAKE, Chat, add_order
from tickets.models import Article, Conversation, IncomingMail, Message, Ticket


@pytest.fixture(autouse=True)
def _two_customers(db):
    add_order("1001", ALEX, shipping_address={"name": "Reception", "line1": "1 Hidden Way"})
    add_order("2002", BLAKE)


def export_of(email):
    export(Person.with_email(email), file := io.BytesIO())
    with ZipFile(file) as archive:
        return " ".join(archive.read(name).decode() for name in archive.namelist())


def test_a_guest_who_opened_their_own_order_keeps_a_chat_that_names_the_person():
    chat = Chat("")
    chat.say(f"Where is order 2002? My email is {BLAKE}")
    chat.write(f"It is a gift for {ALEX}")
    assert BLAKE not in export_of(ALEX)
    erase(Person.with_email(ALEX))
    assert Message.objects.last().text == "It is a gift for [erased]"


@pytest.mark.both_databases
def test_a_chat_that_opened_both_their_orders_is_erased_and_never_exported():
    both, alone = Chat(""), Chat("")
    both.say(f"Where is order 1001? My email is {ALEX}")
    both.say(f"Where is order 2002? My email is {BLAKE}")
    alone.say(f"Where is order 1001? My email is {ALEX}")
    assert both.conversation.looked_up.count() == 2
    text = export_of(ALEX)
    assert (str(alone.id) in text, str(both.id) in text, BLAKE in text) == (True, False, False)
    erase(Person.with_email(ALEX))
    assert not Conversation.objects.exists()


def test_set_aside_mail_is_found_in_any_encoding_and_exported_only_if_it_is_theirs_alone():
    texts = {"form": f"From {ALEX}", "digest": f"{ALEX}, {BLAKE}", "other": f"From {BLAKE}"}
    for subject, text in texts.items():
        letter = mail.compose("", subject, "no-reply@forms.example")
        letter.set_content(text, cte="base64")
        ingest(letter.as_bytes())
    text = export_of(ALEX)
    assert base64.b64encode(f"From {ALEX}\n".encode()).decode() in text
    assert "digest" not in text
    erase(Person.with_email(ALEX))
    assert IncomingMail.objects.get().subject == "other"


def test_a_one_word_name_takes_no_draft_with_it():
    for title in ("Can I leave a parcel at reception?", "Is 1 Hidden Way served?"):
        Article.objects.create(title=title, published=False)
    erase(Person.with_email(ALEX))
    assert "reception" in Article.objects.get().title


def test_someone_whom_only_others_name_can_be_erased(caplog):
    Ticket.objects.create(issue="Write back to friend@example.com")
    call_command("erase_customer", "friend@example.com", "--yes")
    assert Ticket.objects.get().issue == "Write back to [erased]"
    assert caplog.messages == ["A visitor: Erased their data."]
