"""Handles the events that the lower apps write for the agent."""

from collections.abc import Callable, Mapping
from datetime import datetime
from uuid import UUID

from django.utils import timezone, translation
from django.utils.translation import gettext as _

from agent.models import Step
from agent.replies.changes import about_change, item_lines
from agent.replies.receipts import change_receipt
from agent.runtime import runs
from agent.tools.changes import change_fact, without_amounts
from config.lib import jobs
from orders.models import Event, OrderChange, Outage
from tickets import approvals
from tickets.automation import rules
from tickets.conversations import services
from tickets.mail import outbox
from tickets.models import Message, TicketRule

BATCH = 100
SOURCE = "Follow-up work"

Handlers = Mapping[Event.Kind, Callable[[str, datetime | None], object]]


def consume(now: datetime | None = None, handlers: Handlers | None = None) -> None:
    """Handle the due events in order. Each is deleted in the transaction that acts on it."""
    by_kind = handlers or FOR_CUSTOMERS

    def handle(event: Event) -> None:
        event.finish()
        by_kind[Event.Kind(event.kind)](event.subject, now)

    jobs.run_due(Event.objects.filter(kind__in=by_kind), handle, BATCH, atomic=True)


def report_failures() -> None:
    """Show an outage on the dashboard and in the metrics for as long as any event has failed."""
    failed = Event.failed()
    if (oldest := failed.order_by("created_at").first()) is None:
        Outage.clear(SOURCE)
        return
    kind = oldest.get_kind_display().lower()
    cause = (
        f"{failed.count():,} failed, and {failed.filter(due_at=None).count():,} of those have "
        f"been given up. The oldest is “{kind}” for {oldest.subject}. Failed jobs lists each."
    )
    Outage.report(SOURCE, cause)


def try_given_up_again() -> None:
    """Give each event that has given up one more attempt, since a restart may bring the fix."""
    given_up = Event.objects.filter(due_at=None)
    given_up.update(due_at=timezone.now(), attempts=len(Event.RETRY_MINUTES) - 1)


def _change_decided(key: str, now: datetime | None) -> None:
    """Tell the customer in the chat, and by mail too, since they may have left long ago."""
    change = OrderChange.objects.get(pk=key)
    conversation = approvals.lock_origin(change)
    approvals.follow_progress(change)
    if change.its_kind.is_sent_at_once and _was_told(change):
        return
    fact = change_fact(change)
    is_owner = conversation is not None and conversation.customer_id == change.customer_id
    with translation.override((conversation and conversation.language) or "en"):
        result = about_change(fact)
        if change.made_by_id and fact.is_newly_done:  # the customer saw no proposal
            result = "\n".join([result, *item_lines(fact)])
        receipt = change_receipt(fact) if change.made_by_id else ""  # it holds no address
        in_chat = result if is_owner else receipt or about_change(without_amounts(fact))
        subject = fact.title or _("Your request about order %(order)s") % {"order": fact.order}
    is_reached = conversation is not None and conversation.reply_channel.reaches_absent_customer
    email = change.customer.email
    if email and not (conversation and is_reached and conversation.email.lower() == email):
        thread = conversation if is_owner else None  # a guest must not read the owner's answer
        if thread:
            thread.store(subject=thread.subject or subject)
        outbox.queue(email, subject, result, thread)
    if conversation is None:
        return
    is_anothers = conversation.customer_id and not is_owner  # its guest has since signed in
    may_not_read = is_anothers or (change.made_by_id and not is_owner)
    if receipt and is_owner:  # the agent had no part in it, so it is told in their name
        author, staff = Message.Author.STAFF, change.made_by
        services.add_message(
            conversation, author, result, send=is_reached, answers=False, staff=staff
        )
    elif may_not_read or runs.start(conversation, "approval", now, change=change) is None:
        # The agent is silent, or may not read the order.
        services.add_message(conversation, Message.Author.STAFF, in_chat, send=is_reached)


def _was_told(change: OrderChange) -> bool:
    """The run that took the yes usually sends an action itself, and replies with the result."""
    replied = Step.objects.filter(run__conversation=change.origin, run__reply__isnull=False)
    fact = {"observation__fact__key": str(change.pk), "observation__fact__status": change.status}
    return change.origin is not None and replied.filter(**fact).exists()


def _handed_back(key: str, now: datetime | None) -> None:
    conversation = services.lock(UUID(key))
    last = conversation.messages.filter(is_aside=False).last()
    if conversation.unanswered_since and last and last.author == Message.Author.CUSTOMER:
        runs.start(conversation, "hand-back", now)


def _change_needs_staff(key: str, now: datetime | None) -> None:
    approvals.follow_up(key)


def _ticket_opened(key: str, now: datetime | None) -> None:
    runs.start_triage(int(key), runs.NEW_TICKET, now)


def _parcel_changed(key: str, now: datetime | None) -> None:
    runs.start_triage(int(key), runs.PARCEL_CHANGED, now)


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
