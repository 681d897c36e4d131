"""Stores incoming mail, and then files it in its conversation or sets it aside."""

import hashlib
import re
from contextlib import suppress
from dataclasses import dataclass

from django.db import transaction

from orders.models import Customer
from tickets.channels import Email
from tickets.conversations import card_numbers, services
from tickets.mail import authors, body_text, threads
from tickets.mail.authors import Author
from tickets.mail.masking import without_cards
from tickets.mail.parser import ParsedMail, Unreadable
from tickets.models import Conversation, IncomingMail, Message, OriginalMail, Ticket

MAX_MEGABYTES = 25
MAX_BYTES = MAX_MEGABYTES * 2**20
HEAD_BYTES = 200_000
NOT_STORED = "Storing it failed again and again. Only its headers are kept: read it in the mailbox."


@dataclass(frozen=True)
class Filed:
    message: Message
    doubt: str  # why a person must read it before anything is sent


def store(raw: bytes, source: str, *, headers_only: bool = False) -> IncomingMail:
    """Store a raw mail with its card numbers masked, unless it was stored before."""
    try:
        head = ParsedMail(raw[:HEAD_BYTES], headers_only=True)
        fields = {"sender": head.sender, "subject": head.subject, "header_id": head.header_id}
    except Exception:  # `read` will say why
        fields = {}
    name = f"{head.sender} {head.header_id}".encode() if fields.get("header_id") else raw
    if headers_only:
        raw, fields["set_aside"] = _headers(raw), NOT_STORED
    senders = Customer.objects.filter(email=fields.get("sender", "")).exclude(email="")
    content = without_cards(raw[: MAX_BYTES + 1], senders.values_list("pk", flat=True).first())
    if len(raw) > MAX_BYTES:
        content = content.ljust(MAX_BYTES + 1)  # its length is how `read` knows
    if fields.get("subject"):
        fields["subject"] = ParsedMail(content[:HEAD_BYTES], headers_only=True).subject
    with transaction.atomic():
        mail, is_new = IncomingMail.objects.get_or_create(
            key=hashlib.sha256(name).hexdigest(), defaults={"source": source, **fields}
        )
        if is_new:
            OriginalMail.objects.create(mail=mail, content=content)
    return mail


def read(mail: IncomingMail) -> ParsedMail:
    raw = bytes(mail.original.content)
    if mail.set_aside == NOT_STORED:
        raise Unreadable(NOT_STORED)
    if len(raw) > MAX_BYTES:
        raise Unreadable(f"It is larger than {MAX_MEGABYTES} MB. Only that much of it is kept.")
    try:
        parsed = ParsedMail(raw)
        _ = parsed.sender_name, parsed.subject, parsed.text, parsed.attachments
    except Unreadable:
        raise
    except Exception as error:  # Python's parser has no one way to report a broken mail
        raise Unreadable(f"Its structure is broken ({type(error).__name__}).") from error
    if not parsed.mime.keys():
        raise Unreadable("It is not a mail: it has no headers.")
    return parsed


def objection(parsed: ParsedMail, author: Author) -> str:
    """Return why the mail must be set aside, or an empty string."""
    if author.objection:
        return author.objection
    if parsed.mime.get_content_maintype() == "multipart" and not parsed.mime.is_multipart():
        return "Its structure is broken: its parts cannot be told apart."
    if not (parsed.text or parsed.subject or parsed.attachments):
        return "It is empty."
    return ""


def file(mail: IncomingMail, parsed: ParsedMail, author: Author) -> Filed | None:
    """Add the mail to its conversation and leave that locked. Return None if already filed."""
    if IncomingMail.objects.select_for_update().get(pk=mail.pk).message_id:
        return None
    locked = threads.thread_of(parsed, author.address) or _start(parsed, author)
    content = body_text.read(parsed, author, locked)
    if content.order and content.order not in locked.subject and not locked.sequence:
        # The agent applies an order in the subject to each request of the first mail.
        locked.store(subject=f"{locked.subject[:150]} (#{content.order[:40]})".strip())
    text = content.text or parsed.subject or "(no text)"
    message = services.add_message(locked, Message.Author.CUSTOMER, text)
    mail.finish(
        message=message,
        sender=author.address,
        set_aside="",
        references=parsed.references,
        gist=card_numbers.mask(content.gist, locked.customer_id),
        attachments=[{"name": a.name, "size": len(a.content)} for a in parsed.attachments],
    )
    return Filed(message, author.doubt or content.doubt)


@transaction.atomic
def set_aside_unread(mail: IncomingMail, why: str) -> None:
    """Set aside an unreadable mail. If its headers look like a person's, staff get a ticket."""
    parsed = None
    with suppress(Exception):  # Python's parser has no one way to report a broken mail
        parsed = ParsedMail(_headers(bytes(mail.original.content)), headers_only=True)
    author = authors.author_of(parsed) if parsed else None
    if parsed and author and not author.objection and (filed := file(mail, parsed, author)):
        leave_unanswered(filed.message.conversation, f"This mail could not be read. {why}")
    mail.finish(set_aside=why)


def leave_unanswered(locked: Conversation, why: str) -> None:
    services.ask_for_person(locked, why)
    threads.keep_ticket(locked, Ticket.Status.OPEN)


@transaction.atomic
def move_to_inbox(mail: IncomingMail) -> None:
    """Pass a mail that was set aside by mistake to staff. The agent does not answer it."""
    parsed = read(mail)
    author = authors.author_of(parsed)
    if not author.address:
        raise Unreadable(authors.NO_ADDRESS)
    if filed := file(mail, parsed, author):
        leave_unanswered(filed.message.conversation, "This mail had been set aside.")


def _headers(raw: bytes) -> bytes:
    return re.split(rb"\n\r?\n", raw[:HEAD_BYTES].lstrip(), maxsplit=1)[0] + b"\n\n"


def _start(parsed: ParsedMail, author: Author) -> Conversation:
    """Start a thread. The address may be forged, which is safe since replies go to it alone."""
    customer = Customer.objects.filter(email=author.address).first()
    return Conversation.objects.create(
        channel=Email.name,
        subject=threads.SUBJECT_PREFIX.sub("", parsed.subject),
        customer=customer,
        contact_email="" if customer else author.address,
    )
