"""Sends stored mail, outside any transaction, and tries again when that fails."""

import logging
from smtplib import SMTPRecipientsRefused

from anymail.exceptions import AnymailError, AnymailRecipientsRefused
from django.core.exceptions import ImproperlyConfigured
from django.core.mail import EmailMessage
from django.utils import timezone

from orders.models import Outage
from tickets.mail import ids
from tickets.models import Conversation, Mail

log = logging.getLogger(__name__)

SOURCE = "Outgoing mail"
ABOUT_ONE_MAIL = (SMTPRecipientsRefused, AnymailRecipientsRefused, ValueError)


def queue(to: str, subject: str, body: str, conversation: Conversation | None = None) -> None:
    subject = " ".join(subject.split())[:200]
    Mail.objects.create(to=to, subject=subject, body=body, conversation=conversation)


def deliver_due() -> None:
    for mail in Mail.claim_due():
        _deliver(mail)


def deliver_for(conversation: Conversation) -> None:
    """Only what this customer is waiting for."""
    for mail in conversation.mails.filter(due_at__lte=timezone.now()).order_by("due_at"):
        if mail.claim():
            _deliver(mail)


def _deliver(mail: Mail) -> None:
    email = _compose(mail)
    try:
        email.send()
    except (OSError, ValueError, AnymailError, ImproperlyConfigured) as error:
        log.warning("Mail %s was not sent: %s", mail.pk, error)
        mail.fail(error)
        if not isinstance(error, ABOUT_ONE_MAIL):
            Outage.report(SOURCE, error)
    else:
        provided = getattr(getattr(email, "anymail_status", None), "message_id", None)
        mail.finish(body="", provider_id=str(provided or "").strip("<>")[:250])
        Outage.clear(SOURCE)


def _compose(mail: Mail) -> EmailMessage:
    headers = {"Message-ID": f"<{ids.header_id(mail)}>"}
    if references := [f"<{each}>" for each in mail.references]:
        headers |= {"In-Reply-To": references[-1], "References": " ".join(references)}
    if mail.is_automatic:
        kind = "auto-replied" if mail.subject.startswith("Re:") else "auto-generated"
        headers |= {"Auto-Submitted": kind, "X-Auto-Response-Suppress": "OOF, AutoReply"}
    reply_to = [ids.reply_address(mail)] if mail.message_id else []
    return EmailMessage(mail.subject, mail.body, to=[mail.to], reply_to=reply_to, headers=headers)
