"""Selects the conversations for the inbox's queues."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from uuid import UUID

from django.contrib.auth.models import User
from django.db.models import ExpressionWrapper, OuterRef, Q, QuerySet, Subquery
from django.db.models.fields import BooleanField
from django.db.models.functions import Coalesce, Left
from django.utils import timezone

from orders.models import OrderChange
from tickets.approvals import FOR_STAFF
from tickets.inbox.staff import colleagues
from tickets.models import Conversation, Message

AGENT_SHOULD_ANSWER_WITHIN = timedelta(minutes=1)
PREVIEW_CHARACTERS = 160
SINCE = Coalesce("unanswered_since", "last_message_at")


@dataclass(frozen=True)
class Queue:
    title: str
    holds: Q
    when_empty: str
    longest_wait_first: bool = False


def queues(staff: User) -> dict[str, Queue]:
    to_approve = OrderChange.objects.filter(status__in=FOR_STAFF).values("origin")
    return {
        "waiting": Queue("Needs a person", waiting(), "Nobody is waiting for a person.", True),
        "mine": Queue("Mine", Q(owner=staff), "You have no open conversations."),
        "approval": Queue("Awaiting approval", Q(pk__in=to_approve), "Nothing to approve.", True),
        "all": Queue("All", Q(), "No customer has written yet."),
    }


def needs_person() -> Q:
    """Match the conversations that need staff. It uses the clock, since workers may be down."""
    overdue = Q(owner=None, unanswered_since__lt=timezone.now() - AGENT_SHOULD_ANSWER_WITHIN)
    owner_has_left = Q(owner__isnull=False) & ~Q(owner__in=colleagues().order_by())
    return Q(needs_person=True) | overdue | owner_has_left


def waiting() -> Q:
    """Match the same as `needs_person`, through three indexes instead of the whole table."""
    keys = Conversation.objects.values("pk")
    candidates = keys.filter(needs_person=True).union(
        keys.filter(unanswered_since__lt=timezone.now() - AGENT_SHOULD_ANSWER_WITHIN),
        keys.filter(owner__in=User.objects.exclude(pk__in=colleagues().order_by())),
    )
    return Q(pk__in=candidates) & (Q(needs_person=True) | ~Q(owner__in=colleagues().order_by()))


def begun() -> QuerySet[Conversation]:
    """Return the conversations in which someone has written."""
    return Conversation.objects.filter(sequence__gt=0)


def counts(among: dict[str, Queue]) -> dict[str, int]:
    return {name: begun().filter(queue.holds).count() for name, queue in among.items()}


def keys_in_order(queue: Queue) -> QuerySet[Conversation, UUID]:
    """Return the queue's keys in order, so that the details are read for one page alone."""
    order = SINCE if queue.longest_wait_first else "-last_message_at"
    return begun().filter(queue.holds).order_by(order, "pk").values_list("pk", flat=True)


def rows(keys: Sequence[UUID]) -> list[Conversation]:
    found = with_row_details(Conversation.objects.all()).in_bulk(keys)
    return [found[key] for key in keys if key in found]


def with_row_details(conversations: QuerySet[Conversation]) -> QuerySet[Conversation]:
    """Add all that a list's row shows, in the same query."""
    asked = Message.objects.filter(conversation=OuterRef("pk"), author=Message.Author.CUSTOMER)
    last_asked = asked.order_by("-sequence").values(start=Left("text", PREVIEW_CHARACTERS))
    changes = OrderChange.objects.filter(origin=OuterRef("pk"), status__in=FOR_STAFF)
    return conversations.select_related("customer", "owner").annotate(
        preview=Subquery(last_asked[:1]),
        since=SINCE,
        in_queue=ExpressionWrapper(needs_person(), BooleanField()),
        awaits_approval=Subquery(changes.values("kind")[:1]),
        approval_order=Subquery(changes.values("order__number")[:1]),
    )
