from django.conf import settings
from django.db import models
from django.utils import timezone

from tickets.models.conversations import Conversation


class Note(models.Model):
    """For staff only. It is no Message, so nothing that reads a transcript can pass it on."""

    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="notes")
    sequence = models.PositiveIntegerField()
    staff = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    text = models.TextField()
    client_id = models.CharField(max_length=100, blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["sequence"]

    def __str__(self) -> str:
        return self.text[:60]


class SavedReply(models.Model):
    title = models.CharField(max_length=80, unique=True, help_text="Only staff see it.")
    text = models.TextField(
        max_length=4000, help_text="It goes into the reply box, to be edited before it is sent."
    )

    class Meta:
        ordering = ["title"]
        verbose_name_plural = "saved replies"

    def __str__(self) -> str:
        return self.title
