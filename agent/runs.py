"""The queue of runs: starting one, claiming it, and finding those that nobody holds."""

import uuid
from datetime import datetime, timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import BooleanField, Func, Min, Q, QuerySet
from django.db.models.functions import Coalesce
from django.utils import timezone, translation

from agent.core.codec import dump
from agent.core.facts import Principal
from agent.core.steps import Outcome
from agent.deciders.language import choose_language
from agent.models import Run
from agent.replies.handoff import handoff_notice
from agent.tools.identity import EMAIL
from orders.changes import close_proposal
from orders.inserts import insert
from orders.models import OrderChange
from orders.numbers import plain
from orders.statements import statement
from tickets import services
from tickets.hours import next_opening
from tickets.mail.relay import is_by_mail
from tickets.models import Conversation, DeskSettings, Message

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
    """
    text = services.check_message(text, client_id)
    conversation = services.lock(conversation_id)
    if services.has_message(conversation_id, client_id):
        return None
    return start_with(conversation, text, client_id, playbooks=playbooks, now=now)


def start_with(
    locked: Conversation, text: str, client_id: str, *, playbooks: bool, now: datetime | None = None
) -> Run | None:
    """`receive`, for a channel that has checked the message and taken the lock itself."""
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
    """Supersede the conversation's run, if it has one. None if it is for staff to answer."""
    _running_in(locked.pk).update(outcome=Outcome.SUPERSEDED, finished_at=timezone.now())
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
    run = Run(
        conversation=locked,
        trigger=trigger,
        message=message,
        change=change,
        sequence=message.sequence if message else locked.advance(),
        principal=dump(principal_of(locked)),
        toolset="draft" if mode == DeskSettings.Mode.DRAFT else "customer",
        clock=now or timezone.now(),
        playbooks=playbooks and settings.DESKHAND_PLAYBOOKS,
    )
    return insert(run)


@statement
def _running_in(conversation_id: uuid.UUID) -> QuerySet[Run]:
    return Run.objects.filter(conversation=conversation_id, outcome=Outcome.RUNNING)


def principal_of(locked: Conversation) -> Principal:
    if locked.customer_id:
        return Principal(customer_id=locked.customer_id)
    orders = locked.looked_up.all()
    if is_by_mail(locked):  # the answer goes to whatever address the guest typed
        orders = orders.filter(customer__email=locked.email.lower())
    return Principal(customer_id=None, looked_up=tuple(orders.values_list("key", flat=True)))


def leave_to_staff(locked: Conversation, text: str, now: datetime) -> None:
    """The customer is told once, however much more they write while they wait."""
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
    """Unfinished runs with no live lease."""
    expired = Q(lease_until=None) | Q(lease_until__lt=now or timezone.now())
    return Run.objects.filter(expired, outcome=Outcome.RUNNING)


def longest_wait(waiting: QuerySet[Run]) -> int:
    """In seconds, among some of the `unheld` runs."""
    since = waiting.aggregate(since=Min(UNHELD_SINCE))["since"]
    return max(0, int((timezone.now() - since).total_seconds())) if since else 0


def claim(run_id: uuid.UUID | str) -> Run | None:
    """Of all the workers that are woken for a run, one gets it."""
    if (run := _claimable(uuid.UUID(str(run_id)), timezone.now()).first()) is None:
        return None
    token, attempts = uuid.uuid4(), run.attempts + 1
    unchanged = _as_seen(run.pk, run.lease_token, run.lease_until)
    if not unchanged.update(lease_token=token, lease_until=lease_end(), attempts=attempts):
        return None
    run.lease_token, run.attempts = token, attempts
    return run


@statement
def _claimable(run_id: uuid.UUID, now: datetime) -> QuerySet[Run]:
    return unheld(now).filter(pk=run_id).select_related("conversation", "message").order_by()


@statement
def _as_seen(run_id: uuid.UUID, token: uuid.UUID | None, until: datetime | None) -> QuerySet[Run]:
    """Every claim and every step changes the lease."""
    seen = Q(pk=run_id, lease_token=token, lease_until=until, outcome=Outcome.RUNNING)
    return Run.objects.filter(seen, NotWaitingForTheDisk())


class NotWaitingForTheDisk(Func):
    """Always true. If a crash undoes a claim, its worker is fenced and the run is woken again."""

    template, output_field = "1 = 1", BooleanField()

    def as_postgresql(self, *_: object) -> tuple[str, list[object]]:
        return "set_config('synchronous_commit', 'off', true) = 'off'", []


def lease_end() -> datetime:
    return timezone.now() + timedelta(seconds=settings.DESKHAND_LEASE_SECONDS)
