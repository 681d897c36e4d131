import uuid

from django.db import models

from orders.models import Errand


class Mail(Errand):
    """Stored with whatever caused it, and sent afterwards. Its id is its Message-ID."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    to = models.EmailField()
    subject = models.CharField(max_length=200)
    body = models.TextField(help_text="Emptied once it is sent or given up: it may hold a code.")

    class Meta:
        verbose_name_plural = "outgoing mail"

    def __str__(self) -> str:
        return self.subject

    def give_up(self, **fields: object) -> None:
        super().give_up(body="", **fields)
