"""Locks tickets and acts on them in batches, safely beside customers, staff and other workers."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from django.db import transaction
from django.db.models import QuerySet

from tickets import ticketing
from tickets.models import Conversation, Ticket

log = logging.getLogger(__name__)

BATCH = 100  # in one sweep; the next takes the rest


def lock(ticket_id: int) -> Ticket:
    """Lock a ticket after its conversations, as a customer's message does, to avoid a deadlock."""
    return lock_all([ticket_id])[ticket_id]


def lock_all(ticket_ids: list[int]) -> dict[int, Ticket]:
    """Lock the conversations of all these tickets, and only then the tickets, each in key order."""
    linked = Conversation.objects.filter(tickets__in=ticket_ids).order_by("pk")
    list(linked.select_for_update(of=["self"]).values_list("pk"))
    return {pk: ticketing.lock(pk) for pk in sorted(ticket_ids)}


def for_each(tickets: QuerySet[Ticket], act: Callable[[Ticket], None]) -> None:
    """Act on each ticket that still matches the query once it is locked."""
    done = 0
    for ticket_id in tickets.order_by("pk").values_list("pk", flat=True):
        with skip_on_failure(f"ticket {ticket_id}"), transaction.atomic():
            locked = lock(ticket_id)
            if tickets.contains(locked):
                act(locked)
            done += 1
        if done == BATCH:
            return


@contextmanager
def skip_on_failure(subject: object) -> Iterator[None]:
    """Log a failure and go on. Put it outside the transaction, which may fail even to begin."""
    try:
        yield
    except Exception:
        log.exception("Automation failed on %s. It will be tried again.", subject)
