import pytest

from agent.channels.terminal import answer
from tests.support.shop import ALEX, NOW
from tests.support.staff import hire, inbox_url, logged_in
from tickets.channels import CHANNELS, Channel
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


def test_an_unknown_channel_is_an_error(db):
    with pytest.raises(LookupError, match=r"no channel 'fax'.*chat, email, api, terminal"):
        start_conversation("fax")
    assert not Conversation.objects.exists()


def test_a_conversation_on_a_channel_that_was_removed_still_opens(admin_client):
    conversation = Conversation.objects.create(channel="fax")
    assert admin_client.get(inbox_url("change", conversation.pk)).status_code == 200
