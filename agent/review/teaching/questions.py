"""Finds the general question, if there is one, that a run failed to answer."""

from collections.abc import Iterator
from datetime import datetime

from django.utils.text import Truncator

from agent.core.codec import load
from agent.core.goal import Goal, Intent, Request
from agent.core.steps import Outcome
from agent.models import OpenQuestion, Run
from agent.search.terms import content_words

LONGEST = 300  # characters, as in an article's title
EARLIER_RUNS = 5
GENERAL = {Intent.HELP, Intent.OPEN}
NO_SUBJECT = {Intent.HUMAN, Intent.GREETING, Intent.THANKS, Intent.ASIDE}


def unread_runs(since: datetime, most: int) -> list[Run]:
    """Returns the newest finished runs that missed a question or handed off about no order."""
    runs = Run.objects.filter(created_at__gte=since, open_question=None, conversation__isnull=False)
    runs = runs.exclude(outcome=Outcome.RUNNING).order_by("-created_at")
    # These are two queries because each has a partial index of its own.
    missed = runs.exclude(missed_question="")[:most]
    handed_off = runs.filter(outcome=Outcome.HANDED_OFF, order_key="")[:most]
    return sorted({*missed, *handed_off}, key=lambda run: run.created_at)[-most:]


def question_of(run: Run) -> OpenQuestion:
    """Returns the run's unsaved question. Its text is empty if no article could have helped."""
    question = OpenQuestion(run=run, conversation_id=run.conversation_id, asked_at=run.created_at)
    # A limit, or a mode in which the agent only drafts, hands off whatever the articles say.
    if run.missed_question or (run.toolset == "customer" and not run.stop):
        text, language = next(_subjects(run), ("", ""))
        question.text, question.language = (
            Truncator(" ".join(text.split())).chars(LONGEST),
            language,
        )
    return question


def _subjects(run: Run) -> Iterator[tuple[str, str]]:
    """Yields what each turn was about, going back past asides. Order business gives ""."""
    earlier = Run.objects.filter(conversation=run.conversation_id, sequence__lt=run.sequence)
    for turns in ([run], earlier.order_by("-sequence")[:EARLIER_RUNS]):
        for turn in (each for each in turns if each.goal):
            goal = load(Goal, turn.goal)
            requests = [each for each in goal.requests if _has_subject(each, goal.language)]
            general = [each.text for each in requests if _is_general(each)]
            if turn.missed_question and (general or (turn.model and turn.route in GENERAL)):
                yield turn.missed_question, goal.language  # as a model put it, if one did
            elif requests:
                yield general[0] if general and not turn.order_key else "", goal.language


def _has_subject(request: Request, language: str) -> bool:
    return _likeliest(request) not in NO_SUBJECT and bool(content_words(request.text, language))


def _is_general(request: Request) -> bool:
    return _likeliest(request) in GENERAL and not (request.orders or request.parcels)


def _likeliest(request: Request) -> Intent:
    return (*request.guesses, request.intent)[0]
