"""Records what is failing outside Deskhand, and whether this desk is a restored copy on hold.

A copy on hold contacts no customer, store, mailbox or carrier. The hold is stored as an `Outage`,
so the dashboard and the metrics show it, and a backup of any release has a table for it.
"""

from django.db import models
from django.utils import timezone

from config.lib.querysets import delete_if_any

HOLD = "Restored copy"
HOLD_CAUSE = (
    "This copy is on hold. It sends no mail, webhook or store change, and contacts no mailbox, "
    "store or carrier. To make it the live desk, stop the original and run: deskhand go_live"
)


class Outage(models.Model):
    """Something outside that is failing now: a store, the carrier service, a mailbox, a model."""

    source = models.CharField(max_length=200, unique=True)
    cause = models.CharField(max_length=500)
    since = models.DateTimeField(default=timezone.now)

    class Meta:
        app_label = "orders"  # whose migrations make its table

    def __str__(self) -> str:
        return f"{self.source}: {self.cause}"

    @classmethod
    def report(cls, source: str, cause: object) -> None:
        """Record a failure. Repeating one writes nothing, so a flood of bad requests is cheap."""
        text = str(cause)[:500]
        outage, _ = cls.objects.get_or_create(source=source[:200], defaults={"cause": text})
        if outage.cause != text:
            cls.objects.filter(pk=outage.pk).update(cause=text)

    @classmethod
    def clear(cls, source: str) -> None:
        delete_if_any(cls.objects.filter(source=source[:200]))


def is_on_hold() -> bool:
    return Outage.objects.filter(source=HOLD).exists()
