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
class Problem:
    source: str
    cause: str
    since: datetime


@dataclass(frozen=True)
class Health:
    problems: list[Problem]
    unfinished_runs: int
    oldest_run_at: datetime | None


def check() -> Health:
    unfinished = Run.objects.filter(outcome=Outcome.RUNNING)
    count, oldest = unfinished.aggregate(count=Count("*"), oldest=Min("created_at")).values()
    return Health([*_outages(), *_stuck(oldest), *_mail()], count, oldest)


def _outages() -> Iterator[Problem]:
    for outage in Outage.objects.order_by("since"):
        if outage.source != OUTAGE or configured_model():  # a removed model's outage never ends
            yield Problem(outage.source, outage.cause, outage.since)


def _stuck(oldest: datetime | None) -> Iterator[Problem]:
    allowed = settings.DESKHAND_WORKER_WAIT_SECONDS + settings.DESKHAND_DEADLINE_SECONDS
    if oldest and timezone.now() - oldest > timedelta(seconds=allowed):
        cause = f"A run has waited over {allowed} seconds. Check that the workers are running."
        yield Problem("Workers", cause, oldest)
    elif since := watchdog.last_chat_found_no_worker():
        cause = "No worker took the last chat in time. Check that the workers are running."
        yield Problem("Workers", cause, since)


def _mail() -> Iterator[Problem]:
    now = timezone.now()
    failed = ~Q(error="") & Q(created_at__gte=now - LOST_MAIL_SHOWN_FOR)
    unsent = Mail.objects.filter(failed | Q(due_at__lt=now - MAIL_OVERDUE_AFTER), done_at=None)
    count, oldest = unsent.aggregate(count=Count("*"), oldest=Min("created_at")).values()
    if count:
        error = unsent.exclude(error="").order_by("created_at").values_list("error").last()
        why = f"The last error: {error[0]}" if error else "No worker has tried to send it."
        yield Problem("Outgoing mail", f"{count:,} not sent. {why}", oldest)
