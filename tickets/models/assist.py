"""What a model writes for staff alone: summaries and translations. `agent.assist` does the work."""

from difflib import SequenceMatcher

from babel import Locale
from django.conf import settings
from django.db import models

from config.lib.jobs import Job
from tickets.models.conversations import Conversation, Message
from tickets.models.desk import language_name
from tickets.models.tickets import Ticket

LEAST_LIKENESS = 0.6  # between a translation and the reply that staff made of it


class ModelJob(Job):
    """A text that the model writes in the background, with the tokens that it took."""

    RETRY_MINUTES = (3, 5, 10)  # the first is longer than a job's calls may take

    text = models.TextField(blank=True)
    failure = models.CharField(max_length=500, blank=True, help_text="Why there is no text.")
    model = models.CharField(max_length=200, blank=True)
    input_tokens = models.PositiveIntegerField(default=0)
    output_tokens = models.PositiveIntegerField(default=0)

    class Meta:
        abstract = True
        indexes = [models.Index(fields=["created_at"], name="%(class)s_by_age")]


class Summaries(models.Manager["Summary"]):
    def newest(self) -> "Summary | None":
        """Return the latest, even if it failed. An older one would describe another matter."""
        return self.order_by("pk").last()

    def ask_for(self, ticket: int, conversation: Conversation) -> None:
        """Queue a summary, unless there is one already of all that the customer has written."""
        written = conversation.messages.filter(author=Message.Author.CUSTOMER)
        if sequence := written.values_list("sequence", flat=True).last():
            self.get_or_create(ticket_id=ticket, conversation=conversation, sequence=sequence)


class Summary(ModelJob):
    """A summary of a conversation that came to staff. Its page and its ticket's both show it."""

    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="summaries")
    ticket = models.ForeignKey(Ticket, models.CASCADE, related_name="summaries")
    sequence = models.PositiveIntegerField(help_text="Of the customer's last message.")

    objects = Summaries()

    class Meta(ModelJob.Meta):
        verbose_name_plural = "summaries"
        constraints = [
            models.UniqueConstraint(
                fields=["conversation", "ticket", "sequence"], name="summarised_once"
            )
        ]

    def __str__(self) -> str:
        return f"Summary {self.pk}"


class Translation(ModelJob):
    """A customer's message in the staff's language, or a staff reply in the customer's."""

    conversation = models.ForeignKey(
        Conversation, models.CASCADE, null=True, related_name="translations"
    )
    # Set only for a reply on a ticket that has no conversation yet.
    ticket = models.ForeignKey(Ticket, models.CASCADE, null=True, related_name="translations")
    # The customer's message, or the reply once it has been sent.
    message = models.ForeignKey(Message, models.CASCADE, null=True, related_name="translations")
    staff = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    original = models.TextField(blank=True, help_text="Of a reply, as staff wrote it.")
    is_open = models.BooleanField(default=False, help_text="Its writer has sent no reply since.")
    staff_language = models.CharField(max_length=20)
    customer_language = models.CharField(max_length=20, blank=True)
    lost = models.JSONField(default=list, help_text="Figures and links that only the original has.")
    added = models.JSONField(default=list, help_text="Those that only the translation has.")

    class Meta(ModelJob.Meta):
        constraints = [
            models.UniqueConstraint(fields=["message", "staff_language"], name="translated_once")
        ]

    def __str__(self) -> str:
        return f"Translation {self.pk}"

    @property
    def customer_language_name(self) -> str:
        return language_name(self.customer_language)

    @property
    def is_needless(self) -> bool:
        """Whether the customer turned out to write the staff's own language."""
        codes = (self.customer_language, self.staff_language)
        if not all(codes):
            return False
        theirs, ours = (Locale.parse(code, sep="-") for code in codes)
        return theirs.language == ours.language and theirs.script == ours.script

    @classmethod
    def keep_original(cls, reply: Message) -> None:
        """Link a staff reply to the translation that it was made from, even if it was edited."""
        here = models.Q(conversation=reply.conversation_id)
        here |= models.Q(ticket__in=reply.conversation.tickets.all())
        previews = list(cls.objects.filter(here, staff=reply.staff, is_open=True))
        likeness = {each: each._likeness(reply.text) for each in previews if each.text}
        cls.objects.filter(pk__in=[each.pk for each in previews]).update(is_open=False)
        used = max(likeness, key=likeness.__getitem__, default=None)
        if used and likeness[used] >= LEAST_LIKENESS:
            used._update(message=reply, conversation=reply.conversation)

    def _likeness(self, sent: str) -> float:
        if self.text in sent:
            return 1 + len(self.text) / len(sent)
        as_translated, as_written = (
            SequenceMatcher(None, each, sent).ratio() for each in (self.text, self.original)
        )
        return as_translated if as_translated > as_written else 0
