"""Starts conversations and adds messages to them."""

import re
from datetime import datetime
from uuid import UUID

from django.utils import timezone
from django.utils.translation import gettext as _

from orders.records import is_email
from orders.records.saving import customer_with_email
from tickets import channels, from_conversations
from tickets.conversations import card_numbers
from tickets.models import Conversation, Message, Translation

MAX_MESSAGE_CHARACTERS = 4000
MAX_CLIENT_ID_CHARACTERS = 100
UNSTORABLE = re.compile("[\0\ud800-\udfff]")


class BadMessage(ValueError):
    """A message is refused. The text tells the sender what to change."""


def check_message(text: str, client_id: str = "") -> str:
    """Return the text to store, or raise `BadMessage`."""
    text = text.replace("\r\n", "\n").strip()
    if UNSTORABLE.search(text + client_id):
        raise BadMessage(_("The message holds a NUL byte or a broken character. Please retype it."))
    if not any(character.isprintable() and not character.isspace() for character in text):
        raise BadMessage(_("The message is empty. Please write something."))
    if len(text) > MAX_MESSAGE_CHARACTERS:
        raise BadMessage(
            _("The message is too long: %(length)s characters, and the limit is %(limit)s.")
            % {"length": f"{len(text):,}", "limit": f"{MAX_MESSAGE_CHARACTERS:,}"}
        )
    if len(client_id) > MAX_CLIENT_ID_CHARACTERS:
        raise BadMessage(f"client_id is longer than {MAX_CLIENT_ID_CHARACTERS} characters.")
    return text


def start_conversation(channel: str, vouched_email: str = "") -> Conversation:
    """Start a conversation. `vouched_email` opens orders, so never take it from the visitor."""
    customer = None
    if email := vouched_email.strip():
        if not is_email(email):
            raise BadMessage(f"{email[:80]!r} is not an email address.")
        customer = customer_with_email(email)
    return Conversation.objects.create(channel=channels.named(channel).name, customer=customer)


def lock(conversation_id: UUID) -> Conversation:
    """Lock a conversation. Every write does so first, so messages and takeovers cannot race."""
    return Conversation.objects.select_for_update().get(pk=conversation_id)


def has_message(conversation_id: UUID, client_id: str) -> bool:
    sent = Message.objects.filter(conversation=conversation_id, client_id=client_id)
    return bool(client_id) and sent.exists()


def add_message(
    locked: Conversation,
    author: Message.Author,
    text: str,
    *,
    send: bool = True,
    answers: bool = True,
    **fields: object,
) -> Message:
    """Store a message, and pass a reply to the conversation's channel unless `send` is false.

    A reply ends the customer's wait if it `answers` them. An automatic notice never does.
    """
    now = timezone.now()
    if author != Message.Author.AGENT:
        text = card_numbers.mask(text, locked.customer_id)
    if author == Message.Author.CUSTOMER:  # it reopens the conversation, and outdates a draft
        since: datetime | None = locked.unanswered_since or now
        sequence = locked.advance(
            last_message_at=now, unanswered_since=since, resolved_at=None, draft=""
        )
    else:
        is_unsigned = author == Message.Author.STAFF and not fields.get("staff")
        is_notice = is_unsigned or fields.get("is_aside")
        since = None if answers and not is_notice else locked.unanswered_since
        sequence = locked.advance(last_message_at=now, unanswered_since=since)
    message = locked.messages.create(sequence=sequence, author=author, text=text, **fields)
    if message.staff_id:
        Translation.keep_original(message)
    if author == Message.Author.CUSTOMER:
        from_conversations.follow_customer(locked)
    elif send:
        locked.reply_channel.send(locked, message)
    return message


def ask_for_person(locked: Conversation, summary: str) -> None:
    if locked.needs_person and summary != locked.handoff_summary:
        summary = f"{locked.handoff_summary}\n\n{summary}"[-MAX_MESSAGE_CHARACTERS:]
    locked.advance(needs_person=True, handoff_summary=summary, resolved_at=None)


def keep_language(locked: Conversation, language: str) -> None:
    if locked.language != language:
        locked.store(language=language)
