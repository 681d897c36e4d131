import re
from typing import Self

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import models
from django.utils import timezone

from orders.models import Customer, Order, OrderChange, Shipment
from orders.statuses import Trouble, choices
from tickets.models.conversations import Conversation, Message


def language_choices() -> list[tuple[str, str]]:
    """The choices come from a function, so that a new language pack needs no migration."""
    return list(settings.LANGUAGES)


class Tag(models.Model):
    name = models.CharField(max_length=40, unique=True)

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name


class Tickets(models.QuerySet["Ticket"]):
    def unresolved(self) -> Self:
        return self.filter(Ticket.UNRESOLVED)

    def without_tasks(self) -> Self:
        return self.exclude(category=Ticket.Category.TASK)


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
        """The kind of problem. A parcel that is late, then stalled, then lost is one problem."""

        DELIVERY = "delivery"
        DAMAGE = "damage"
        CHANGE = "change", "Change or refund"
        OTHER = "other"
        # Work to do, such as a refund to pay. No report joins it and no reply stops its clock.
        TASK = "task", "Task for staff"

    class Source(models.TextChoices):
        CHAT = "chat"
        EMAIL = "email"
        STAFF = "staff"
        WATCH = "watch", "Parcel watch"

    class ClosedFor(models.TextChoices):
        """Why Deskhand resolved it."""

        SILENCE = "silence"
        DELIVERY = "delivery"
        RULE = "rule"

    NUMBER_OFFSET = 1000
    TROUBLES = choices(Trouble)
    UNRESOLVED = models.Q(status__in=[Status.OPEN, Status.WAITING])
    IN_HISTORY = (
        "status",
        "priority",
        "owner",
        "category",
        "order",
        "customer",
        "parcel",
        "trouble",
    )

    status = models.CharField(max_length=20, choices=Status, default=Status.OPEN, db_index=True)
    priority = models.PositiveSmallIntegerField(choices=Priority, default=Priority.NORMAL)
    owner = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, blank=True, related_name="+"
    )
    category = models.CharField(max_length=20, choices=Category, default=Category.OTHER)
    issue = models.TextField()
    order = models.ForeignKey(Order, models.PROTECT, null=True, blank=True, related_name="tickets")
    customer = models.ForeignKey(
        Customer, models.PROTECT, null=True, blank=True, related_name="tickets"
    )
    conversations = models.ManyToManyField(Conversation, blank=True, related_name="tickets")
    handoffs = models.ManyToManyField(
        Conversation,
        editable=False,
        related_name="handoff_tickets",
        help_text="The conversations that were handed to a person over this ticket.",
    )
    task_for = models.OneToOneField(
        OrderChange, models.SET_NULL, null=True, editable=False, related_name="+"
    )
    claims = models.ManyToManyField(OrderChange, editable=False, related_name="tickets")
    origin = models.ForeignKey(
        Conversation, models.SET_NULL, null=True, editable=False, related_name="+"
    )
    merged_into = models.ForeignKey(
        "self", models.CASCADE, null=True, editable=False, related_name="merged"
    )
    source = models.CharField(max_length=20, choices=Source, default=Source.STAFF)
    tags = models.ManyToManyField(Tag, blank=True, related_name="tickets")
    created_at = models.DateTimeField(default=timezone.now)

    # From triage
    language = models.CharField(max_length=10, choices=language_choices, blank=True)
    summary = models.TextField(blank=True)
    draft = models.TextField(blank=True)
    is_refiled = models.BooleanField(default=False, help_text="Triage set its category or order.")
    chosen_at_opening = models.JSONField(
        default=list, editable=False, help_text="The fields that staff did not leave to triage."
    )

    # From the parcel watch
    parcel = models.ForeignKey(Shipment, models.SET_NULL, null=True, blank=True, related_name="+")
    trouble = models.CharField(max_length=20, choices=TROUBLES, blank=True)
    whereabouts = models.TextField(blank=True, help_text="Of the order, when last looked at.")
    is_inherited = models.BooleanField(default=False, help_text="It began before the import.")

    # Its clocks
    due_at = models.DateTimeField(null=True, db_index=True, help_text="Empty if nothing is owed.")
    time_left = models.DurationField(null=True, help_text="While the clock is paused.")
    is_escalated = models.BooleanField(default=False)
    status_since = models.DateTimeField(default=timezone.now)
    reminded_at = models.DateTimeField(null=True)
    closed_for = models.CharField(max_length=20, choices=ClosedFor, blank=True)

    objects = Tickets.as_manager()

    class Meta:
        indexes = [models.Index(fields=["created_at"], name="tickets_by_age")]
        constraints = [
            models.UniqueConstraint(
                fields=["order", "category"],
                condition=~models.Q(status="resolved") & ~models.Q(category="task"),
                name="one_open_ticket_per_order_and_problem",
                violation_error_message="This order already has an open ticket in this category.",
            )
        ]

    def __str__(self) -> str:
        return self.number

    @property
    def number(self) -> str:
        return f"T-{self.NUMBER_OFFSET + self.pk}" if self.pk else "New ticket"

    @property
    def headline(self) -> str:
        """The issue's first line, or the customer's own words where it quotes them."""
        return self.issue.rpartition("The customer wrote: ")[2].strip().partition("\n")[0]

    @property
    def is_from_guest(self) -> bool:
        """A guest's ticket may name the customer whose order they asked about."""
        return bool(self.origin and self.origin.customer_id is None) and not self.is_task

    @property
    def is_demo(self) -> bool:
        return any(each and each.is_demo for each in (self.customer, self.origin))

    @property
    def messages(self) -> models.QuerySet[Message]:
        return Message.objects.filter(conversation__tickets=self).order_by("pk")

    @property
    def messages_with_photos(self) -> models.QuerySet[Message]:
        return self.messages.exclude(photos=None).prefetch_related("photos")

    @property
    def messages_with_attachments(self) -> models.QuerySet[Message]:
        return self.messages.exclude(attachments=None).prefetch_related("attachments")

    @property
    def is_task(self) -> bool:
        return self.category == self.Category.TASK

    @property
    def is_overdue(self) -> bool:
        return self.due_at is not None and self.due_at < timezone.now()

    @property
    def is_disputed(self) -> bool:
        return self.trouble == Trouble.NOT_RECEIVED

    @property
    def is_with_staff(self) -> bool:
        """True if a person has taken over one of its conversations, so the agent keeps silent."""
        return self.conversations.exclude(owner=None).exists()

    @classmethod
    def numbered(cls, text: str) -> models.Q:
        """Matches the ticket that `T-1042`, `t1042` or `1042` names."""
        number = re.fullmatch(r"#?(?:T-?)?(\d{1,9})", text.strip(), re.IGNORECASE)
        return models.Q(pk__in=[int(number[1]) - cls.NUMBER_OFFSET] if number else [])

    @classmethod
    def about(cls, **facts: object) -> models.Q:
        """Matches the tickets with these facts, or that such a ticket was merged into."""
        merged = cls.objects.filter(merged_into__gt=0, **facts).values("merged_into")
        return models.Q(**facts) | models.Q(pk__in=merged)

    def holds_other_matters(self) -> bool:
        """Tell whether a merge brought in a problem that may outlast this ticket's own."""
        outlasting = models.Q(trouble__in=[Trouble.NOT_RECEIVED, Trouble.DAMAGED])
        return self.merged.filter(outlasting | ~models.Q(category=self.category)).exists()

    def was_chosen(self, field: str) -> bool:
        """Tell whether staff set this field, even if to its default value."""
        changes = self.history.filter(field=field).exclude(staff=None)
        return field in self.chosen_at_opening or changes.exists()

    def clean(self) -> None:
        if self.order is None:
            return
        if self.customer and (owner := self.order.customer) and owner != self.customer:
            mismatch = f"{self.order} belongs to {owner}, not to {self.customer}."
            raise ValidationError({"customer": f"{mismatch} Change the customer or the order."})
        if self.is_task or self.status == self.Status.RESOLVED:
            return
        others = self.order.tickets.exclude(pk=self.pk).filter(self.UNRESOLVED)
        if other := others.filter(category=self.category).first():
            clash = f"{self.order} already has an open ticket in this category, {other}."
            raise ValidationError({"status": f"{clash} Carry on there, or resolve it first."})


class TicketEvent(models.Model):
    """One line of a ticket's history. It names a member of staff, or else an automatic cause."""

    class Kind(models.TextChoices):
        OPENED = "opened", "opened the ticket"
        JOINED = "joined", "added another report of this problem"
        CHANGED = "changed", "changed"
        COMMENTED = "commented", "commented"
        TRIAGED = "triaged", "summed it up"
        MOVED = "moved", "saw a change"
        TOLD = "told", "wrote to the customer"
        UNREACHED = "unreached", "had no address to write to"
        ESCALATED = "escalated", "escalated it"
        NOTIFIED = "notified", "notified"
        MERGED = "merged", "merged"
        ACTED = "acted", "changed an order"

    ticket = models.ForeignKey(Ticket, models.CASCADE, related_name="history")
    staff = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    cause = models.CharField(max_length=200, blank=True)
    kind = models.CharField(max_length=20, choices=Kind)
    field = models.CharField(max_length=20, blank=True)
    old = models.TextField(blank=True)
    new = models.TextField(blank=True)
    text = models.TextField(blank=True)
    moved_from = models.CharField(max_length=20, blank=True, help_text="A merged ticket's number.")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        if self.kind == self.Kind.CHANGED:
            return f"changed {self.field} from {self.old or 'none'} to {self.new or 'none'}"
        if self.kind == self.Kind.MERGED:
            return f"merged {self.old} into {self.new}"
        return self.get_kind_display()
