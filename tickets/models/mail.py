import uuid

from django.db import models

from config.lib.jobs import Job
from tickets.models.conversations import Conversation, Message
from tickets.models.tickets import Ticket


class Mail(Job):
    """An outgoing mail. Its id is in its Message-ID and Reply-To, so answers find their thread."""

    IS_OUTGOING = True
    CANNOT_RESTART = "Its text was erased. A reply that was not sent waits in the inbox."

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    to = models.EmailField()
    subject = models.CharField(max_length=200)
    body = models.TextField(help_text="Emptied once it is sent or given up: it may hold a code.")
    conversation = models.ForeignKey(Conversation, models.CASCADE, null=True, related_name="mails")
    message = models.OneToOneField(Message, models.CASCADE, null=True, related_name="mail_out")
    references = models.JSONField(default=list, help_text="The ids before it, oldest first.")
    is_automatic = models.BooleanField(default=True)
    provider_id = models.CharField(max_length=250, blank=True, db_index=True)

    class Meta:
        verbose_name = verbose_name_plural = "outgoing mail"

    def __str__(self) -> str:
        return self.subject

    def give_up(self, **fields: object) -> None:
        super().give_up(body="", **fields)
        waiting = Conversation.objects.filter(messages__mail_out=self, needs_person=False)
        why = f"A reply was not emailed. {self.error}"
        waiting.update(needs_person=True, handoff_summary=why, resolved_at=None)


class IncomingMail(Job):
    """A received mail. It becomes a message, or is set aside with the reason."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    key = models.CharField(max_length=64, unique=True, help_text="Equal for a mail sent twice.")
    source = models.CharField("came by", max_length=20)
    sender = models.EmailField(blank=True, db_index=True)
    subject = models.CharField(max_length=200, blank=True)
    header_id = models.CharField("Message-ID", max_length=250, blank=True, db_index=True)
    references = models.JSONField(default=list)
    attachments = models.JSONField(default=list, help_text="The name and size of each.")
    gist = models.TextField(blank=True, help_text="What the agent reads of it.")
    set_aside = models.CharField("set aside because", max_length=300, blank=True)
    message = models.OneToOneField(Message, models.CASCADE, null=True, related_name="mail_in")
    opened_ticket = models.OneToOneField(
        Ticket,
        models.SET_NULL,
        null=True,
        related_name="opened_for_mail",
        help_text="Opened only because its thread had none.",
    )

    class Meta:
        verbose_name_plural = "incoming mail"

    def __str__(self) -> str:
        return self.subject or "(no subject)"

    def give_up(self, **fields: object) -> None:
        super().give_up(set_aside="Taking it in failed again and again.", **fields)

    def restart(self, **fields: object) -> None:
        super().restart(set_aside="", **fields)


class OriginalMail(models.Model):
    """A received mail's bytes. They have their own table, so that lists do not load them."""

    mail = models.OneToOneField(IncomingMail, models.CASCADE, related_name="original")
    content = models.BinaryField()

    def __str__(self) -> str:
        return "Original mail"
