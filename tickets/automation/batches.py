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


def lock_all(
    ticket_ids: list[int], in_between: Callable[[], object] = lambda: None
) -> dict[int, Ticket]:
    """Lock the conversations of all these tickets, and only then the tickets, each in key order.

    `in_between` may lock an order. If a conversation was linked during the wait, every lock is
    given back and taken again, since taking that one last could deadlock.
    """
    linked = Conversation.objects.filter(tickets__in=ticket_ids).order_by("pk").values_list("pk")
    while True:
        with transaction.atomic():
            held = set(linked.select_for_update(of=["self"]))
            in_between()
            tickets = {pk: ticketing.lock(pk) for pk in sorted(ticket_ids)}
            if held.issuperset(linked.all()):
                return tickets
            transaction.set_rollback(True)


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
