"""Finds the conversation that a mail belongs to, and keeps that thread's ticket up to date."""

import re
from contextlib import suppress

from django.db.models import F, Q, QuerySet

from tickets import from_conversations, ticketing
from tickets.channels import Email
from tickets.conversations import services
from tickets.mail import ids
from tickets.mail.parser import ParsedMail
from tickets.mail.words import any_of
from tickets.models import Conversation, IncomingMail, Mail, Ticket

RECIPIENTS = ("to", "cc", "delivered-to", "x-original-to", "envelope-to")
SUBJECT_PREFIX = re.compile(rf"^(?:{any_of('reply_prefixes', 'forward_prefixes')}\s*[:：]\s*)+")


def answered_by(parsed: ParsedMail) -> QuerySet[Mail]:
    """Return our own mails that this mail refers to, whoever they went to."""
    references = parsed.references
    tokens = ids.tokens(" ".join([parsed.header(*RECIPIENTS), *references]))
    # Amazon SES reports an id, and then sends it with a domain of its own.
    provided = [*references, *(each.partition("@")[0] for each in references)]
    ours = Q(pk__in=tokens) | Q(provider_id__in=list(filter(None, provided)))
    # A code goes to an address that its conversation has not proved yet.
    in_thread = Q(message__isnull=False) | Q(conversation__customer__email=F("to"))
    return Mail.objects.filter(ours, in_thread)


def thread_of(parsed: ParsedMail, author: str) -> Conversation | None:
    """Lock and return the conversation that a mail continues. The author must be its customer."""
    theirs = IncomingMail.objects.filter(header_id__in=parsed.references, sender=author)
    found = [
        *answered_by(parsed).order_by("-created_at").values_list("conversation", flat=True),
        *theirs.exclude(message=None).values_list("message__conversation", flat=True),
    ]
    for conversation in Conversation.objects.filter(pk__in=found).order_by("-last_message_at"):
        if conversation.email.lower() == author:
            return services.lock(conversation.pk)
    return None


def of_ticket(ticket: Ticket) -> QuerySet[Conversation]:
    return ticket.conversations.filter(channel=Email.name)


def ticket_of(conversation: Conversation) -> Ticket | None:
    """Return the thread's latest ticket about a parcel's trouble, or else its first ticket."""
    links = Ticket.conversations.through.objects.filter(conversation=conversation).order_by("pk")
    links = links.exclude(ticket__category=Ticket.Category.TASK)
    link = links.exclude(ticket__trouble="").last() or links.first()
    return link.ticket if link else None


def keep_ticket(locked: Conversation, status: Ticket.Status) -> None:
    """Give the thread a ticket if it has none, and keep that one in step with the thread.

    A ticket that holds a problem, or that staff have, is not the agent's to resolve.
    """
    first = IncomingMail.objects.filter(message__conversation=locked).order_by("message").first()
    if first is None:
        return
    if not locked.tickets.without_tasks().exists():
        issue = f"{first.subject}\n\n{first.gist}".strip() or "A mail with no text."
        first.opened_ticket, _ = from_conversations.open_ticket(
            locked, issue, Ticket.Category.OTHER, None
        )
        first.save(update_fields=["opened_ticket"])
    ticket = from_conversations.placeholder_ticket(locked)
    is_for_staff = locked.needs_person or locked.owner_id
    others = locked.tickets.exclude(pk=ticket.pk) if ticket else locked.tickets.all()
    if is_for_staff and others.without_tasks().filter(status=Ticket.Status.OPEN).exists():
        status = Ticket.Status.RESOLVED  # the open one is enough
    elif is_for_staff:
        ticket, status = ticket or ticket_of(locked), Ticket.Status.OPEN
    if ticket:
        with suppress(ticketing.AlreadyOpen):  # its order has another open ticket by now
            ticketing.change(ticket, "the mail thread", status=status)
