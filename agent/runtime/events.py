"""Acts on what the lower apps report. An event goes in the transaction that deals with it."""

import logging
from collections.abc import Callable, Mapping
from datetime import datetime, timedelta
from uuid import UUID

from django.db import transaction
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from agent.replies.changes import about_change
from agent.runtime import runs
from agent.tools.changes import change_fact
from agent.triage import starting as triage
from config.lib.querysets import delete_if_any
from orders.models import Event, OrderChange, Outage
from tickets import approvals
from tickets.automation import rules
from tickets.conversations import services
from tickets.mail import outbox
from tickets.mail.relay import is_by_mail
from tickets.models import Message, TicketRule

log = logging.getLogger(__name__)

BATCH = 100
SOURCE = "Follow-up work"
GIVEN_UP_KEPT_FOR = timedelta(days=7)

Handlers = Mapping[Event.Kind, Callable[[str, datetime | None], object]]


def consume(now: datetime | None = None, handlers: Handlers | None = None) -> None:
    handlers = handlers or FOR_CUSTOMERS
    due = Event.objects.filter(kind__in=handlers, due_at__lte=timezone.now())
    for event in due.order_by("due_at", "pk")[:BATCH]:
        try:
            with transaction.atomic():
                was_ours, _rows = Event.objects.filter(pk=event.pk).delete()
                if was_ours:
                    handlers[Event.Kind(event.kind)](event.subject, now)
        except Exception as error:
            put_off(event, error)


def put_off(event: Event, error: Exception) -> None:
    """Book the next try, or give up after the last, and show staff that it is failing."""
    log.error("The event %s failed.", event, exc_info=error)
    with transaction.atomic():
        event.claim()
        event.fail(type(error).__name__)  # its message may hold a customer's details
        review_failures()


def review_failures() -> None:
    """Keep the outage in step with the events that have failed and are still there."""
    failed = Event.objects.exclude(error="")
    delete_if_any(failed.filter(due_at=None, created_at__lt=timezone.now() - GIVEN_UP_KEPT_FOR))
    if (oldest := failed.order_by("created_at").first()) is None:
        Outage.clear(SOURCE)
        return
    kind = oldest.get_kind_display().lower()
    cause = (
        f"{failed.count():,} failed, and {failed.filter(due_at=None).count():,} of those have "
        f"been given up until the next restart. The oldest is “{kind}” for {oldest.subject} "
        f"({oldest.error}). The log has the details."
    )
    if not Outage.objects.filter(source=SOURCE, cause=cause).exists():
        Outage.report(SOURCE, cause)


def try_given_up_again() -> None:
    """Once, since a restart may have brought the fix."""
    Event.objects.filter(due_at=None).update(due_at=timezone.now())


def _change_decided(key: str, now: datetime | None) -> None:
    """The customer hears in the chat, and by mail too, since they may have left long ago."""
    change = OrderChange.objects.get(pk=key)
    conversation = services.lock(change.origin)
    with translation.override(conversation.language or "en"):
        result = about_change(change_fact(change))
        subject = _("Your request about order %(order)s") % {"order": change.order.number}
    by_mail = is_by_mail(conversation)  # then the message below is the mail
    if change.customer.email and not by_mail:
        conversation.store(subject=conversation.subject or subject)  # it now has a mail thread
        outbox.queue(change.customer.email, subject, result, conversation)
    if runs.start(conversation, "approval", now, change=change) is None:  # the agent is silent
        services.add_message(conversation, Message.Author.STAFF, result, relayed=by_mail)


def _handed_back(key: str, now: datetime | None) -> None:
    conversation = services.lock(UUID(key))
    last = conversation.messages.filter(is_aside=False).last()
    if conversation.unanswered_since and last and last.author == Message.Author.CUSTOMER:
        runs.start(conversation, "hand-back", now)


def _change_needs_staff(key: str, now: datetime | None) -> None:
    approvals.follow_up(key)


def _ticket_opened(key: str, now: datetime | None) -> None:
    triage.start(int(key), triage.NEW_TICKET, now)


def _parcel_changed(key: str, now: datetime | None) -> None:
    triage.start(int(key), triage.PARCEL_CHANGED, now)


def _customer_replied(key: str, now: datetime | None) -> None:
    rules.apply(TicketRule.When.CUSTOMER_REPLIED, int(key), now or timezone.now())


FOR_CUSTOMERS: Handlers = {
    Event.Kind.CHANGE_DECIDED: _change_decided,
    Event.Kind.CHANGE_NEEDS_STAFF: _change_needs_staff,
    Event.Kind.HANDED_BACK: _handed_back,
}
IN_THE_BACKGROUND: Handlers = {
    Event.Kind.TICKET_OPENED: _ticket_opened,
    Event.Kind.PARCEL_CHANGED: _parcel_changed,
    Event.Kind.CUSTOMER_REPLIED: _customer_replied,
}
