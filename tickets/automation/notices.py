"""Sends automatic messages about a ticket, to its customer or to staff."""

from collections.abc import Sequence

from django.conf import settings
from django.db.models import Q
from django.urls import reverse
from django.utils import translation
from django.utils.text import Truncator
from django.utils.translation import gettext as _

from tickets import ticketing
from tickets.automation import batches
from tickets.channels import Email
from tickets.conversations import services
from tickets.mail import outbox, threads
from tickets.models import Conversation, Message, Ticket, TicketEvent

TICKETS_LISTED = 50


def requester(ticket: Ticket) -> Conversation | None:
    """Return the latest among the ticket's original conversation and its customer's own.

    A guest who joined later is left out, since the draft may hold more than they may see.
    """
    own = Q(customer=ticket.customer_id, customer__isnull=False)
    return (
        ticket.conversations.filter(own | Q(pk=ticket.origin_id)).order_by("last_message_at").last()
    )


def reader_of(conversation: Conversation) -> str:
    """Return a key that two conversations share only if the same person reads both.

    A thread's replies go only to its sender. An address typed into a chat proves nothing.
    """
    if conversation.customer_id:
        return f"customer {conversation.customer_id}"
    if conversation.origin_channel.is_threaded and conversation.email:
        return f"sender {conversation.email.lower()}"
    return f"guest {conversation.pk}"


def recipient(ticket: Ticket) -> str:
    """Return the `reader_of` key for the person whom a reply on this ticket reaches."""
    conversation = requester(ticket)
    return reader_of(conversation) if conversation else f"customer {ticket.customer_id}"


def unreached(ticket: Ticket) -> list[Conversation]:
    """Return the ticket's waiting conversations whose reader gets no reply that is sent on it."""
    waiting = ticket.conversations.filter(Q(needs_person=True) | Q(unanswered_since__isnull=False))
    reached = recipient(ticket)
    return [each for each in waiting.select_related("customer") if reader_of(each) != reached]


def mail_thread(ticket: Ticket) -> Conversation | None:
    """Return the email conversation with the ticket's customer, and start one if there is none.

    Call it in a transaction. It takes the ticket's lock, so that two callers start one thread.
    """
    if ticket.customer is None or not ticket.customer.email:
        return None
    batches.lock(ticket.pk)
    if thread := _existing_thread(ticket):
        return thread
    with translation.override(ticket.language or "en"):
        subject = _("Ticket %(ticket)s") % {"ticket": ticket.number}
        if ticket.order:
            subject = _("Your order %(order)s") % {"order": ticket.order.number}
    return ticket.conversations.create(
        channel=Email.name, customer=ticket.customer, subject=subject, language=ticket.language
    )


def tell_customer(
    locked: Ticket, text: str, cause: str, conversation: Conversation | None = None
) -> None:
    conversation = (
        conversation or _existing_thread(locked) or requester(locked) or mail_thread(locked)
    )
    if conversation is None:
        ticketing.note(locked, cause, TicketEvent.Kind.UNREACHED, text=text)
        return
    services.add_message(services.lock(conversation.pk), Message.Author.AGENT, text, is_aside=True)
    ticketing.note(locked, cause, TicketEvent.Kind.TOLD, text=text)


def tell_staff(address: str, subject: str, tickets: Sequence[Ticket]) -> None:
    entries = [
        f"{ticket.number}: {Truncator(ticket.summary or ticket.issue).chars(200)}\n"
        f"{settings.DESKHAND_PUBLIC_URL}{reverse('admin:tickets_ticket_change', args=[ticket.pk])}"
        for ticket in tickets[:TICKETS_LISTED]
    ]
    if more := len(tickets) - len(entries):
        entries.append(f"And {more} more.")
    outbox.queue(address, subject, "\n\n".join(entries))


def _existing_thread(ticket: Ticket) -> Conversation | None:
    own = threads.of_ticket(ticket).exclude(customer=None).filter(customer=ticket.customer)
    return own.order_by("last_message_at").last()
