import uuid
from datetime import timedelta

from django.db import models
from django.utils import timezone

from orders.models.errands import Job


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
