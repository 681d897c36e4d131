"""Celery tasks. They carry only a run's id, and losing or repeating one does no harm."""

import logging
from uuid import UUID

from celery import shared_task
from celery.signals import worker_ready
from django.utils import timezone

from agent import events, runner, runs
from agent.deciders.router import warm_up
from tickets import limits, outbox

log = logging.getLogger(__name__)


@shared_task
def work(run_id: str) -> None:
    runner.work(run_id)


@shared_task
def sweep() -> None:
    """Wake a worker for each run whose wake-up was lost or whose worker died."""
    events.consume()
    for run_id in list(runs.unheld().values_list("pk", flat=True)):
        wake(run_id)
    limits.forget_expired(timezone.now())


@shared_task
def send_mail() -> None:
    outbox.deliver_due()


@worker_ready.connect
def prepare(**_: object) -> None:
    """Fit the router now, so that the first customer does not wait for it."""
    warm_up()


def wake(run_id: UUID) -> None:
    try:
        work.delay(str(run_id))
    except Exception as error:  # each broker fails in its own way
        log.warning("No worker was woken for run %s (%s). The sweeper will retry.", run_id, error)
