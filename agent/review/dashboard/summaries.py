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
from agent.review.dashboard.counts import Counts
from agent.review.dashboard.endings import COMES_BACK_WITHIN, LEFT_AFTER, Mentions, Said, Talk, Turn
from orders.models import OrderChange
from orders.statuses import ChangeStatus
from tickets.models import Conversation, Message

PERIODS = (7, 30, 90)
MARKS = {"conversations": Count("*"), "updates": Sum("sequence", default=0)}


def refresh(*, everything: bool = False) -> None:
    """Count the days that have changed.

    The marks are read first, so whatever changes during a count is counted again next time.
    """
    now = timezone.now()
    whole = _first_whole_day()
    recent = Conversation.objects.filter(created_at__gte=midnight(whole))
    by_day = recent.values(day=TruncDate("created_at")).annotate(**MARKS)
    fresh = {row["day"]: DaySummary(counted_at=now, **row) for row in by_day}
    open_days = DaySummary.objects.exclude(day__gte=last_days(max(PERIODS))[0], day__lt=whole)
    stored = {each.day: each for each in open_days.defer("counts")}

    gone = stored.keys() - fresh.keys()
    stale = {day for day in fresh if everything or _differ(stored.get(day), fresh[day])}
    if stale or gone:  # any change may be an earlier day's customer coming back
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
    since = max(since, midnight(_first_whole_day()))
    summaries = [each for each in summaries if midnight(each.day) >= since]
    marks = Conversation.objects.filter(created_at__gte=since).aggregate(**MARKS)
    counted = {name: sum(getattr(each, name) for each in summaries) for name in MARKS}
    now = timezone.now()
    return marks == counted and all((each.settles_at or now) >= now for each in summaries)


def last_days(count: int) -> list[date]:
    today = timezone.localdate()
    return [today - timedelta(days=ago) for ago in reversed(range(count))]


def midnight(day: date) -> datetime:
    return timezone.make_aware(datetime.combine(day, time.min))


def _first_whole_day() -> date:
    """Earlier days are losing conversations to the retention period, and keep their last count."""
    return last_days(min(settings.DESKHAND_RETENTION_DAYS or max(PERIODS), max(PERIODS)))[0]


def _differ(stored: DaySummary | None, fresh: DaySummary) -> bool:
    return stored is None or any(getattr(stored, name) != getattr(fresh, name) for name in MARKS)


def _count(summary: DaySummary, mentions: Mentions, now: datetime) -> None:
    talks, summary.counts = _talks(summary.day), Counts()
    for talk in talks:
        summary.counts.add(talk, mentions, now)
    silences = (talk.last_message_at + LEFT_AFTER for talk in talks)
    returns = (
        t.created_at + COMES_BACK_WITHIN for talk in talks for t in talk.turns if t.order_key
    )
    summary.settles_at = min((at for at in silences if at > now), default=None)
    summary.may_return_until = max((at for at in returns if at > now), default=None)


def _talks(day: date) -> list[Talk]:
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
    talks = {row["id"]: Talk(**row) for row in rows}
    runs = Run.objects.filter(conversation__in=begun).order_by("created_at")
    for turn in map(Turn._make, runs.values_list(*Turn._fields)):
        if turn.conversation_id in talks:  # or it began while we read
            talks[turn.conversation_id].turns.append(turn)
    messages = Message.objects.filter(conversation__in=begun).order_by("sequence")
    for said in map(Said._make, messages.values_list(*Said._fields)):
        if said.conversation_id in talks:
            talks[said.conversation_id].messages.append(said)
    return list(talks.values())


def _mentions(since: datetime) -> Mentions:
    asked = Run.objects.filter(created_at__gte=since, conversation__isnull=False, change=None)
    rows = asked.exclude(order_key="").values_list("order_key", "conversation", "created_at")
    mentions: dict[str, list[tuple[datetime, UUID]]] = defaultdict(list)
    for order, where, when in rows.order_by("created_at").iterator():
        mentions[order].append((when, where))
    return mentions
