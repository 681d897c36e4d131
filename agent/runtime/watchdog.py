"""Notices when the workers are down, and then hands their runs to a person without Celery.

The workers are running if each has swept lately: a sweep needs beat, the broker and a worker. It
touches a file in the data folder, since an idle desk writes nothing to its database.
"""

import time
from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import Path
from uuid import UUID

from django.conf import settings
from django.db.models import QuerySet
from django.utils import timezone

from agent.core.steps import Outcome
from agent.core.stops import Stop
from agent.models import Run
from agent.runtime import runner, runs

RECENT = timedelta(minutes=5)
QUEUES = ("chat", "background")
SILENT_SECONDS = 30  # ten sweeps


def note_alive(queue: str) -> None:
    with suppress(OSError):  # the work should go on
        _file(queue).touch()


def silent_queues() -> list[str]:
    return [queue for queue in QUEUES if _is_silent(queue)]


def _is_silent(queue: str) -> bool:
    try:
        return time.time() - _file(queue).stat().st_mtime > SILENT_SECONDS
    except OSError:
        return True


def _file(queue: str) -> Path:
    return Path(settings.DATA_DIR, f"{queue}-worker-alive")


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
