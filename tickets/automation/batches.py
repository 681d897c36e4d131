"""How automation takes its turn at a ticket, beside customers, staff and a second scheduler."""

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
    """Conversations first, as a customer's message takes them, or the two could deadlock."""
    linked = Conversation.objects.filter(tickets=ticket_id).order_by("pk")
    list(linked.select_for_update(of=["self"]).values_list("pk"))
    return ticketing.lock(ticket_id)


def for_each(tickets: QuerySet[Ticket], act: Callable[[Ticket], None]) -> None:
    """Act on each ticket that is still one of these once it is locked."""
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
    """Goes around a transaction, so that a failure even to begin one holds up nothing else."""
    try:
        yield
    except Exception:
        log.exception("Automation failed on %s. It will be tried again.", subject)
