from django.db import models
from django.utils import timezone


class ErasedChat(models.Model):
    """The random key of a deleted chat. A browser that still has it open is told that it ended."""

    id = models.UUIDField(primary_key=True)
    erased_at = models.DateTimeField(default=timezone.now, db_index=True)

    def __str__(self) -> str:
        return f"Erased chat {self.pk}"
