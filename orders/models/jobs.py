"""The jobs that belong to no store or import: events, outgoing webhooks and followed parcels."""

import uuid
from datetime import timedelta

from django.db import models
from django.utils import timezone

from config.lib.jobs import Job
from config.lib.outages import Outage


class Event(Job):
    """Something that the agent should act on. It is written in the transaction that caused it."""

    RETRY_MINUTES = (0.05, 1, 10, 60, 360, 0.05)
    KEPT_FOR = timedelta(days=7)  # if it has given up; one that is handled is deleted at once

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

    @property
    def public_name(self) -> str:
        return f"{self.get_kind_display()} {self.subject}"

    def finish(self, **fields: object) -> None:
        Event.objects.filter(pk=self.pk).delete()


class Webhook(Job):
    """A webhook for the shop's own system. Every attempt sends the same id."""

    RETRY_MINUTES = (1, 5, 30, 120, 300, 600, 840, 1200, 1440, 1)
    IS_OUTGOING = True
    KEPT_FOR = timedelta(days=30)

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    event = models.CharField(max_length=100)
    body = models.TextField()

    class Meta:
        verbose_name = "outgoing webhook"

    def __str__(self) -> str:
        return self.event

    @classmethod
    def deletable(cls) -> "models.QuerySet[Webhook]":
        """An old webhook goes even if it still waits, since its body holds a customer's details."""
        return cls._default_manager.all()


class Watch(Job):
    """Polls the carrier about one tracking number until its parcel has arrived.

    It belongs to the number, so orders that share a parcel, or import it anew, share one tracker.
    """

    RETRY_MINUTES = (15, 120, 720, 1440, 2880)  # a carrier may take days to learn of a new label
    NUMBER_LIFE = timedelta(days=90)  # after this, the carrier may reuse the number
    KEPT_FOR = NUMBER_LIFE  # so that a reused number gets a tracker of its own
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
        """Reading a tracker is free. Creating one is billed, so that needs the job's claim."""
        if self.tracker_id:
            return True
        if self.done_at:  # its order was closed before it had a tracker, and is open again
            self._update(due_at=timezone.now(), done_at=None)
        return self.due_at is not None and self.due_at <= timezone.now() and self.claim()

    def poll_later(self, **fields: object) -> None:
        due_at = timezone.now() + self.POLL
        self._update(due_at=due_at, done_at=None, attempts=0, error="", **fields)

    def pause(self, cause: object, wait: timedelta = PAUSE) -> None:
        """Wait without counting this attempt, since the service is at fault and not the number."""
        self.fail(cause, due_at=timezone.now() + wait, attempts=max(0, self.attempts - 1))

    def forget_tracker(self) -> None:
        self._update(tracker_id="", version=None, due_at=timezone.now())


class FailedJob(Outage):
    """Gives the Failed jobs page its permission and its place in the admin. It is never queried."""

    class Meta:
        proxy = True
        default_permissions = ["view"]
