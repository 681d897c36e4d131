"""Staff answering from a ticket's page."""

from django.contrib.auth.models import User
from django.db import transaction

from tickets import card_numbers, ticketing
from tickets.automation import notices, turns
from tickets.inbox import actions
from tickets.models import Ticket, TicketEvent


@transaction.atomic
def reply(
    ticket: Ticket, staff: User, text: str, *, status: str, client_id: str, seen: int
) -> None:
    """`seen` is the id of the last message on the ticket that their page has shown."""
    locked = turns.lock(ticket.pk)
    if client_id and locked.messages.filter(client_id=client_id).exists():
        return
    if locked.messages.filter(pk__gt=seen).exclude(author="agent").exclude(staff=staff).exists():
        raise actions.Refused("Someone has just written. Read that, then send yours again.")
    conversation = notices.requester(locked) or notices.mail_thread(locked)
    if conversation is None:
        raise actions.Refused("This ticket has no conversation and no customer with an email.")
    text = card_numbers.mask(text, locked.customer_id)
    actions.reply(conversation, staff, text, client_id=client_id)
    ticketing.note(locked, staff, TicketEvent.Kind.TOLD, text=text)
    ticketing.change(locked, staff, status=status, owner=locked.owner or staff)
    ticketing.mark_answered(locked)  # opening it has started its clock
    if status == Ticket.Status.RESOLVED:
        actions.resolve(conversation, staff)
