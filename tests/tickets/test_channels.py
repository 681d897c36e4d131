from contextlib import nullcontext
from datetime import timedelta

import pytest
import time_machine
from django.utils import timezone

from agent.channels.terminal import answer
from orders.models import OrderChange
from tests.support.shop import ALEX, NOW
from tests.support.staff import hire, inbox_url, logged_in
from tickets.channels import CHANNELS, Channel
from tickets.conversations.identity import Lapsed
from tickets.conversations.services import start_conversation
from tickets.inbox import actions
from tickets.models import Conversation, Mail


class Pager(Channel):
    name = "pager"
    identity_note = "Known by their pager's number."

    def __init__(self):
        self.sent = []

    def send(self, locked, message):
        self.sent.append((message.author, message.plain_text))


def test_a_new_channel_is_one_class_and_one_line_in_the_table(shop, monkeypatch):
    monkeypatch.setitem(CHANNELS, Pager.name, pager := Pager())
    conversation, staff = start_conversation("pager", ALEX), hire("support")
    run = answer(conversation, "Where is order 124?", NOW)
    actions.reply(conversation, staff, "It is on its way.")

    assert "124" in run.reply.text
    assert pager.sent == [("agent", run.reply.plain_text), ("staff", "It is on its way.")]
    assert not Mail.objects.exists()
    assert "Known by their pager" in logged_in(staff).get(inbox_url("change", conversation.pk)).text


@pytest.mark.parametrize(("channel", "closes"), [("pager", True), ("api", False)])
def test_a_code_expires_on_a_new_channel_too(shop, monkeypatch, channel, closes):
    monkeypatch.setitem(CHANNELS, Pager.name, Pager())
    conversation = start_conversation(channel, ALEX)
    conversation.store(verified_until=timezone.now() + timedelta(minutes=1))
    for minutes in (0, 59):  # each message gives them another hour
        with time_machine.travel(timezone.now() + timedelta(minutes=minutes)):
            answer(conversation, "Where is order 124?", NOW)
    with (
        time_machine.travel(timezone.now() + timedelta(minutes=121)),
        pytest.raises(Lapsed) if closes else nullcontext(),
    ):
        answer(conversation, "Cancel order 125", NOW)
    assert OrderChange.objects.exists() is not closes


def test_an_unknown_channel_is_an_error(db):
    with pytest.raises(LookupError, match=r"no channel 'fax'.*chat, email, api, terminal"):
        start_conversation("fax")
    assert not Conversation.objects.exists()


def test_a_conversation_on_a_channel_that_was_removed_still_opens(admin_client):
    conversation = Conversation.objects.create(channel="fax")
    assert admin_client.get(inbox_url("change", conversation.pk)).status_code == 200
