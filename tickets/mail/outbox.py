"""Queues and sends outgoing mail, and explains to staff why any was not sent."""

import logging
import smtplib
from contextlib import suppress
from dataclasses import dataclass, replace

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.mail import EmailMessage
from django.db import transaction

from config.lib import jobs
from orders.models import Outage
from tickets import ticketing
from tickets.conversations import services
from tickets.mail import advice, ids, servers, threads
from tickets.mail.microsoft import SignInError
from tickets.models import Attachment, Conversation, Mail, Ticket, TicketEvent

# A 5xx answer to a recipient that is about our own account or set-up, and not about them.
OUR_FAULT = ("relay", "auth", "quota exceeded for sender", "not verified")

log = logging.getLogger(__name__)

SOURCE = "Outgoing mail"
# These providers refuse a whole mail for any other header. The token in Reply-To keeps its thread.
ONLY_HEADERS = {
    "anymail.backends.mailersend.EmailBackend": {"In-Reply-To"},
    "anymail.backends.mailjet.EmailBackend": {
        *("In-Reply-To", "References", "Auto-Submitted", "X-Auto-Response-Suppress")
    },
}


@dataclass(frozen=True)
class Failure:
    text: str
    is_final: bool = False
    is_outage: bool = True  # other mail will fail too


def explain(error: Exception) -> Failure:
    # This imports Requests, which is slow, and which mail by SMTP does not need.
    from anymail.exceptions import AnymailAPIError, AnymailInvalidAddress, AnymailRecipientsRefused

    match error:
        case smtplib.SMTPRecipientsRefused():
            address, (code, answer) = next(iter(error.recipients.items()))
            text = f"The mail server refused the address {address}. {_said(code, answer)}"
            is_ours = any(word in _said(code, answer).lower() for word in OUR_FAULT)
            return Failure(text, is_final=code >= 500 and not is_ours, is_outage=is_ours)
        case smtplib.SMTPAuthenticationError():
            said = _said(error.smtp_code, error.smtp_error)
            return Failure(f"The mail server refused our sign-in. {said}")
        case smtplib.SMTPResponseException():
            said = _said(error.smtp_code, error.smtp_error)
            return Failure(f"The mail server refused the mail. {said}")
        case AnymailRecipientsRefused():
            text = "The mail provider refused the address. It may have bounced before."
            return Failure(text, is_final=True, is_outage=False)
        case AnymailAPIError(status_code=int(status)):
            said = _said(status, getattr(error.response, "text", ""))
            return Failure(f"The mail provider refused the mail. {said}")
        case SignInError() | servers.Unusable() | ImproperlyConfigured():
            return Failure(str(error))
        case AnymailAPIError():
            return Failure(f"The request to the mail provider failed. {error}")
        case OSError():
            cause = error.strerror or str(error) or "no answer"
            return Failure(f"The connection to the mail server failed: {cause.rstrip('.')}.")
        case AnymailInvalidAddress() | ValueError():
            return Failure(f"An address or header cannot be sent. {error}", is_outage=False)
    return Failure(f"Sending failed. {error}")


def _said(code: int, answer: bytes | str) -> str:
    words = answer.decode(errors="replace") if isinstance(answer, bytes) else answer
    return f"It said: {code} {' '.join(words.split())[:160].rstrip('.')}."


def queue(to: str, subject: str, body: str, conversation: Conversation | None = None) -> None:
    subject = " ".join(subject.split())[:200]
    Mail.objects.create(to=to, subject=subject, body=body, conversation=conversation)


def deliver_due() -> None:
    jobs.run_due(Mail.objects.all(), _deliver)


def deliver_for(conversation: Conversation) -> None:
    """Send only the mail of this conversation, whose customer is waiting."""
    jobs.run_due(conversation.mails.all(), _deliver)


def _deliver(mail: Mail) -> None:
    email, had_failed = _compose(mail), bool(mail.error)
    try:
        email.from_email, email.connection = servers.sender(), servers.backend()
        email.send()
    except Exception as error:  # each provider's library fails in its own way
        failure = explain(error)
        if failure.is_outage and isinstance(error, OSError) and (saved := servers.saved_smtp()):
            failure = replace(failure, text=advice.explain(error, saved))
        log.warning("Mail %s was not sent. %s", mail.pk, failure.text)
        mail.fail(failure.text)
        if failure.is_outage:
            Outage.report(SOURCE, failure.text)
        _show_staff(mail, gives_up=failure.is_final or mail.attempts >= len(Mail.RETRY_MINUTES))
    else:
        provided = getattr(getattr(email, "anymail_status", None), "message_id", None)
        mail.finish(body="", provider_id=str(provided or "").strip("<>")[:250])
        Outage.clear(SOURCE)
        if had_failed or not mail.is_automatic:
            _show_staff(mail, gives_up=False)


@transaction.atomic
def _show_staff(mail: Mail, *, gives_up: bool) -> None:
    """Refresh the conversation's open pages. If the mail gives up, staff owe the reply again."""
    locked = Conversation.objects.select_for_update().filter(messages__mail_out=mail).first()
    if gives_up:
        mail.give_up()
    if locked is None or mail.message is None:
        return
    locked.advance()
    if not gives_up:
        return
    why = f"A reply was not emailed. {mail.error}"
    services.ask_for_person(locked, why)
    told = {"history__kind": TicketEvent.Kind.TOLD, "history__text": mail.message.text}
    for ticket in locked.tickets.filter(**told).distinct():
        ticketing.note(ticket, SOURCE, TicketEvent.Kind.COMMENTED, text=why)
        if mail.message.staff_id:
            with suppress(ticketing.AlreadyOpen):
                ticketing.await_staff(ticket, SOURCE)
    threads.keep_ticket(locked, Ticket.Status.OPEN)


def _compose(mail: Mail) -> EmailMessage:
    headers = {"Message-ID": f"<{ids.header_id(mail)}>"}
    if references := [f"<{each}>" for each in mail.references]:
        headers |= {"In-Reply-To": references[-1], "References": " ".join(references)}
    if mail.is_automatic:
        kind = "auto-replied" if mail.subject.startswith("Re:") else "auto-generated"
        headers |= {"Auto-Submitted": kind, "X-Auto-Response-Suppress": "OOF, AutoReply"}
    allowed = ONLY_HEADERS.get(settings.EMAIL_BACKEND, headers)
    headers = {name: value for name, value in headers.items() if name in allowed}
    reply_to = [ids.reply_address(mail)] if mail.conversation_id else []
    email = EmailMessage(mail.subject, mail.body, to=[mail.to], reply_to=reply_to, headers=headers)
    if mail.message_id and not mail.is_automatic:
        for file in Attachment.objects.filter(message=mail.message_id):
            email.attach(file.name, bytes(file.content), file.content_type)
    return email
