"""Sends stored mail, outside any transaction, and tries again when that fails."""

import logging

from django.core.mail import EmailMessage

from tickets.models import Mail

log = logging.getLogger(__name__)


def queue(to: str, subject: str, body: str) -> None:
    Mail.objects.create(to=to, subject=" ".join(subject.split())[:200], body=body)


def deliver_due() -> None:
    for mail in Mail.claim_due():
        headers = {"Message-ID": f"<{mail.pk}@deskhand>", "Auto-Submitted": "auto-generated"}
        try:
            EmailMessage(mail.subject, mail.body, to=[mail.to], headers=headers).send()
        except (OSError, ValueError) as error:
            log.warning("Mail %s was not sent: %s", mail.pk, error)
            mail.fail(error)
        else:
            mail.finish(body="")
