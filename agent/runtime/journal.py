"""Stores a run's steps. Each commit is fenced: it fails unless this worker still holds the run."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

from django.conf import settings
from django.db import connection, transaction
from django.db.models import QuerySet
from django.utils import timezone

from agent.core.codec import dump
from agent.core.run_summary import summary_fields
from agent.core.state import State
from agent.core.steps import Outcome, Reply
from agent.models import Run, Step
from agent.runtime.runs import lease_end
from config.lib.one_row import cached_settings


class Fenced(Exception):
    """The run has passed to a newer message, to staff or to another worker."""


class Journal:
    """Stores steps only. Subclasses also lock their subject and deliver the reply."""

    def __init__(self, run: Run) -> None:
        self.run = run
        self.renewal_seconds = settings.DESKHAND_LEASE_SECONDS / 3
        self._renewed_at = time.monotonic()
        self._deferred: list[State] = []  # the state after each step that is not stored yet

    @contextmanager
    def fenced(self, *, only_look_ups: bool = False) -> Iterator[None]:
        """A step's transaction. `append` checks the lease, and rolls all back if that is lost.

        A write or a reply reads the settings afresh, to obey them as they stand at that moment.
        """
        with transaction.atomic(), nullcontext() if only_look_ups else cached_settings():
            if self.may_go_on():
                yield
                return
        raise Fenced

    def append(self, state: State) -> None:
        index = len([*self._deferred, state][0].steps) - 1
        self._deferred.clear()
        fields = summary_fields(state)
        if index == 0:
            fields |= {"goal": dump(state.goal)}
        if state.reply:
            fields |= {"outcome": state.reply.outcome, "finished_at": timezone.now()}
            fields |= self.deliver(state.reply, state)
        self._renew(attempts=0, **fields)
        Step.store(self.run, index, self.sequence_of_commit(state), *state.steps[index:])

    def defer(self, state: State) -> None:
        """A slow run commits anyway, to keep its lease. So does a retry, to show how far it got."""
        self._deferred.append(state)
        if self.run.attempts > 1 or time.monotonic() - self._renewed_at > self.renewal_seconds:
            self._store_deferred()

    def start_waiting(self) -> None:
        """Store the steps so far before a model call, so that the customer sees their progress."""
        self._store_deferred()
        release_connection()

    def keep_waiting(self) -> None:
        """Renew the lease during a model call, which may take longer than one lease."""
        self._renew()
        release_connection()

    def may_go_on(self) -> bool:
        """Lock the run's subject, and say whether it is still the agent's to work on."""
        return True

    def sequence_of_commit(self, state: State) -> int:
        return 0

    def deliver(self, reply: Reply, state: State) -> dict[str, object]:
        """Put the reply where it belongs. Returns what more to store with the run."""
        return {}

    def held(self) -> QuerySet[Run]:
        """The run's row, for as long as it is running under this worker's lease."""
        running = Run.objects.filter(pk=self.run.pk, outcome=Outcome.RUNNING)
        return running.filter(lease_token=self.run.lease_token)

    def _store_deferred(self) -> None:
        if self._deferred:
            with self.fenced(only_look_ups=True):
                self.append(self._deferred.pop())

    def _renew(self, **fields: object) -> None:
        self._renewed_at = time.monotonic()
        if not self.held().update(lease_until=lease_end(), **fields):
            raise Fenced


def release_connection() -> None:
    """Return the connection to the pool, which is much smaller than the number of threads."""
    if not connection.in_atomic_block:
        connection.close()
