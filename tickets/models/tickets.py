from django.db import models
from django.utils import timezone

from orders.models import Customer, Order
from tickets.models.conversations import Conversation


class Ticket(models.Model):
    class Status(models.TextChoices):
        OPEN = "open"
        RESOLVED = "resolved"

    class Category(models.TextChoices):
        """The problem. A late parcel that then stalls and is lost is still one problem."""

        DELIVERY = "delivery"
        DAMAGE = "damage"
        CHANGE = "change", "Change or refund"
        OTHER = "other"

    NUMBER_OFFSET = 1000

    status = models.CharField(max_length=20, choices=Status, default=Status.OPEN)
    category = models.CharField(max_length=20, choices=Category, default=Category.OTHER)
    issue = models.TextField()
    order = models.ForeignKey(Order, models.PROTECT, null=True, blank=True, related_name="tickets")
    customer = models.ForeignKey(
        Customer, models.PROTECT, null=True, blank=True, related_name="tickets"
    )
    conversations = models.ManyToManyField(Conversation, blank=True, related_name="tickets")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["order", "category"],
                condition=~models.Q(status="resolved"),
                name="one_open_ticket_per_order_and_problem",
                violation_error_message="This order already has an open ticket in this category.",
            )
        ]

    def __str__(self) -> str:
        return self.number

    @property
    def number(self) -> str:
        return f"T-{self.NUMBER_OFFSET + self.pk}" if self.pk else "New ticket"


class TicketNote(models.Model):
    """What was said when a ticket that was already open was asked for again."""

    ticket = models.ForeignKey(Ticket, models.CASCADE, related_name="notes")
    text = models.TextField()
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.text[:60]
