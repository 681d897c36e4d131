import uuid
from datetime import timedelta

from django.db import models
from django.utils import timezone

from config.lib.jobs import ERROR_CHARACTERS, Job


class Event(Job):
    """Something that the agent should act on. It is written in the transaction that caused it."""

    RETRY_MINUTES = (0.05, 1, 10, 60, 360)

    class Kind(models.TextChoices):
        CHANGE_DECIDED = "change_decided"
        CHANGE_NEEDS_STAFF = "change_needs_staff"
        HANDED_BACK = "handed_back"
        TICKET_OPENED = "ticket_opened"
        CUSTOMER_REPLIED = "customer_replied"
        PARCEL_CHANGED = "parcel_changed"
        EXPORT_CUSTOMER = "export_customer"
        ERASE_CUSTOMER = "erase_customer"

    kind = models.CharField(max_length=30, choices=Kind)
    subject = models.CharField(max_length=64)

    def __str__(self) -> str:
        return f"{self.kind} {self.subject}"


class Webhook(Job):
    """News for the shop's own system, stored with its cause. Every attempt sends the same id."""

    RETRY_MINUTES = (1, 5, 30, 120, 300, 600, 840, 1200, 1440, 1)
    IS_OUTGOING = True

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    event = models.CharField(max_length=100)
    body = models.TextField()

    class Meta:
        verbose_name = "outgoing webhook"

    def __str__(self) -> str:
        return self.event

    def wait_at_least(self, wait: timedelta) -> None:
        if self.due_at:
            self._update(due_at=max(self.due_at, timezone.now() + wait))

    def resend(self) -> None:
        self._update(due_at=timezone.now(), done_at=None, attempts=0)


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
