"""Keeps a `DaySummary` for each recent day. They can be rebuilt from the records at any time."""

from collections import defaultdict
from datetime import date, datetime, time, timedelta
from uuid import UUID

from django.conf import settings
from django.db import transaction
from django.db.models import BooleanField, Count, Exists, ExpressionWrapper, OuterRef, Q, Sum
from django.db.models.functions import TruncDate
from django.utils import timezone

from agent.core.steps import Kind
from agent.models import DaySummary, Run, Step
from agent.models.runs import COMES_BACK_WITHIN
from agent.review.dashboard.counts import Counts
from agent.review.dashboard.endings import LEFT_AFTER, ConversationRow, Mentions
from orders.models import OrderChange
from orders.statuses import ChangeStatus
from tickets.models import Conversation, Message

PERIODS = (7, 30, 90)
RUN_FIELDS = ("route", "outcome", "order_key", "model", "input_tokens", "output_tokens", "trigger")
CHANGE_MARKERS = {"conversations": Count("*"), "updates": Sum("sequence", default=0)}


def refresh(*, everything: bool = False) -> None:
    """Recounts the days that have changed.

    The change markers are read first, so anything that changes during a count is recounted next
    time.
    """
    now = timezone.now()
    first_complete = _first_complete_day()
    recent = Conversation.objects.filter(created_at__gte=midnight(first_complete))
    by_day = recent.values(day=TruncDate("created_at")).annotate(**CHANGE_MARKERS)
    fresh = {row["day"]: DaySummary(counted_at=now, **row) for row in by_day}
    open_days = DaySummary.objects.exclude(
        day__gte=last_days(max(PERIODS))[0], day__lt=first_complete
    )
    stored = {each.day: each for each in open_days.defer("counts")}

    gone = stored.keys() - fresh.keys()
    stale = {day for day in fresh if everything or _has_changed(stored.get(day), fresh[day])}
    if stale or gone:  # a customer from an earlier day may have come back
        stale |= {day for day, each in stored.items() if each.may_return_until}
    stale |= {day for day, each in stored.items() if each.settles_at and each.settles_at <= now}
    if not (stale or gone):
        return

    recounted = [fresh[day] for day in sorted(stale - gone)]
    mentions = _mentions(midnight(recounted[0].day)) if recounted else {}
    for summary in recounted:
        _count(summary, mentions, now)
    fields = [field.name for field in DaySummary._meta.fields if not field.primary_key]
    with transaction.atomic():
        DaySummary.objects.filter(day__in=gone).delete()
        DaySummary.objects.bulk_create(
            recounted, update_conflicts=True, unique_fields=["day"], update_fields=fields
        )


def are_current(summaries: list[DaySummary], since: datetime) -> bool:
    since = max(since, midnight(_first_complete_day()))
    summaries = [each for each in summaries if midnight(each.day) >= since]
    markers = Conversation.objects.filter(created_at__gte=since).aggregate(**CHANGE_MARKERS)
    counted = {name: sum(getattr(each, name) for each in summaries) for name in CHANGE_MARKERS}
    now = timezone.now()
    return markers == counted and all((each.settles_at or now) >= now for each in summaries)


def last_days(count: int) -> list[date]:
    today = timezone.localdate()
    return [today - timedelta(days=ago) for ago in reversed(range(count))]


def midnight(day: date) -> datetime:
    return timezone.make_aware(datetime.combine(day, time.min))


def _first_complete_day() -> date:
    """Returns the first day that retention has not touched. Earlier days keep their last count."""
    return last_days(min(settings.DESKHAND_RETENTION_DAYS or max(PERIODS), max(PERIODS)))[0]


def _has_changed(stored: DaySummary | None, fresh: DaySummary) -> bool:
    return stored is None or any(
        getattr(stored, name) != getattr(fresh, name) for name in CHANGE_MARKERS
    )


def _count(summary: DaySummary, mentions: Mentions, now: datetime) -> None:
    conversations, summary.counts = _conversations(summary.day), Counts()
    for conversation in conversations:
        summary.counts.add(conversation, mentions, now)
    silences = (conversation.last_message_at + LEFT_AFTER for conversation in conversations)
    returns = (
        t.created_at + COMES_BACK_WITHIN
        for conversation in conversations
        for t in conversation.turns
        if t.order_key
    )
    summary.settles_at = min((at for at in silences if at > now), default=None)
    summary.may_return_until = max((at for at in returns if at > now), default=None)


def _conversations(day: date) -> list[ConversationRow]:
    begun = Conversation.objects.filter(
        created_at__gte=midnight(day), created_at__lt=midnight(day + timedelta(days=1))
    )
    to_approve = OrderChange.objects.filter(origin=OuterRef("pk"), status=ChangeStatus.REQUESTED)
    tickets = Step.objects.filter(
        run__conversation=OuterRef("pk"), action__tool="create_ticket", observation__kind=Kind.FOUND
    )
    flags = {
        "is_resolved": Q(resolved_at__isnull=False),
        "is_owned": Q(owner__isnull=False),
        "awaits_person": Q(needs_person=True) | Q(Exists(to_approve)),
        "awaits_answer": Q(unanswered_since__isnull=False),
        "has_ticket": Q(Exists(tickets)),
    }
    rows = begun.values(
        *("id", "rating", "is_demo", "last_message_at"),
        **{name: ExpressionWrapper(holds, BooleanField()) for name, holds in flags.items()},
    )
    conversations = {row["id"]: ConversationRow(**row) for row in rows}
    runs = Run.objects.filter(conversation__in=begun).order_by("created_at")
    for turn in runs.only("conversation", "created_at", *RUN_FIELDS):
        if turn.conversation_id in conversations:  # it may have begun since the first query
            conversations[turn.conversation_id].turns.append(turn)
    messages = Message.objects.filter(conversation__in=begun).order_by("sequence")
    for message in messages.only("conversation", "created_at", "author", "is_aside"):
        if message.conversation_id in conversations:
            conversations[message.conversation_id].messages.append(message)
    return list(conversations.values())


def _mentions(since: datetime) -> Mentions:
    asked = Run.objects.filter(created_at__gte=since, conversation__isnull=False, change=None)
    rows = asked.exclude(order_key="").values_list("order_key", "conversation", "created_at")
    mentions: dict[str, list[tuple[datetime, UUID]]] = defaultdict(list)
    for order, where, when in rows.order_by("created_at").iterator():
        mentions[order].append((when, where))
    return mentions
