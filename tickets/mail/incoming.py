"""A mail's way in: stored as it came, then filed in its conversation or set aside."""

import hashlib

from django.db import transaction

from orders.models import Customer
from tickets import services
from tickets.mail import threads
from tickets.mail.automatic import why_automatic
from tickets.mail.gist import gist
from tickets.mail.letter import Letter
from tickets.mail.masking import without_cards
from tickets.models import Conversation, IncomingMail, Message, OriginalMail, Ticket

MAX_MEGABYTES = 25
MAX_BYTES = MAX_MEGABYTES * 2**20
HEAD_BYTES = 200_000


class Unreadable(ValueError):
    """It cannot become a message. Its text tells staff why."""


def store(raw: bytes, source: str) -> IncomingMail:
    """A mail that was stored before, by whatever way it came, is not stored again."""
    try:
        head = Letter(raw[:HEAD_BYTES], headers_only=True)
        fields = {"sender": head.sender, "subject": head.subject, "header_id": head.header_id}
    except Exception:  # `read` will say why
        fields = {}
    name = f"{head.sender} {head.header_id}".encode() if fields.get("header_id") else raw
    senders = Customer.objects.filter(email=fields.get("sender", "")).exclude(email="")
    content = without_cards(raw[: MAX_BYTES + 1], senders.values_list("pk", flat=True).first())
    if len(raw) > MAX_BYTES:
        content = content.ljust(MAX_BYTES + 1)  # its length is how `read` knows
    if fields.get("subject"):
        fields["subject"] = Letter(content[:HEAD_BYTES], headers_only=True).subject
    with transaction.atomic():
        mail, is_new = IncomingMail.objects.get_or_create(
            key=hashlib.sha256(name).hexdigest(), defaults={"source": source, **fields}
        )
        if is_new:
            OriginalMail.objects.create(mail=mail, content=content)
    return mail


def read(mail: IncomingMail) -> Letter:
    raw = bytes(mail.original.content)
    if len(raw) > MAX_BYTES:
        raise Unreadable(f"It is larger than {MAX_MEGABYTES} MB. Only that much of it is kept.")
    try:
        letter = Letter(raw)
        _ = letter.sender_name, letter.subject, letter.text, letter.attachments
    except Exception as error:  # Python's parser has no one way to report a broken mail
        raise Unreadable(f"Its structure is broken ({type(error).__name__}).") from error
    if not letter.mime.keys():
        raise Unreadable("It is not a mail: it has no headers.")
    return letter


def objection(letter: Letter) -> str:
    """Why it is to be set aside, if it is."""
    if reason := why_automatic(letter):
        return reason
    if not letter.sender:
        return "Its From header holds no address to answer."
    if letter.mime.get_content_maintype() == "multipart" and not letter.mime.is_multipart():
        return "Its structure is broken: its parts cannot be told apart."
    if not (letter.text or letter.subject or letter.attachments):
        return "It is empty."
    return ""


def file(mail: IncomingMail, letter: Letter) -> Message | None:
    """Add it to its conversation, which stays locked. None if that was done before."""
    if IncomingMail.objects.select_for_update().get(pk=mail.pk).message_id:
        return None
    locked = threads.thread_of(letter) or _start(letter)
    text = letter.text or letter.subject or "(no text)"
    message = services.add_message(locked, Message.Author.CUSTOMER, text)
    mail.finish(
        message=message,
        set_aside="",
        references=letter.references,
        gist=gist(letter.text, letter.sender_name),
        attachments=[{"name": a.name, "size": len(a.content)} for a in letter.attachments],
    )
    return message


def leave_unanswered(locked: Conversation, why: str) -> None:
    services.ask_for_person(locked, why)
    threads.keep_ticket(locked, Ticket.Status.OPEN)


@transaction.atomic
def move_to_inbox(mail: IncomingMail) -> None:
    """For a mail that was set aside by mistake. The agent does not answer it."""
    letter = read(mail)
    if not letter.sender:
        raise Unreadable("Its From header holds no address to answer.")
    if message := file(mail, letter):
        leave_unanswered(message.conversation, "This mail had been set aside.")


def _start(letter: Letter) -> Conversation:
    """Anyone can forge From. It is enough here, because every answer goes to that address."""
    customer = Customer.objects.filter(email=letter.sender).first()
    return Conversation.objects.create(
        channel="email",
        subject=threads.topic(letter.subject),
        customer=customer,
        contact_email="" if customer else letter.sender,
    )
