"""Celery tasks. They carry only a run's id, and losing or repeating one does no harm."""

import logging

from celery import shared_task
from celery.signals import worker_ready
from django.utils import timezone

from agent import events, runner, runs
from agent.deciders.router import warm_up
from agent.models import Run
from tickets import limits, outbox

log = logging.getLogger(__name__)

WOKEN_AT_ONCE = 500


@shared_task
def work(run_id: str) -> None:
    runner.work(run_id)


@shared_task
def sweep() -> None:
    """Wake a worker for each run whose wake-up was lost or whose worker died."""
    events.consume()
    for run in runs.unheld().only("conversation").order_by("created_at")[:WOKEN_AT_ONCE]:
        wake(run)
    limits.forget_expired(timezone.now())


@shared_task
def send_mail() -> None:
    outbox.deliver_due()


@worker_ready.connect
def prepare(**_: object) -> None:
    """Fit the router now, so that the first customer does not wait for it."""
    warm_up()


def wake(run: Run) -> None:
    try:
        work.apply_async((str(run.pk),), queue="chat" if run.conversation_id else "background")
    except Exception as error:  # each broker fails in its own way
        log.warning("No worker was woken for run %s (%s). The sweeper will retry.", run.pk, error)
