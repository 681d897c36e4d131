"""The queue of runs: starting one, claiming it, and finding those that nobody holds."""

import uuid
from datetime import datetime, timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import F, Min, Q, QuerySet
from django.db.models.functions import Coalesce
from django.utils import timezone, translation

from agent.core.codec import dump
from agent.core.facts import Principal
from agent.core.steps import Outcome
from agent.deciders.language import choose_language
from agent.deciders.parsing.mentions import OwnRecords, find_mentions
from agent.models import Run
from agent.replies.receipts import handoff_notice
from agent.tools.identity import EMAIL
from orders.changes import close_proposal
from orders.models import Order, OrderChange
from orders.numbers import order_key, plain, tracking_key
from tickets import ticketing
from tickets.conversations import identity, services
from tickets.due_times import next_opening
from tickets.models import Conversation, DeskSettings, Message, Ticket

NEW_TICKET, PARCEL_CHANGED = "new ticket", "parcel changed"  # the triggers of a ticket's run
UNHELD_SINCE = Coalesce("lease_until", "created_at")


@transaction.atomic
def receive(
    conversation_id: uuid.UUID,
    text: str,
    client_id: str = "",
    *,
    playbooks: bool = True,
    now: datetime | None = None,
) -> Run | None:
    """Store a customer's message with the run that will answer it.

    There is no run if the message was received before, or if it is for staff to answer.
    It raises `identity.Lapsed` if the customer's code has expired. Start a new conversation then.
    """
    text = services.check_message(text, client_id)
    conversation = services.lock(conversation_id)
    identity.stay_verified(conversation)
    if services.has_message(conversation_id, client_id):
        return None
    return start_with(conversation, text, client_id, playbooks=playbooks, now=now)


def start_with(
    locked: Conversation, text: str, client_id: str, *, playbooks: bool, now: datetime | None = None
) -> Run | None:
    """Do what `receive` does, for a channel that has checked the message and holds the lock."""
    message = services.add_message(locked, Message.Author.CUSTOMER, text, client_id=client_id)
    return start(locked, "message", now, playbooks=playbooks, message=message)


def start(
    locked: Conversation,
    trigger: str,
    now: datetime | None = None,
    *,
    playbooks: bool = True,
    message: Message | None = None,
    change: OrderChange | None = None,
) -> Run | None:
    """Create a run that replaces any under way. Return None if staff are to answer instead."""
    if locked.sequence > 1 or message is None:  # a first message has no run before it
        running = locked.runs.filter(outcome=Outcome.RUNNING)
        running.update(outcome=Outcome.SUPERSEDED, finished_at=timezone.now())
    mode = DeskSettings.current().agent
    if message and (locked.owner_id or mode != DeskSettings.Mode.ON):
        close_proposal(locked.pk)  # no run will read this message as its answer
    if locked.owner_id:
        return None
    if mode != DeskSettings.Mode.ON:
        if change is None:  # a decision of staff's own needs no person
            leave_to_staff(locked, message.text if message else "", now or timezone.now())
        if mode == DeskSettings.Mode.OFF or message is None:
            return None
    if message is None:  # the customer is owed a reply, and their page's watchdog must know it
        locked.advance(unanswered_since=locked.unanswered_since or timezone.now())
    return Run.objects.create(
        conversation=locked,
        trigger=trigger,
        message=message,
        change=change,
        sequence=message.sequence if message else locked.sequence,
        principal=dump(principal_of(locked)),
        toolset="draft" if mode == DeskSettings.Mode.DRAFT else "customer",
        clock=now or timezone.now(),
        playbooks=playbooks and settings.DESKHAND_PLAYBOOKS,
    )


def start_triage(ticket_id: int, trigger: str, now: datetime | None = None) -> Run | None:
    """Create a ticket's run. It replaces one under way, and keeps its trigger for the rules."""
    if not Ticket.objects.filter(pk=ticket_id).exists():
        return None
    ticket = ticketing.lock(ticket_id)
    running = ticket.runs.filter(outcome=Outcome.RUNNING)
    trigger = running.values_list("trigger", flat=True).first() or trigger
    running.update(outcome=Outcome.SUPERSEDED, finished_at=timezone.now())
    return ticket.runs.create(
        trigger=trigger,
        principal=dump(_requester(ticket)),
        toolset="triage",
        clock=now or timezone.now(),
        playbooks=settings.DESKHAND_PLAYBOOKS,
    )


def principal_of(locked: Conversation) -> Principal:
    if locked.customer_id:
        return Principal(customer_id=locked.customer_id)
    orders = locked.looked_up.all()
    if not locked.reply_channel.trusts_sender:  # the reply goes to an address that the guest typed
        orders = orders.filter(customer__email=locked.email.lower())
    return Principal(customer_id=None, looked_up=tuple(orders.values_list("key", flat=True)))


def _requester(ticket: Ticket) -> Principal:
    """The run sees only what the ticket's customer could see for themselves."""
    if ticket.source in (Ticket.Source.CHAT, Ticket.Source.EMAIL):
        return principal_of(ticket.origin) if ticket.origin else Principal()
    return Principal(customer_id=ticket.customer_id or _customer_named(ticket.issue))


def _customer_named(issue: str) -> int | None:
    found = find_mentions(issue, OwnRecords({}, {}))
    named = Order.objects.filter(key__in=map(order_key, found.labelled)) | Order.objects.filter(
        shipments__key__in=map(tracking_key, found.parcels)
    )
    customers = set(named.values_list("customer", flat=True))
    return customers.pop() if len(customers) == 1 else None


def leave_to_staff(locked: Conversation, text: str, now: datetime) -> None:
    """Put the conversation in the staff's queue, and tell the customer so, once."""
    if not locked.email and (left := EMAIL.search(plain(text))):
        locked.advance(contact_email=left[0][:254])
    if locked.needs_person:
        return
    if text:
        services.keep_language(locked, choose_language(text, locked.language))
        with translation.override(locked.language):
            notice = handoff_notice(next_opening(now), asks_for_email=not locked.email)
        services.add_message(locked, Message.Author.AGENT, notice, is_aside=True)
    services.ask_for_person(locked, "The agent is not answering: it is off, or only drafts.")


def unheld(now: datetime | None = None) -> QuerySet[Run]:
    """Return the unfinished runs that no worker holds a lease on."""
    expired = Q(lease_until=None) | Q(lease_until__lt=now or timezone.now())
    return Run.objects.filter(expired, outcome=Outcome.RUNNING)


def longest_wait(waiting: QuerySet[Run]) -> int:
    """Return the seconds for which the oldest of these `unheld` runs has waited."""
    since = waiting.aggregate(since=Min(UNHELD_SINCE))["since"]
    return max(0, int((timezone.now() - since).total_seconds())) if since else 0


def claim(run_id: uuid.UUID | str) -> Run | None:
    """Take the run's lease. Of all the workers that are woken for a run, one gets it."""
    token, waiting = uuid.uuid4(), unheld().filter(pk=run_id)
    if not waiting.update(lease_token=token, lease_until=lease_end(), attempts=F("attempts") + 1):
        return None
    claimed = Run.objects.filter(pk=run_id, lease_token=token).order_by()
    return next(iter(claimed.select_related("conversation", "message")), None)


def lease_end() -> datetime:
    return timezone.now() + timedelta(seconds=settings.DESKHAND_LEASE_SECONDS)
