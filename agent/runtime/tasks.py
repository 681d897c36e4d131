"""Wakes workers through Celery. A task carries only a run's id, so losing one does no harm."""

import logging
from importlib import import_module
from typing import Any

from celery import shared_task
from celery.signals import worker_ready
from django.db.models import QuerySet
from django.utils import timezone

from agent.deciders.model.client import configured_model
from agent.deciders.router import warm_up
from agent.models import Run
from agent.runtime import events, runner, runs, watchdog
from agent.runtime.journal import release_connection
from agent.search import encoder
from tickets import limits

log = logging.getLogger(__name__)

WOKEN_AT_ONCE = 500


@shared_task
def work(run_id: str) -> None:
    runner.work(run_id)


def sweep() -> None:
    """Wake a worker for each chat whose wake-up was lost or whose worker died."""
    watchdog.note_alive("chat")
    events.consume()
    _wake_all(runs.unheld().exclude(conversation=None))


def sweep_background() -> None:
    """Do the same for the other runs. It runs in their queue, so wake-ups cannot pile up there."""
    watchdog.note_alive("background")
    events.consume(handlers=events.IN_THE_BACKGROUND)
    _wake_all(runs.unheld().filter(conversation=None))
    limits.forget_expired(timezone.now())


@worker_ready.connect
def prepare(sender: Any, **_: object) -> None:
    """Load now what the first customer would wait for. Background work can load it when needed."""
    if "chat" in sender.app.amqp.queues.consume_from:
        warm_up()
        encoder.download_in_background(then=warm_up)
        if configured_model():
            import_module("openai")
    else:
        events.try_given_up_again()
    release_connection()


def wake(run: Run) -> None:
    try:
        work.apply_async((str(run.pk),), queue="chat" if run.conversation_id else "background")
    except Exception as error:  # each broker fails in its own way
        log.warning("No worker was woken for run %s (%s). The sweeper will retry.", run.pk, error)


def _wake_all(unheld: QuerySet[Run]) -> None:
    for run in unheld.only("conversation").order_by("created_at")[:WOKEN_AT_ONCE]:
        wake(run)
