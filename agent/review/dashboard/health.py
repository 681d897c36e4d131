"""Finds what is broken now. It runs in the web process, because the workers may be down."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.conf import settings
from django.db.models import Count, Min, Q
from django.utils import timezone

from agent.core.steps import Outcome
from agent.deciders.model.client import configured_model
from agent.deciders.model.decider import OUTAGE
from agent.models import Run
from agent.runtime import watchdog
from orders.models import Outage
from tickets.models import Mail

MAIL_OVERDUE_AFTER = timedelta(minutes=5)
LOST_MAIL_SHOWN_FOR = timedelta(days=7)


@dataclass(frozen=True)
class Health:
    problems: list[Outage]  # those about workers and mail are worked out here, and not stored
    unfinished_runs: int
    oldest_run_at: datetime | None


def check() -> Health:
    unfinished = Run.objects.filter(outcome=Outcome.RUNNING)
    count, oldest = unfinished.aggregate(count=Count("*"), oldest=Min("created_at")).values()
    return Health([*_outages(), *_stuck(oldest), *_mail()], count, oldest)


def _outages() -> Iterator[Outage]:
    for outage in Outage.objects.order_by("since"):
        if outage.source != OUTAGE or configured_model():  # a removed model's outage never ends
            yield outage


def _stuck(oldest: datetime | None) -> Iterator[Outage]:
    allowed = settings.DESKHAND_WORKER_WAIT_SECONDS + settings.DESKHAND_DEADLINE_SECONDS
    if oldest and timezone.now() - oldest > timedelta(seconds=allowed):
        cause = f"A run has waited over {allowed} seconds. Check that the workers are running."
        yield Outage(source="Workers", cause=cause, since=oldest)
    elif since := watchdog.last_chat_found_no_worker():
        cause = "No worker took the last chat in time. Check that the workers are running."
        yield Outage(source="Workers", cause=cause, since=since)


def _mail() -> Iterator[Outage]:
    now = timezone.now()
    failed = ~Q(error="") & Q(created_at__gte=now - LOST_MAIL_SHOWN_FOR)
    unsent = Mail.objects.filter(failed | Q(due_at__lt=now - MAIL_OVERDUE_AFTER), done_at=None)
    count, oldest = unsent.aggregate(count=Count("*"), oldest=Min("created_at")).values()
    if count:
        error = unsent.exclude(error="").order_by("created_at").values_list("error").last()
        why = f"The last error: {error[0]}" if error else "No worker has tried to send it."
        yield Outage(source="Outgoing mail", cause=f"{count:,} not sent. {why}", since=oldest)
