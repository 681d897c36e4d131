import re

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import models
from django.utils import timezone

from orders.models import Customer, Order
from tickets.models.conversations import Conversation


class Ticket(models.Model):
    class Status(models.TextChoices):
        OPEN = "open"
        WAITING = "waiting", "Waiting for customer"
        RESOLVED = "resolved"

    class Priority(models.IntegerChoices):
        LOW = 1
        NORMAL = 2
        HIGH = 3
        URGENT = 4

    class Category(models.TextChoices):
        """The problem. A late parcel that then stalls and is lost is still one problem."""

        DELIVERY = "delivery"
        DAMAGE = "damage"
        CHANGE = "change", "Change or refund"
        OTHER = "other"

    NUMBER_OFFSET = 1000

    status = models.CharField(max_length=20, choices=Status, default=Status.OPEN)
    priority = models.PositiveSmallIntegerField(choices=Priority, default=Priority.NORMAL)
    owner = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, blank=True, related_name="+"
    )
    category = models.CharField(max_length=20, choices=Category, default=Category.OTHER)
    issue = models.TextField()
    language = models.CharField(max_length=10, blank=True)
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

    @classmethod
    def numbered(cls, text: str) -> models.Q:
        """Matches the ticket that `T-1042`, `t1042` or `1042` names."""
        number = re.fullmatch(r"#?(?:T-?)?(\d{1,9})", text.strip(), re.IGNORECASE)
        return models.Q(pk__in=[int(number[1]) - cls.NUMBER_OFFSET] if number else [])

    def clean(self) -> None:
        if self.order is None or self.status == self.Status.RESOLVED:
            return
        others = self.order.tickets.exclude(pk=self.pk).exclude(status=self.Status.RESOLVED)
        if other := others.filter(category=self.category).first():
            clash = f"{self.order} already has an open ticket in this category, {other}."
            raise ValidationError({"status": f"{clash} Carry on there, or resolve it first."})


class TicketEvent(models.Model):
    """One line of a ticket's history. With no member of staff, it is Deskhand's own doing."""

    class Kind(models.TextChoices):
        OPENED = "opened", "opened the ticket"
        JOINED = "joined", "added another report of this problem"
        CHANGED = "changed", "changed"
        COMMENTED = "commented", "commented"

    ticket = models.ForeignKey(Ticket, models.CASCADE, related_name="history")
    staff = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    kind = models.CharField(max_length=20, choices=Kind)
    field = models.CharField(max_length=20, blank=True)
    old = models.TextField(blank=True)
    new = models.TextField(blank=True)
    text = models.TextField(blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        if self.kind == self.Kind.CHANGED:
            return f"changed {self.field} from {self.old or 'none'} to {self.new or 'none'}"
        return self.get_kind_display()
