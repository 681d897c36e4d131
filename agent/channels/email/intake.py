"""Hands a stored mail to the agent, whichever way it came."""

from django.db import transaction

from agent.channels.email import holding
from agent.models import Run
from agent.runtime import runs, tasks
from config.lib import jobs
from orders import changes
from tickets.conversations import services
from tickets.mail import authors, incoming, threads
from tickets.mail.letter import Letter
from tickets.models import IncomingMail, Ticket


def take_in_due() -> None:
    jobs.run_due(IncomingMail.objects.all(), _take_in_and_wake)


def _take_in_and_wake(mail: IncomingMail) -> None:
    if run := take_in(mail):
        tasks.wake(run)


def take_in(claimed: IncomingMail) -> Run | None:
    """None if the mail is set aside, or is for staff to answer."""
    try:
        letter = incoming.read(claimed)
    except incoming.Unreadable as error:
        incoming.set_aside_unread(claimed, str(error))
        return None
    author = authors.author_of(letter)
    if reason := incoming.objection(letter, author):
        claimed.finish(set_aside=reason)
        return None
    return _answer(claimed, letter, author)


@transaction.atomic
def _answer(mail: IncomingMail, letter: Letter, author: authors.Author) -> Run | None:
    if (filed := incoming.file(mail, letter, author)) is None:
        return None
    message = filed.message
    locked = message.conversation
    changes.close_proposal(locked.pk)  # no mail confirms it, so its link ends here
    # Some automatic responders use a new address each time, and so would meet no other limit.
    if message.sequence == 1 and (ours := threads.answered_by(letter).first()):
        incoming.leave_unanswered(locked, f"This answers our mail to another address, {ours.to}.")
        return None
    if filed.doubt:
        holding.file_for_staff(locked, message)
        incoming.leave_unanswered(locked, filed.doubt)
        return None
    run = None
    if locked.owner_id or not holding.is_held(locked, message):
        run = runs.start(locked, "message", message=message)
    elif not locked.needs_person:
        services.ask_for_person(locked, "Mail in this category is left to staff.")
    if not locked.owner_id and not all(each.is_decoration for each in letter.attachments):
        services.ask_for_person(locked, "The mail has attachments, which the agent cannot read.")
    if run is None or run.toolset == "draft":
        holding.file_for_staff(locked, message)
        threads.keep_ticket(locked, Ticket.Status.OPEN)
    return run
