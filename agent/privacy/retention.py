"""Deletes what has been finished for longer than DESKHAND_RETENTION_DAYS."""

import time
from datetime import datetime, timedelta
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from agent.core.steps import Outcome
from agent.models import Run
from agent.privacy import deletion
from orders.models import OrderChange
from orders.statuses import ChangeStatus
from tickets.models import Conversation, IncomingMail, Mail, Note, Ticket, TicketEvent

BATCH = 20
PAUSE_SECONDS = 0.15  # SQLite's waiters ask for the write lock every 100 ms
MOST_SECONDS = 60  # the next run continues the work


def delete_expired() -> None:
    if not settings.DESKHAND_RETENTION_DAYS:
        return
    before = timezone.now() - timedelta(days=settings.DESKHAND_RETENTION_DAYS)
    until = time.monotonic() + MOST_SECONDS
    done = Q(created_at__lt=before, due_at=None)
    for expired in (
        _conversations(before),
        _tickets(before),
        IncomingMail.objects.filter(done, message=None),
        Mail.objects.filter(done, conversation=None),
    ):
        while time.monotonic() < until and _delete_some(expired) == BATCH:
            time.sleep(PAUSE_SECONDS)


def _delete_some(expired: QuerySet[Any]) -> int:
    if keys := list(expired.values_list("pk", flat=True)[:BATCH]):
        entries = deletion.log_entries({expired.model: keys})
        with transaction.atomic():
            locked = expired.model.objects.filter(pk__in=keys).order_by("pk").select_for_update()
            # Each row is checked again under the lock, since the customer may have written
            # meanwhile. Given a list of keys instead, SQLite would scan the whole table.
            still = [
                key
                for key in locked.values_list("pk", flat=True)
                if expired.filter(pk=key).exists()
            ]
            deletion.remove_names(entries.filter(object_id__in=list(map(str, still))))
            deletion.delete({expired.model: still})
    return len(keys)


def _conversations(before: datetime) -> QuerySet[Conversation]:
    own = {"conversation": OuterRef("pk")}
    unsettled = Q(status__in=ChangeStatus.waiting()) | Q(expires_at__gte=before)
    return Conversation.objects.filter(
        ~Q(resolved_at__gte=before),
        ~Exists(Ticket.objects.filter(_ticket_is_live(before), conversations=OuterRef("pk"))),
        ~Exists(OrderChange.objects.filter(unsettled, origin=OuterRef("pk"))),
        ~Exists(Run.objects.filter(**own, outcome=Outcome.RUNNING)),
        ~Exists(Mail.objects.filter(**own).exclude(due_at=None)),
        ~Exists(Note.objects.filter(**own, created_at__gte=before)),
        last_message_at__lt=before,
        needs_person=False,
        owner=None,
        unanswered_since=None,
    )


def _tickets(before: datetime) -> QuerySet[Ticket]:
    """Returns the expired tickets. A ticket stays as long as any of its conversations."""
    return Ticket.objects.filter(
        ~_ticket_is_live(before),
        ~Exists(Run.objects.filter(ticket=OuterRef("pk"), outcome=Outcome.RUNNING)),
        conversations=None,
        merged_into=None,  # it goes with the ticket that it was merged into
    )


def _ticket_is_live(before: datetime) -> Q:
    lately = TicketEvent.objects.filter(ticket=OuterRef("pk"), created_at__gte=before)
    return Ticket.UNRESOLVED | Q(status_since__gte=before) | Q(Exists(lately))
