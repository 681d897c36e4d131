"""The job mechanism: work that is stored with its cause, done later, and retried when it fails.

Each kind of job is a subclass of `Job` with its own table. `config/schedule.py` names the function
that handles each kind, and that function passes the work for one row to `run_due`.
"""

import logging
from collections.abc import Callable
from contextlib import nullcontext
from datetime import timedelta
from typing import ClassVar, Self, TypeVar

from django.apps import apps
from django.db import models, transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from config.lib import outages
from config.lib.querysets import delete_if_any

log = logging.getLogger(__name__)

ERROR_CHARACTERS = 300
LONGEST_ATTEMPT = timedelta(minutes=1)  # of a job that does not renew its claim


class ClaimLost(Exception):
    """Another worker has taken the job over, or staff have stopped or restarted it."""


class StopBatch(Exception):
    """A handler raises this when the service is down, so that the other due jobs wait."""


class Job(models.Model):
    """A job waits while it has a `due_at`. Without one it is done, or else it has given up."""

    RETRY_MINUTES: ClassVar[tuple[float, ...]] = (1, 2, 10, 60, 360)  # the wait after each attempt
    GIVES_UP: ClassVar[bool] = True  # after the last of those waits
    IS_OUTGOING: ClassVar[bool] = False  # if so, it waits while a restored copy is on hold
    KEPT_FOR: ClassVar[timedelta | None] = None  # after this, `delete_expired` removes it
    CANNOT_RESTART: ClassVar[str] = ""  # tells staff what to do instead, once it has given up

    created_at = models.DateTimeField(default=timezone.now)
    due_at = models.DateTimeField(null=True, default=timezone.now, db_index=True)
    done_at = models.DateTimeField(null=True)
    attempts = models.PositiveSmallIntegerField(default=0)
    error = models.CharField(max_length=ERROR_CHARACTERS, blank=True)

    class Meta:
        abstract = True

    @classmethod
    def waiting(cls) -> QuerySet[Self]:
        return cls._default_manager.exclude(due_at=None)

    @classmethod
    def failed(cls) -> QuerySet[Self]:
        """Return the jobs that are failing or have given up."""
        only_crashed = Q(due_at=None, attempts__gte=len(cls.RETRY_MINUTES))  # so it has no error
        return cls._default_manager.filter(~Q(error="") | only_crashed, done_at=None)

    @classmethod
    def deletable(cls) -> QuerySet[Self]:
        """Return the jobs that may be deleted once they are older than `KEPT_FOR`."""
        return cls._default_manager.filter(due_at=None)

    @property
    def public_name(self) -> str:
        """Name the job without a subject, file name or tracking number, which are personal."""
        return f"No. {str(self.pk)[:8]}"

    @property
    def state(self) -> str:
        if self.done_at:
            return "Done"
        return "Waiting" if self.due_at else "Given up"

    def claim(self) -> bool:
        """Take the job by booking its next attempt. One worker wins, and a crash loses nothing."""
        if self.due_at is None or (self.IS_OUTGOING and outages.is_on_hold()):
            return False
        is_spent = self.GIVES_UP and self.attempts >= len(self.RETRY_MINUTES)
        attempts = min(self.attempts + 1, len(self.RETRY_MINUTES))
        retry_at = timezone.now() + timedelta(minutes=self.RETRY_MINUTES[attempts - 1])
        if not self._update_if_unchanged(due_at=retry_at, attempts=attempts):
            return False
        if is_spent:
            self.give_up()
        return not is_spent

    def renew(self, **fields: object) -> None:
        """Extend the claim on a long job and save its progress, or raise `ClaimLost`."""
        until = timezone.now() + timedelta(minutes=self.RETRY_MINUTES[0])
        if not self._update_if_unchanged(**{"due_at": until} | fields):
            raise ClaimLost

    def finish(self, **fields: object) -> None:
        self._update(due_at=None, done_at=timezone.now(), error="", **fields)

    def fail(self, cause: object, **fields: object) -> None:
        """Record why this attempt failed. The claim has already booked the next one."""
        self._update(error=str(cause)[:ERROR_CHARACTERS], **fields)

    def give_up(self, **fields: object) -> None:
        self._update(due_at=None, **fields)

    def wait_at_least(self, wait: timedelta) -> None:
        if self.due_at:
            self._update(due_at=max(self.due_at, timezone.now() + wait))

    def restart(self, **fields: object) -> None:
        self._update(due_at=timezone.now(), done_at=None, attempts=0, **fields)

    def try_again(self) -> bool:
        """Give a failed job a new set of attempts, the first within a minute, if it can run."""
        if self.due_at:  # not at once, since a worker may be in the middle of an attempt
            soon = min(self.due_at, timezone.now() + LONGEST_ATTEMPT)
            return self._update_if_unchanged(due_at=soon, attempts=0)
        if not self.CANNOT_RESTART:
            self.restart()
        return not self.CANNOT_RESTART

    def _update(self, **fields: object) -> None:
        type(self)._default_manager.filter(pk=self.pk).update(**fields)
        self._set(fields)

    def _update_if_unchanged(self, **fields: object) -> bool:
        if not type(self)._default_manager.filter(pk=self.pk, due_at=self.due_at).update(**fields):
            return False
        self._set(fields)
        return True

    def _set(self, fields: dict[str, object]) -> None:
        for name, value in fields.items():
            setattr(self, name, value)  # a foreign key needs its descriptor


J = TypeVar("J", bound=Job)


def run_due(
    jobs: QuerySet[J], handle: Callable[[J], object], limit: int = 50, *, atomic: bool = False
) -> None:
    """Claim each job that is due, oldest first, and pass it to `handle`, which ends or fails it.

    With `atomic`, the claim and the handler's writes commit together, so they happen exactly once.
    Without it no transaction is open, so the handler may use the network.
    """
    for job in jobs.filter(due_at__lte=timezone.now()).order_by("due_at", "pk")[:limit]:
        try:
            with transaction.atomic() if atomic else nullcontext():
                if job.claim():
                    handle(job)
        except StopBatch:
            return
        except ClaimLost:
            log.warning("%s %s was stopped, or another worker has it.", job._meta.label, job.pk)
        except Exception as error:
            log.exception("%s %s failed.", job._meta.label, job.pk)
            rolled_back = {"due_at": job.due_at, "attempts": job.attempts} if atomic else {}
            job.fail(describe_crash(error), **rolled_back)


def describe_crash(error: Exception) -> str:
    """Name an unexpected error without its message, which may hold a customer's details."""
    return f"Deskhand failed with {type(error).__name__}. Its log has the details."


def kinds() -> dict[str, type[Job]]:
    """Return every kind of job by its name in the metrics, such as `store_update`."""
    return {
        str(model._meta.verbose_name).replace(" ", "_"): model
        for model in apps.get_models()
        if issubclass(model, Job) and not model._meta.proxy
    }


def delete_expired() -> None:
    for kind in kinds().values():
        if kind.KEPT_FOR:
            delete_if_any(kind.deletable().filter(created_at__lt=timezone.now() - kind.KEPT_FOR))
