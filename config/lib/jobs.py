from collections.abc import Iterator
from datetime import timedelta
from typing import Self

from django.db import models
from django.utils import timezone

from config.lib import hold

ERROR_CHARACTERS = 300


class Job(models.Model):
    """Work that is stored with its cause, done afterwards, and tried again when it fails."""

    RETRY_MINUTES: tuple[float, ...] = (1, 2, 10, 60, 360)  # the wait after each attempt
    IS_OUTGOING = False  # if so, it waits while a restored copy is on hold

    created_at = models.DateTimeField(default=timezone.now)
    due_at = models.DateTimeField(null=True, default=timezone.now, db_index=True)
    done_at = models.DateTimeField(null=True)
    attempts = models.PositiveSmallIntegerField(default=0)
    error = models.CharField(max_length=ERROR_CHARACTERS, blank=True)

    class Meta:
        abstract = True

    @classmethod
    def claim_due(cls, limit: int = 50) -> Iterator[Self]:
        """Each job that is now the caller's to try, outside any transaction."""
        due = cls._default_manager.filter(due_at__lte=timezone.now())
        for job in due.order_by("due_at")[:limit]:
            if job.claim():
                yield job

    def claim(self) -> bool:
        """Booking the retry is the claim: one worker wins it, and a crash loses nothing."""
        if self.due_at is None or (self.IS_OUTGOING and hold.is_held()):
            return False
        is_spent = self.attempts >= len(self.RETRY_MINUTES)
        wait = self.RETRY_MINUTES[-1 if is_spent else self.attempts]
        retry_at = timezone.now() + timedelta(minutes=wait)
        unclaimed = type(self)._default_manager.filter(pk=self.pk, due_at=self.due_at)
        if not unclaimed.update(due_at=retry_at, attempts=self.attempts + (not is_spent)):
            return False
        self.due_at, self.attempts = retry_at, self.attempts + (not is_spent)
        if is_spent:
            self.give_up()
        return not is_spent

    def finish(self, **fields: object) -> None:
        self._update(due_at=None, done_at=timezone.now(), error="", **fields)

    def fail(self, cause: object) -> None:
        """The next attempt is booked already."""
        self._update(error=str(cause)[:ERROR_CHARACTERS])

    def give_up(self, **fields: object) -> None:
        self._update(due_at=None, **fields)

    @property
    def state(self) -> str:
        if self.done_at:
            return "Done"
        return "Waiting" if self.due_at else "Given up"

    def _update(self, **fields: object) -> None:
        for name, value in fields.items():
            setattr(self, name, value)
        type(self)._default_manager.filter(pk=self.pk).update(**fields)
