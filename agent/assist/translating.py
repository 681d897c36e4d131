"""Translates customers' messages for staff, and staff's replies for customers."""

import json
import re
from collections.abc import Callable, Iterable
from contextlib import suppress

from babel import Locale, UnknownLocaleError
from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from agent.assist.subjects import Subject
from agent.core.check.translations import differences
from agent.deciders.model.prompt import prompt_file, quoted
from agent.runtime.calls import LONGEST_FAILURE, Calls, Failed
from config.lib import jobs
from tickets.conversations import card_numbers, services
from tickets.inbox import reply_box
from tickets.inbox.staff import record
from tickets.models import DeskSettings, Message, Translation
from tickets.models.desk import language_name

LONGEST_MESSAGE = 12_000  # characters; only a mail can be longer
SAMPLES, SAMPLE_CHARACTERS = 5, 400  # from which the customer's language is told
REMINDER = "\n\nYour last try changed a number or a link. Copy each exactly, and add none."
CODE = re.compile(r"\W*(?:language\W+)?([a-z]{2,3})(?:[-_]([a-z]{4}))?(?:[-_]\w{2,3})?\W*", re.I)


@transaction.atomic
def ask_for_messages(subject: Subject, staff: User, messages: Iterable[Message]) -> None:
    """Queues each message that has no translation yet, and those whose translation failed."""
    subject.lock()
    language, wanted = DeskSettings.current().language_of_staff, list(messages)
    stored = Translation.objects.filter(message__in=wanted, staff_language=language)
    failed = stored.filter(text="", due_at=None)
    again = failed.update(due_at=timezone.now(), done_at=None, attempts=0, failure="", error="")
    known = set(stored.values_list("message", flat=True))
    new = Translation.objects.bulk_create(
        [
            Translation(
                conversation_id=each.conversation_id,
                message=each,
                staff=staff,
                staff_language=language,
            )
            for each in reversed(wanted)  # the newest is translated first
            if each.pk not in known
        ],
        ignore_conflicts=True,
    )
    if new or again:
        record(staff, subject.record, "Asked for a translation of the conversation.")


@transaction.atomic
def ask_for_reply(subject: Subject, staff: User, text: str) -> None:
    """Queues a reply's translation, unless that very text's is under way or on show."""
    text = card_numbers.mask(reply_box.check_reply(text), subject.record.customer_id)
    subject.lock()
    last = preview(subject, staff)
    if last and (last.due_at or last.text) and text in (last.original, last.text):
        return
    Translation.objects.create(
        conversation=subject.conversation,
        ticket=None if subject.conversation else subject.ticket,
        staff=staff,
        original=text,
        is_open=True,
        staff_language=DeskSettings.current().language_of_staff,
    )
    record(staff, subject.record, "Asked for a translation of their reply.")


def preview(subject: Subject, staff: User) -> Translation | None:
    return subject.translations.filter(staff=staff, is_open=True).order_by("pk").last()


def translate_due() -> None:
    jobs.run_due(
        Translation.objects.select_related("message", "conversation", "ticket"), _translate
    )


def _translate(job: Translation) -> None:
    """A model's failure is final, since staff are waiting and can ask again."""
    try:
        (_translate_reply if job.original else _translate_message)(job)
    except Failed as why:
        job.finish(failure=str(why)[:LONGEST_FAILURE])


def _translate_message(job: Translation) -> None:
    assert job.message
    original = job.message.text
    if len(original) > LONGEST_MESSAGE:
        raise Failed(f"The message is longer than {LONGEST_MESSAGE:,} characters.")
    language, calls = language_name(job.staff_language), Calls(job)
    instructions = prompt_file("translate_message.md").format(language=language)

    def ask(reminder: str) -> str:
        answer = calls.ask(instructions + reminder, quoted(original))
        first, _, rest = answer.partition("\n")
        job.customer_language = _language_code(first)
        if job.is_needless:
            return original
        return rest if job.customer_language or first.strip().lower() == "und" else answer

    _finish(job, *_keeping_figures(original, ask))


def _translate_reply(job: Translation) -> None:
    """The customer's words only choose a language. They are never in the call that translates."""
    calls = Calls(job)
    job.customer_language = _customer_language(job, calls)
    if not job.customer_language:
        raise Failed("Nothing shows which language the customer writes.")
    if job.is_needless:
        raise Failed(f"The customer writes {job.customer_language_name} too.")
    instructions = prompt_file("translate_reply.md").format(language=job.customer_language_name)
    text, lost, added = _keeping_figures(
        job.original, lambda reminder: calls.ask(instructions + reminder, quoted(job.original))
    )
    if lost:  # staff may be unable to read it, so they could not mend it
        raise Failed(f"The model changed or left out {' · '.join(lost)}, twice. Please try again.")
    _finish(job, text, lost, added)


def _customer_language(job: Translation, calls: Calls) -> str:
    subject = Subject(job.conversation, job.ticket)
    newest = subject.customer_messages.select_related("mail_in").reverse()[:SAMPLES]
    if samples := [each.text_for_agent[:SAMPLE_CHARACTERS] for each in newest]:
        return _language_code(calls.ask(prompt_file("language.md"), quoted(samples[::-1])))
    return _language_code(subject.record.language)


def _language_code(answer: str) -> str:
    """Returns the code that the text consists of, if it is that of a known language."""
    if (found := CODE.fullmatch(answer)) and found[1].lower() != "und":
        code = "-".join(filter(None, [found[1].lower(), (found[2] or "").title()]))
        with suppress(ValueError, UnknownLocaleError):
            Locale.parse(code, sep="-")
            return code
    return ""


def _keeping_figures(original: str, ask: Callable[[str], str]) -> tuple[str, list[str], list[str]]:
    """Returns a translation and the figures that it lost and added, after at most two tries."""
    for reminder in ("", REMINDER):
        text = _unquoted(original, ask(reminder))
        lost, added = differences(original, text)
        if not (lost or added):
            break
    return text, lost, added


def _unquoted(original: str, answer: str) -> str:
    text = answer.strip()
    if text.startswith('"') and not original.startswith('"'):  # it answered as it was asked
        with suppress(ValueError):
            text = services.UNSTORABLE.sub("", json.loads(text)).strip()
    if not text:
        raise Failed("The model gave no translation.")
    return text


def _finish(job: Translation, text: str, lost: list[str], added: list[str]) -> None:
    job.finish(text=text, customer_language=job.customer_language, lost=lost, added=added)
