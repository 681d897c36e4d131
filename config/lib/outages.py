from django.db import models
from django.utils import timezone

from config.lib.querysets import delete_if_any


class Outage(models.Model):
    """Something outside that is failing now: a store, the carrier service, a mailbox, a model."""

    source = models.CharField(max_length=200, unique=True)
    cause = models.CharField(max_length=500)
    since = models.DateTimeField(default=timezone.now)

    class Meta:
        app_label = "orders"

    def __str__(self) -> str:
        return f"{self.source}: {self.cause}"

    @classmethod
    def report(cls, source: str, cause: object) -> None:
        cls.objects.update_or_create(source=source[:200], defaults={"cause": str(cause)[:500]})

    @classmethod
    def clear(cls, source: str) -> None:
        delete_if_any(cls.objects.filter(source=source[:200]))
