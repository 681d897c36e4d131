"""Files a stored mail in its conversation, and passes it to the agent or to staff."""

from dataclasses import dataclass

from django.db import transaction

from agent.core.steps import Outcome
from agent.deciders.language import choose_language
from agent.deciders.parsing.requests import first_mail
from agent.models import Run
from agent.runtime import runs, tasks
from agent.runtime.goals import parser_for
from agent.runtime.runs import principal_of
from agent.triage.filing import category_of
from config.lib import jobs
from orders import changes
from orders.numbers import order_key
from tickets import from_conversations
from tickets.conversations import services
from tickets.mail import authors, incoming, threads
from tickets.mail.parser import ParsedMail, Unreadable
from tickets.models import Conversation, IncomingMail, Message, Ticket, TicketSettings


def take_in_due() -> None:
    jobs.run_due(IncomingMail.objects.all(), _take_in_and_wake)


def _take_in_and_wake(mail: IncomingMail) -> None:
    if run := take_in(mail):
        tasks.wake(run)


def take_in(claimed: IncomingMail) -> Run | None:
    """Return the run that will answer the mail, or None if it is set aside or left to staff."""
    try:
        parsed = incoming.read(claimed)
    except Unreadable as error:
        incoming.set_aside_unread(claimed, str(error))
        return None
    author = authors.author_of(parsed)
    if reason := incoming.objection(parsed, author):
        claimed.finish(set_aside=reason)
        return None
    return _answer(claimed, parsed, author)


@transaction.atomic
def _answer(mail: IncomingMail, parsed: ParsedMail, author: authors.Author) -> Run | None:
    if (filed := incoming.file(mail, parsed, author)) is None:
        return None
    message = filed.message
    locked = message.conversation
    changes.close_proposal(locked.pk)  # any later mail ends the confirmation link
    # Some automatic responders use a new address each time, and so would meet no other limit.
    if message.sequence == 1 and (ours := threads.answered_by(parsed).first()):
        incoming.leave_unanswered(locked, f"This answers our mail to another address, {ours.to}.")
        return None
    if filed.doubt:
        file_for_staff(locked, message)
        incoming.leave_unanswered(locked, filed.doubt)
        return None
    run = None
    if locked.owner_id or not is_held(locked, message):
        run = runs.start(locked, "message", message=message)
    elif not locked.needs_person:
        services.ask_for_person(locked, "Mail in this category is left to staff.")
    if not locked.owner_id and not all(each.is_decoration for each in parsed.attachments):
        services.ask_for_person(locked, "The mail has attachments, which the agent cannot read.")
    if run is None or run.toolset == "draft":
        file_for_staff(locked, message)
        threads.keep_ticket(locked, Ticket.Status.OPEN)
    return run


@dataclass(frozen=True)
class MailTopic:
    text: str
    category: Ticket.Category
    orders: list[str]


def is_held(locked: Conversation, message: Message) -> bool:
    """Tell whether the mail is in a category that the shop leaves to staff."""
    held = TicketSettings.current().hold_mail
    if not held:
        return False
    if locked.needs_person and locked.tickets.unresolved().filter(category__in=held).exists():
        return True
    if (last := locked.runs.order_by("sequence").last()) and last.outcome == Outcome.NEEDS_INPUT:
        return False  # it answers the agent's question
    category = _topic(locked, message).category
    # Later in a thread, a "thanks" raises no new topic.
    return category in held and (message.sequence == 1 or category != Ticket.Category.OTHER)


def file_for_staff(locked: Conversation, message: Message) -> None:
    """Set the thread's language and join its parcel's ticket, as a run would have done."""
    topic = _topic(locked, message)
    services.keep_language(locked, choose_language(topic.text, locked.language))
    if locked.customer is None or topic.category != Ticket.Category.DELIVERY:
        return
    about = locked.customer.tickets.filter(order__key__in=map(order_key, topic.orders))
    for ticket in about.unresolved().filter(Ticket.about(category=topic.category)).order_by("pk"):
        from_conversations.open_ticket(locked, topic.text, topic.category, ticket.order)


def _topic(locked: Conversation, message: Message) -> MailTopic:
    subject = locked.subject if message.sequence == 1 else ""
    text = f"{subject}\n{message.text_for_agent}".strip()
    parser = parser_for(principal_of(locked), choose_language(text, locked.language))
    requests = first_mail(subject, message.text_for_agent, parser)
    orders = [number for request in requests for number in request.orders]
    return MailTopic(text, category_of(text, requests, parser.language), orders)
