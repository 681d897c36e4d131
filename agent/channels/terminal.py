"""Answers a typed message or a mail file in this process, with no worker."""

import time
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

from django.db import transaction

from agent.channels.email.intake import take_in
from agent.core.steps import Outcome
from agent.models import Run
from agent.runtime import runner, runs
from tickets.mail import incoming, outbox, threads
from tickets.mail.parser import Unreadable
from tickets.models import Conversation


def answer(conversation: Conversation, text: str, now: datetime | None = None) -> Run | None:
    run = runs.receive(conversation.pk, text, now=now)
    return finish(run) if run else None


def finish(run: Run) -> Run:
    """Work on the run until it has ended."""
    while run.outcome == Outcome.RUNNING:
        runner.work(run.pk)
        run.refresh_from_db()
        if run.outcome == Outcome.RUNNING:
            time.sleep(0.1)  # a worker's sweeper took the run first
    return run


@dataclass(frozen=True)
class IngestResult:
    ticket: str | None
    text: str
    replied: bool
    set_aside: str = ""
    duplicate: bool = False


def ingest(raw: bytes) -> IngestResult:
    """Store a raw mail, answer it, and send the answer."""
    with transaction.atomic():  # so that no worker takes it first
        mail = incoming.store(raw, "file")
        is_new = mail.claim()
    if is_new and (run := take_in(mail)):
        finish(run)
    if mail.message is None:
        text = ""
        with suppress(Unreadable):
            text = incoming.read(mail).text
        return IngestResult(None, text, False, mail.set_aside, duplicate=not is_new)
    conversation = mail.message.conversation
    answers = conversation.mails.filter(message__sequence__gt=mail.message.sequence)
    replied = is_new and answers.exclude(due_at=None, done_at=None).exists()
    outbox.deliver_for(conversation)
    ticket = threads.ticket_of(conversation)
    number = ticket.number if ticket else None
    return IngestResult(number, mail.message.text, replied, mail.set_aside, duplicate=not is_new)
