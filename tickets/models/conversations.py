import uuid
from typing import TYPE_CHECKING

from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext as _

from orders.models import Customer, Order

if TYPE_CHECKING:
    from tickets.channels import Channel


class Conversation(models.Model):
    class Rating(models.TextChoices):
        GOOD = "good"
        BAD = "bad"

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    channel = models.CharField(max_length=20)
    subject = models.CharField(max_length=200, blank=True, help_text="Of its emails.")
    is_demo = models.BooleanField("demo data", default=False, editable=False)
    customer = models.ForeignKey(
        Customer,
        models.PROTECT,
        null=True,
        blank=True,
        related_name="conversations",
        help_text="Set once the visitor has proved who they are.",
    )
    looked_up = models.ManyToManyField(
        Order, blank=True, related_name="+", help_text="Orders whose details the visitor knew."
    )
    verified_until = models.DateTimeField(
        null=True, editable=False, help_text="For a guest who typed a code, and cannot sign out."
    )
    visitor = models.CharField(
        max_length=64, blank=True, editable=False, help_text="A hash of their network address."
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
    handoff_summary = models.TextField(blank=True)
    draft = models.TextField(blank=True, help_text="A reply that the agent proposes to staff.")
    contact_email = models.EmailField(
        blank=True, help_text="Typed by a visitor, for a reply. It proves nothing."
    )
    rating = models.CharField(max_length=10, choices=Rating, blank=True)
    rating_comment = models.TextField(blank=True)
    unanswered_since = models.DateTimeField(null=True, blank=True, db_index=True)
    last_message_at = models.DateTimeField(default=timezone.now, db_index=True)
    resolved_at = models.DateTimeField(null=True, blank=True)
    # Counts everything that a page may show, so that a poll need only compare one number.
    sequence = models.PositiveIntegerField(default=0, editable=False)
    # The sequence number of the last takeover. A run from before it stays dead after a hand-back.
    taken_over_at = models.PositiveIntegerField(default=0, editable=False)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        indexes = [
            models.Index(fields=["created_at", "sequence"], name="changes_by_day"),
            models.Index(fields=["id"], condition=models.Q(needs_person=True), name="handed_off"),
        ]

    def __str__(self) -> str:
        name = f"{self.customer or 'Visitor'}, {timezone.localtime(self.created_at):%d %b %H:%M}"
        return f"{name} (demo data)" if self.is_demo else name

    @property
    def email(self) -> str:
        """The address at which staff can reach the customer."""
        return self.customer.email if self.customer else self.contact_email

    @property
    def origin_channel(self) -> "Channel":
        """The channel on which the conversation began."""
        from tickets import channels  # which imports the models

        return channels.of(self)

    @property
    def reply_channel(self) -> "Channel":
        """The channel that replies go to now. A chat can go on by mail, and come back."""
        from tickets import channels

        return channels.for_replies(self)

    def advance(self, **changes: object) -> int:
        """Save these changes and take the next number, so that open pages hear of them.

        The caller holds the lock from `services.lock`.
        """
        self.store(**changes, sequence=self.sequence + 1)
        return self.sequence

    def store(self, **changes: object) -> None:
        for name, value in changes.items():
            setattr(self, name, value)
        Conversation.objects.filter(pk=self.pk).update(**changes)


class Message(models.Model):
    class Author(models.TextChoices):
        CUSTOMER = "customer"
        AGENT = "agent"
        STAFF = "staff"

    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="messages")
    sequence = models.PositiveIntegerField()
    author = models.CharField(max_length=10, choices=Author)
    staff = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    text = models.TextField()
    # Rendered by code from the records, never written by a model.
    cards = models.JSONField(default=list, blank=True)
    receipts = models.JSONField(default=list, blank=True)
    buttons = models.JSONField(default=list, blank=True)
    form = models.JSONField(null=True, blank=True)
    # True for a photo or an automatic notice, which neither starts a run nor counts as an answer.
    is_aside = models.BooleanField(default=False)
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
    def came_by_mail(self) -> bool:
        return hasattr(self, "mail_in")

    @property
    def text_for_agent(self) -> str:
        """The text that the agent reads. For a mail, it has no greeting, quote or signature."""
        return self.mail_in.gist if self.came_by_mail else self.plain_text

    @property
    def choices_as_text(self) -> str:
        """The buttons and the form, for a channel that can show neither."""
        numbered = [f"{number}. {each['label']}" for number, each in enumerate(self.buttons, 1)]
        labelled = [f"{f['label']}: {f['value']}" for f in self.form["fields"]] if self.form else []
        parts = []
        if numbered:
            parts.append("\n".join([_("You can reply with a number:"), *numbered]))
        if labelled:
            parts.append("\n".join([_("You can copy these lines and fill them in:"), *labelled]))
        return "\n\n".join(parts)

    @property
    def plain_text(self) -> str:
        """The prose followed by its receipts."""
        return "\n\n".join(filter(None, [self.text, "\n".join(self.receipts)]))


class Photo(models.Model):
    """A customer's photo. The file is always a re-encoded JPEG, never the uploaded bytes."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    message = models.ForeignKey(Message, models.CASCADE, related_name="photos")
    file = models.FileField(upload_to="photos")

    def __str__(self) -> str:
        return "Photo"


class Attachments(models.Manager["Attachment"]):
    def get_queryset(self) -> models.QuerySet["Attachment"]:
        """Leave the bytes out until they are read, so that a transcript does not load them."""
        return super().get_queryset().defer("content")


class Attachment(models.Model):
    """A file that staff sent. Its bytes are in the row, so they commit and go with the reply."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    message = models.ForeignKey(Message, models.CASCADE, related_name="attachments")
    position = models.PositiveSmallIntegerField(default=0)
    name = models.CharField(max_length=120)
    content_type = models.CharField(max_length=40)
    size = models.PositiveIntegerField()
    content = models.BinaryField()

    objects = Attachments()

    class Meta:
        ordering = ["position"]

    def __str__(self) -> str:
        return self.name

    @property
    def is_photo(self) -> bool:
        return self.content_type == "image/jpeg"


class Note(models.Model):
    """A private note for staff. It is not a Message, so no transcript can include it."""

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


class EmailCode(models.Model):
    """The last verification code that was sent for a conversation."""

    conversation = models.OneToOneField(Conversation, models.CASCADE, related_name="+")
    # None if no customer matched. The row is stored anyway, so that the visitor cannot tell.
    customer = models.ForeignKey(Customer, models.CASCADE, null=True, related_name="+")
    digest = models.CharField(max_length=64)
    expires_at = models.DateTimeField()
    attempts = models.PositiveSmallIntegerField(default=0)

    def __str__(self) -> str:
        return "Emailed code"


class ErasedChat(models.Model):
    """The id of a deleted chat, kept to tell a browser that still has it open that it ended."""

    id = models.UUIDField(primary_key=True)
    erased_at = models.DateTimeField(default=timezone.now, db_index=True)

    def __str__(self) -> str:
        return f"Erased chat {self.pk}"
