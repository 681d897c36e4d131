from django.db import models

from orders.models import Customer
from tickets.models.conversations import Conversation


class EmailCode(models.Model):
    """The last code sent for a conversation."""

    conversation = models.OneToOneField(Conversation, models.CASCADE, related_name="+")
    # None if there was nobody to send it to. The row exists anyway, so that nothing gives it away.
    customer = models.ForeignKey(Customer, models.CASCADE, null=True, related_name="+")
    digest = models.CharField(max_length=64)
    expires_at = models.DateTimeField()
    attempts = models.PositiveSmallIntegerField(default=0)

    def __str__(self) -> str:
        return "Emailed code"


class Allowance(models.Model):
    """How much of one limit one subject has used."""

    key = models.CharField(max_length=64, primary_key=True)
    used = models.PositiveIntegerField(default=0)
    resets_at = models.DateTimeField(db_index=True)

    def __str__(self) -> str:
        return f"{self.used} used"
