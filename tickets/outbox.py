"""Sends stored mail, outside any transaction, and tries again when that fails."""

import logging
from datetime import timedelta

from django.core.mail import EmailMessage
from django.utils import timezone

from tickets.models import Mail

log = logging.getLogger(__name__)

RETRY_MINUTES = (1, 2, 10, 60, 360)
BATCH = 20


def queue(to: str, subject: str, body: str) -> None:
    Mail.objects.create(to=to, subject=" ".join(subject.split())[:200], body=body)


def deliver_due() -> None:
    for mail in Mail.objects.filter(due_at__lte=timezone.now()).order_by("due_at")[:BATCH]:
        row = Mail.objects.filter(pk=mail.pk)
        if mail.attempts == len(RETRY_MINUTES):
            row.update(due_at=None, body="")
            continue
        # Booking the retry is the claim: one sender wins it, and a crash loses nothing.
        retry_at = timezone.now() + timedelta(minutes=RETRY_MINUTES[mail.attempts])
        if not row.filter(due_at=mail.due_at).update(due_at=retry_at, attempts=mail.attempts + 1):
            continue
        headers = {"Message-ID": f"<{mail.pk}@deskhand>", "Auto-Submitted": "auto-generated"}
        try:
            EmailMessage(mail.subject, mail.body, to=[mail.to], headers=headers).send()
        except (OSError, ValueError) as error:
            log.warning("Mail %s was not sent: %s", mail.pk, error)
            row.update(error=str(error)[:300])
        else:
            row.update(due_at=None, sent_at=timezone.now(), body="", error="")
