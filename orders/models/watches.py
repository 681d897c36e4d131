from datetime import timedelta

from django.db import models
from django.utils import timezone

from orders.models.errands import ERROR_CHARACTERS, Job


class Watch(Job):
    """Asks the carrier about one tracking number, again and again, until its parcel has arrived.

    It belongs to the number, so orders that share a parcel, or import it anew, share one tracker.
    """

    RETRY_MINUTES = (15, 120, 720, 1440, 2880)  # a carrier may take days to learn of a new label
    POLL = timedelta(hours=6)
    PAUSE = timedelta(minutes=5)

    key = models.CharField("tracking number", max_length=200, unique=True)
    tracker_id = models.CharField("tracker", max_length=100, blank=True, db_index=True)
    version = models.DateTimeField(null=True, help_text="Of the newest news, by EasyPost's clock.")

    class Meta:
        verbose_name = "followed parcel"

    def __str__(self) -> str:
        return self.key

    def may_ask_now(self) -> bool:
        """Reading a tracker is free. Making one takes the claim, and waits out a refusal."""
        if self.tracker_id:
            return True
        if self.done_at:  # its order was closed before it had a tracker, and is open again
            self._update(due_at=timezone.now(), done_at=None)
        return self.due_at is not None and self.due_at <= timezone.now() and self.claim()

    def go_on(self, **fields: object) -> None:
        due_at = timezone.now() + self.POLL
        self._update(due_at=due_at, done_at=None, attempts=0, error="", **fields)

    def pause(self, cause: object, wait: timedelta = PAUSE) -> None:
        """The service is at fault and not the number, so the claimed attempt does not count."""
        self._update(
            due_at=timezone.now() + wait,
            attempts=max(0, self.attempts - 1),
            error=str(cause)[:ERROR_CHARACTERS],
        )

    def forget_tracker(self) -> None:
        self._update(tracker_id="", version=None, due_at=timezone.now())
