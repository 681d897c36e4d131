"""Ways to make things happen in the middle of a run, or all at once."""

import threading
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager

import pytest
from django.db import connection, transaction

from agent.runtime.journal import Journal


@pytest.fixture
def interrupt(monkeypatch):
    """Do something once: before the commit that begins with a step, inside it, or right after."""
    arranged = []

    def arrange(moment, step, action):
        fenced, pending = Journal.fenced, [action]
        arranged.append(pending)

        @contextmanager
        def interrupted(journal, **options):
            def reach(here):
                if pending and (here, index) == (moment, step):
                    pending.pop()()

            index = journal.run.steps.count()
            reach("before")
            with fenced(journal, **options):
                yield
                reach("inside")
            reach("after")

        monkeypatch.setattr(Journal, "fenced", interrupted)

    yield arrange
    assert not any(arranged), "No commit began with that step."


def together(*jobs):
    start = threading.Barrier(len(jobs))

    def do(job):
        try:
            start.wait()
            return job()
        finally:
            connection.close()

    with ThreadPoolExecutor(len(jobs)) as threads:
        return list(threads.map(do, jobs))


def overlapping(first, second):
    """On PostgreSQL, commits `first` only once `second` has finished or waits for a lock."""
    with ThreadPoolExecutor(1) as thread:
        with transaction.atomic():
            first()
            later = thread.submit(together, second)
            wait_until_blocked(later)
        later.result()


def wait_until_blocked(job):
    """On PostgreSQL, returns once the job has finished or something waits for a lock."""
    waiting = "SELECT 1 FROM pg_locks WHERE NOT granted"
    with connection.cursor() as cursor:
        while not (job.done() or cursor.execute(waiting).fetchone()):
            wait([job], timeout=0.01)
