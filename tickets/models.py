import uuid

from django.conf import settings
from django.db import models
from django.utils import timezone

from orders.models import Customer, Order


class Conversation(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    channel = models.CharField(max_length=20)
    customer = models.ForeignKey(
        Customer,
        models.PROTECT,
        null=True,
        blank=True,
        related_name="conversations",
        help_text="Set once the visitor has proved who they are.",
    )
    language = models.CharField(max_length=10, blank=True)
    needs_person = models.BooleanField("needs a person", default=False)
    owner = models.ForeignKey(
        settings.AUTH_USER_MODEL,
        models.PROTECT,
        null=True,
        blank=True,
        help_text="While a member of staff owns the conversation, the agent is silent.",
    )
    # Counts everything that a page may show, so that a poll need only compare one number.
    sequence = models.PositiveIntegerField(default=0, editable=False)
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"{self.customer or 'Visitor'}, {timezone.localtime(self.created_at):%d %b %H:%M}"

    def next_sequence(self) -> int:
        """Take the next number. The caller holds the lock from `services.lock`."""
        self.sequence += 1
        self.save(update_fields=["sequence"])
        return self.sequence


class Message(models.Model):
    class Author(models.TextChoices):
        CUSTOMER = "customer"
        AGENT = "agent"
        STAFF = "staff"

    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="messages")
    sequence = models.PositiveIntegerField()
    author = models.CharField(max_length=10, choices=Author)
    text = models.TextField()
    # Rendered by code from the records, never written by a model.
    cards = models.JSONField(default=list, blank=True)
    receipts = models.JSONField(default=list, blank=True)
    buttons = models.JSONField(default=list, blank=True)
    client_id = models.CharField(max_length=100, blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["sequence"]
        constraints = [
            models.UniqueConstraint(fields=["conversation", "sequence"], name="messages_in_order"),
            models.UniqueConstraint(
                fields=["conversation", "client_id"],
                condition=~models.Q(client_id=""),
                name="a_resent_message_is_one_message",
            ),
        ]

    def __str__(self) -> str:
        return f"{self.get_author_display()}: {self.text[:60]}"

    @property
    def plain_text(self) -> str:
        """The prose followed by its receipts."""
        return "\n\n".join(filter(None, [self.text, "\n".join(self.receipts)]))


class Ticket(models.Model):
    class Status(models.TextChoices):
        OPEN = "open"
        RESOLVED = "resolved"

    class Category(models.TextChoices):
        """The problem. A late parcel that then stalls and is lost is still one problem."""

        DELIVERY = "delivery"
        DAMAGE = "damage"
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


from tickets.articles.models import Article  # noqa: E402, F401  (so that Django finds it)
