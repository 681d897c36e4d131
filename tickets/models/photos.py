import uuid

from django.db import models

from tickets.models.conversations import Message


class Photo(models.Model):
    """Always a JPEG of our own making, never the bytes that were uploaded."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    message = models.ForeignKey(Message, models.CASCADE, related_name="photos")
    file = models.FileField(upload_to="photos")

    def __str__(self) -> str:
        return "Photo"
