"""A turn in this process, with no worker."""

import time
from datetime import datetime

from agent.core.steps import Outcome
from agent.models import Run
from agent.runtime import runner, runs
from tickets.models import Conversation


def answer(conversation: Conversation, text: str, now: datetime | None = None) -> Run | None:
    run = runs.receive(conversation.pk, text, now=now)
    return finish(run) if run else None


def finish(run: Run) -> Run:
    while run.outcome == Outcome.RUNNING:
        runner.work(run.pk)
        run.refresh_from_db()
        if run.outcome == Outcome.RUNNING:
            time.sleep(0.1)  # a worker's sweeper took the run first
    return run
