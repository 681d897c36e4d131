"""Sends stored mail, outside any transaction, and tries again when that fails."""

import logging
from contextlib import suppress

from django.conf import settings
from django.core.mail import EmailMessage
from django.db import transaction
from django.utils import timezone

from orders.models import Outage
from tickets import ticketing
from tickets.conversations import services
from tickets.mail import failures, ids, threads
from tickets.models import Conversation, Mail, Ticket, TicketEvent

log = logging.getLogger(__name__)

SOURCE = "Outgoing mail"
# These providers refuse a whole mail for any other header. The token in Reply-To keeps its thread.
ONLY_HEADERS = {
    "anymail.backends.mailersend.EmailBackend": {"In-Reply-To"},
    "anymail.backends.mailjet.EmailBackend": {
        *("In-Reply-To", "References", "Auto-Submitted", "X-Auto-Response-Suppress")
    },
}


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
    email, had_failed = _compose(mail), bool(mail.error)
    try:
        email.send()
    except Exception as error:  # each provider's library fails in its own way
        log.warning("Mail %s was not sent: %r", mail.pk, error)
        failure = failures.explain(error)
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
    """Updates the conversation's open pages. A reply that never went is owed again."""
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
    return EmailMessage(mail.subject, mail.body, to=[mail.to], reply_to=reply_to, headers=headers)
