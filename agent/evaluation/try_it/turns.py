"""Takes a trial's messages, and answers them in a worker with the ordinary runner."""

import logging
from collections.abc import Callable
from contextlib import suppress
from uuid import UUID

from celery import shared_task
from django.db import transaction
from django.utils import timezone

from agent.channels.widget.receiving import Sender
from agent.channels.widget.sessions import Visitor
from agent.core.stops import Stop
from agent.evaluation.try_it import records
from agent.models import Run, Trial
from agent.runtime import events, runner, runs, watchdog
from agent.runtime.journal import Fenced, release_connection
from config.lib import jobs
from config.lib.sandbox import Sandbox, outside
from tickets.models import Conversation

log = logging.getLogger(__name__)

MOST_RUNS = 10  # in one turn, counting each retry after a crash


def receive(trial_id: UUID, text: str, accept: Callable[[Sender], object]) -> None:
    """Lets `accept` store a message or a rating in the trial, and wakes a worker.

    A worker that is busy with an earlier message loses its claim.
    """
    with transaction.atomic():
        trial = Trial.objects.select_for_update().get(pk=trial_id)
        with records.opened(trial) as sandbox:
            if not trial.rows:
                records.set_up(sandbox)
            records.copy_for(trial, text)
            accept(Sender(Visitor(trial.pk, trial.customer_id), address=str(trial.pk)))
            saved = _saved(sandbox)
        trial.restart(**saved, copied=trial.copied)
    try:
        work.apply_async(queue="chat")
    except Exception as error:  # each broker fails in its own way
        log.warning("No worker was woken for %s (%s). The schedule will retry.", trial, error)


def start_again(trial: Trial) -> None:
    trial.finish(rows="", copied=[], sequence=0)


@shared_task
def work() -> None:
    answer_due()


def answer_due() -> None:
    jobs.run_due(Trial.objects.all(), _answer, limit=5)


def rescue(trial: Trial) -> None:
    """Hands off, as the watchdog does in a real chat, if no worker has taken the message."""
    if trial.done_at or (trial.due_at and trial.due_at > watchdog.cutoff()):
        return
    trial.refresh_from_db()
    with suppress(jobs.ClaimLost, Fenced):
        if not trial.done_at:
            trial.renew()
            _answer(trial, Stop.NO_WORKER)


def _answer(trial: Trial, stop: Stop | None = None) -> None:
    with records.opened(trial) as sandbox:
        sandbox.on_idle = lambda: _save_progress(trial, sandbox)
        for _ in range(MOST_RUNS):
            Run.objects.update(lease_until=None)  # the claim on the trial keeps other workers out
            if (run := runs.unheld().exclude(conversation=None).first()) is None:
                break
            runner.work(run.pk, stop)
            if runs.unheld().filter(pk=run.pk).exists():
                continue  # it crashed
            if Run.objects.filter(pk=run.pk, finished_at=None).exists():
                raise jobs.ClaimLost
            events.consume()
        saved = _saved(sandbox)
    trial.renew(**saved, due_at=None, done_at=timezone.now(), error="")


def _save_progress(trial: Trial, sandbox: Sandbox) -> None:
    """Shows the steps so far on the page, and keeps the claim during a model call."""
    saved = _saved(sandbox)
    with outside():
        try:
            trial.renew(**saved)
        except jobs.ClaimLost:
            raise Fenced from None
        release_connection()


def _saved(sandbox: Sandbox) -> dict[str, object]:
    sequence = Conversation.objects.values_list("sequence", flat=True).first()
    return {"rows": sandbox.dump(), "sequence": sequence or 0}
