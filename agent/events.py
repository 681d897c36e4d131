"""Acts on what the lower apps report. An event goes in the transaction that deals with it."""

import logging
from datetime import datetime
from uuid import UUID

from django.db import transaction
from django.utils import translation
from django.utils.translation import gettext as _

from agent import runs
from agent.replies.changes import about_change
from agent.tools.changes import change_fact
from orders.models import Event, OrderChange
from tickets import outbox, services
from tickets.models import Message

log = logging.getLogger(__name__)

BATCH = 100


def consume(now: datetime | None = None) -> None:
    for event in Event.objects.order_by("pk")[:BATCH]:
        try:
            with transaction.atomic():
                was_ours, _rows = Event.objects.filter(pk=event.pk).delete()
                if was_ours:
                    HANDLERS[Event.Kind(event.kind)](event.subject, now)
        except Exception:
            log.exception("The event %s failed. It will be tried again.", event)


def _change_decided(key: str, now: datetime | None) -> None:
    """The customer hears in the chat, and by mail too, since they may have left long ago."""
    change = OrderChange.objects.get(pk=key)
    conversation = services.lock(change.origin)
    with translation.override(conversation.language or "en"):
        result = about_change(change_fact(change))
        subject = _("Your request about order %(order)s") % {"order": change.order.number}
    if change.customer.email:
        outbox.queue(change.customer.email, subject, result)
    if runs.start(conversation, "approval", now, change=change) is None:
        services.add_message(conversation, Message.Author.STAFF, result)  # the agent is silent


def _handed_back(key: str, now: datetime | None) -> None:
    conversation = services.lock(UUID(key))
    last = conversation.messages.filter(is_aside=False).last()
    if conversation.unanswered_since and last and last.author == Message.Author.CUSTOMER:
        runs.start(conversation, "hand-back", now)


HANDLERS = {Event.Kind.CHANGE_DECIDED: _change_decided, Event.Kind.HANDED_BACK: _handed_back}
