"""When no worker takes a run, the web process hands it to a person, with no help from Celery."""

from datetime import timedelta
from uuid import UUID

from django.conf import settings
from django.db.models import QuerySet
from django.utils import timezone

from agent import runner, runs
from agent.core.stops import Stop
from agent.models import Run


def abandoned() -> QuerySet[Run]:
    too_long_ago = timezone.now() - timedelta(seconds=settings.DESKHAND_WORKER_WAIT_SECONDS)
    return runs.unheld().alias(unheld_since=runs.UNHELD_SINCE).filter(unheld_since__lt=too_long_ago)


def rescue(conversation_id: UUID) -> None:
    if (
        run_id := abandoned()
        .filter(conversation=conversation_id)
        .values_list("pk", flat=True)
        .first()
    ):
        runner.work(run_id, stop=Stop.NO_WORKER)


def rescue_run(run_id: UUID) -> None:
    if abandoned().filter(pk=run_id).exists():
        runner.work(run_id, stop=Stop.NO_WORKER)
