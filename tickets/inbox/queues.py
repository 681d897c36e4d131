"""Selects the conversations for the inbox's queues and its search."""

from dataclasses import dataclass
from datetime import timedelta

from django.contrib.auth.models import User
from django.db.models import Count, Exists, ExpressionWrapper, OuterRef, Q, QuerySet, Subquery
from django.db.models.fields import BooleanField
from django.db.models.functions import Coalesce, Left
from django.utils import timezone

from orders.models import Order, OrderChange
from orders.numbers import order_key, without_label
from tickets.approvals import FOR_STAFF
from tickets.inbox.staff import colleagues
from tickets.models import Conversation, Message, Note, Ticket

AGENT_SHOULD_ANSWER_WITHIN = timedelta(minutes=1)
PREVIEW_CHARACTERS = 160


@dataclass(frozen=True)
class Queue:
    title: str
    holds: Q
    when_empty: str
    longest_wait_first: bool = False


def queues(staff: User) -> dict[str, Queue]:
    to_approve = OrderChange.objects.filter(status__in=FOR_STAFF).values("origin")
    return {
        "waiting": Queue("Needs a person", needs_person(), "Nobody is waiting for a person.", True),
        "mine": Queue("Mine", Q(owner=staff), "You have no open conversations."),
        "approval": Queue("Awaiting approval", Q(pk__in=to_approve), "Nothing to approve.", True),
        "all": Queue("All", Q(), "No customer has written yet."),
    }


def needs_person() -> Q:
    """Match the conversations that need staff. It uses the clock, since workers may be down."""
    overdue = Q(owner=None, unanswered_since__lt=timezone.now() - AGENT_SHOULD_ANSWER_WITHIN)
    owner_has_left = Q(owner__isnull=False) & ~Q(owner__in=colleagues().order_by())
    return Q(needs_person=True) | overdue | owner_has_left


def search(words: str) -> QuerySet[Conversation]:
    """Find conversations by these words. With no words, return all that have a message."""
    begun = Conversation.objects.filter(Exists(Message.objects.filter(conversation=OuterRef("pk"))))
    if not words:
        return begun
    orders = Order.objects.filter(key=order_key(without_label(words)))
    tickets = Ticket.objects.filter(Ticket.numbered(words) | Q(order__in=orders))
    return begun.filter(
        Q(customer__name__icontains=words)
        | Q(customer__email__icontains=words)
        | Q(contact_email__icontains=words)
        | Q(customer__in=orders.values("customer"))
        | Q(pk__in=Conversation.objects.filter(looked_up__in=orders))
        | Q(pk__in=Conversation.objects.filter(tickets__in=tickets))
        | Q(pk__in=Message.objects.filter(text__icontains=words).values("conversation"))
        | Q(pk__in=Note.objects.filter(text__icontains=words).values("conversation"))
    )


def counts(found: QuerySet[Conversation], among: dict[str, Queue]) -> dict[str, int]:
    return found.aggregate(**{name: Count("pk", filter=each.holds) for name, each in among.items()})


def rows(found: QuerySet[Conversation], queue: Queue) -> QuerySet[Conversation]:
    """Return a queue's conversations with all that a row shows, in one query."""
    asked = Message.objects.filter(conversation=OuterRef("pk"), author=Message.Author.CUSTOMER)
    last_asked = asked.order_by("-sequence").values(start=Left("text", PREVIEW_CHARACTERS))
    waiting = OrderChange.objects.filter(origin=OuterRef("pk"), status__in=FOR_STAFF)
    return (
        found.filter(queue.holds)
        .select_related("customer", "owner")
        .annotate(
            preview=Subquery(last_asked[:1]),
            since=Coalesce("unanswered_since", "last_message_at"),
            in_queue=ExpressionWrapper(needs_person(), BooleanField()),
            awaits_approval=Subquery(waiting.values("kind")[:1]),
            approval_order=Subquery(waiting.values("order__number")[:1]),
        )
        .order_by("since" if queue.longest_wait_first else "-last_message_at", "pk")
    )
