"""Lets staff answer or resolve one ticket, leaving the conversation's other tickets alone."""

from collections.abc import Sequence

from django.contrib.auth.models import User
from django.db import transaction

from tickets import ticketing
from tickets.automation import batches, notices
from tickets.conversations import attachments, card_numbers, services
from tickets.inbox import actions, reply_box
from tickets.inbox.staff import record
from tickets.models import Attachment, Conversation, Message, Ticket, TicketEvent


@transaction.atomic
def reply(
    ticket: Ticket,
    staff: User,
    text: str,
    *,
    status: str,
    client_id: str,
    seen: int,
    recipient: str | None = None,
    files: Sequence[Attachment] = (),
) -> None:
    """Send a staff reply on a ticket, and give the ticket this status.

    `seen` is the id of the last message that their page showed, and `recipient` its reader.
    """
    text = reply_box.check_reply(text, client_id)
    locked = batches.lock(ticket.pk)
    if was_sent(locked, client_id):
        return
    by_people = locked.messages.filter(pk__gt=seen).exclude(author=Message.Author.AGENT)
    if by_people.exclude(staff=staff).exists():
        raise actions.Refused("Someone has just written. Read that, then send yours again.")
    if recipient not in (None, notices.recipient(locked)):
        raise actions.Refused("It would now go to someone else. Check who, then send it again.")
    destination = notices.requester(locked) or notices.mail_thread(locked)
    if destination is None:
        raise actions.Refused("This ticket has no conversation and no customer with an email.")
    conversation = services.lock(destination.pk)
    answers = _is_awaited(conversation, locked)
    if answers and conversation.needs_person:  # they asked for a person, who has now come
        actions.take_over(conversation, staff)
        conversation.refresh_from_db()
    text = card_numbers.mask(text, locked.customer_id)
    sent = services.add_message(
        conversation, Message.Author.STAFF, text, answers=answers, staff=staff, client_id=client_id
    )
    attachments.attach(sent, files)
    if answers:
        conversation.advance(draft="")
    record(staff, conversation, "Replied.")
    ticketing.note(locked, staff, TicketEvent.Kind.TOLD, text=text)
    change(locked, staff, status=status, owner=locked.owner or staff)
    ticketing.mark_answered(locked)  # opening it has started its clock


def was_sent(ticket: Ticket, client_id: str) -> bool:
    return bool(client_id) and ticket.messages.filter(client_id=client_id).exists()


@transaction.atomic
def change(ticket: Ticket, staff: User, **fields: object) -> None:
    """Change a ticket. Resolving it also releases the conversations that waited for it.

    One that the ticket's replies do not reach keeps waiting, since nobody has answered it.
    """
    was_resolved = batches.lock(ticket.pk).status == Ticket.Status.RESOLVED
    ticketing.change(ticket, staff, None, **fields)
    if ticket.status == Ticket.Status.RESOLVED and not was_resolved:
        unanswered = [each.pk for each in notices.unreached(ticket)]
        for conversation in ticket.conversations.filter(resolved_at=None).exclude(
            pk__in=unanswered
        ):
            _release(conversation, ticket, staff)


def _is_awaited(locked: Conversation, ticket: Ticket) -> bool:
    """Tell whether this ticket is all that the conversation waits for."""
    others = locked.tickets.unresolved().without_tasks().exclude(pk=ticket.pk)
    if ticket.handoffs.contains(locked):
        others = others.filter(handoffs=locked)
    return not ticket.is_task and not others.exclude(due_at=None).exists()


def _release(locked: Conversation, ticket: Ticket, staff: User) -> None:
    if locked.owner_id not in (None, staff.pk) or not _is_awaited(locked, ticket):
        return
    is_waiting = locked.needs_person or locked.unanswered_since
    is_its_wait = ticket.handoffs.contains(locked) or locked.origin_channel.is_threaded
    if is_waiting and (locked.owner_id or not is_its_wait):
        return  # for a reply to a photo, say, or to what they wrote after the takeover
    if locked.tickets.unresolved().without_tasks().exists():
        locked.advance(needs_person=False)
    else:
        actions.mark_resolved(locked, staff)
