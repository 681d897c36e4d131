"""When no worker takes a run, the web process hands it to a person, with no help from Celery."""

from datetime import datetime, timedelta
from uuid import UUID

from django.conf import settings
from django.db.models import QuerySet
from django.utils import timezone

from agent.core.steps import Outcome
from agent.core.stops import Stop
from agent.models import Run
from agent.runtime import runner, runs

RECENT = timedelta(minutes=5)


def cutoff() -> datetime:
    """A run that has waited for a worker since before this moment is abandoned."""
    return timezone.now() - timedelta(seconds=settings.DESKHAND_WORKER_WAIT_SECONDS)


def abandoned() -> QuerySet[Run]:
    return runs.unheld(cutoff()).alias(since=runs.UNHELD_SINCE).filter(since__lt=cutoff())


def rescue(**which: UUID) -> bool:
    """Hand a run to a person if it is abandoned. `which` is its `pk` or its `conversation`."""
    if run := abandoned().filter(**which).first():
        runner.work(run.pk, stop=Stop.NO_WORKER)
    return run is not None


def last_chat_found_no_worker() -> datetime | None:
    """When the latest chat began, if it had to be rescued. The queue no longer shows that wait."""
    recent = Run.objects.filter(created_at__gte=timezone.now() - RECENT).exclude(conversation=None)
    ended = recent.exclude(outcome__in=[Outcome.RUNNING, Outcome.SUPERSEDED])
    last = ended.only("stop", "created_at").last()
    return last.created_at if last and last.stop == Stop.NO_WORKER.name.lower() else None
