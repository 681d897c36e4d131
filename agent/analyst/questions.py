"""Stores a manager's question as a run, and matches it to the saved questions in saved.toml."""

import re
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta
from functools import cache
from importlib import resources

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone
from rapidfuzz.distance import OSA

from agent.core.codec import dump
from agent.core.facts import Principal
from agent.models import Analysis
from tickets.conversations import card_numbers
from tickets.conversations.services import UNSTORABLE
from tickets.inbox.staff import record
from tickets.limits import Limit

LONGEST_QUESTION = 500
QUESTIONS = Limit("analyst", 60, timedelta(hours=1))


class BadQuestion(Exception):
    pass


@transaction.atomic
def ask(staff: User, text: str) -> Analysis:
    """Stores the question as a run. The caller must wake a worker for it."""
    question, now = " ".join(UNSTORABLE.sub("", text).split()), timezone.now()
    if not question:
        raise BadQuestion("Type a question, or pick a saved one.")
    if len(question) > LONGEST_QUESTION:
        raise BadQuestion(f"A question can be at most {LONGEST_QUESTION} characters long.")
    if not QUESTIONS.take(staff.pk, now):
        raise BadQuestion(f"You can ask {QUESTIONS.times} questions an hour. Try again later.")
    analysis = Analysis.objects.create(
        trigger="question",
        toolset="analyst",
        question=card_numbers.mask(question),
        asked_by=staff,
        principal=dump(Principal()),
        clock=now,
        playbooks=settings.DESKHAND_PLAYBOOKS,
    )
    record(staff, analysis, "Asked the analyst.")
    return analysis


FILLER = re.compile(
    r"\b(?:a|an|the|of|for|in|on|over|by|per|each|is|are|was|were|do|does|did|has|have|been|"
    r"we|our|us|me|my|i|you|s|show|give|tell|see|what|which|how|please|can|could)\b"
)
SHORTEST_WITH_A_TYPO = 5


@dataclass(frozen=True)
class SavedQuestion:
    """A question with ready-made SQL, so that it needs no model."""

    name: str
    text: str
    also: Sequence[str]  # other ways to ask it
    sql: str
    chart: Mapping[str, str]
    note: str = ""  # what the figures leave out


@cache
def saved_questions() -> list[SavedQuestion]:
    listed = tomllib.loads((resources.files(__package__) / "saved.toml").read_text("utf-8"))
    return [SavedQuestion(name, **fields) for name, fields in listed.items()]


def matching(question: str) -> SavedQuestion | None:
    """Finds the saved question that differs only in word order, filler words or typos.

    Any other difference could change what is being asked.
    """
    typed = _words(question)
    for saved in saved_questions():
        for words in map(_words, (saved.text, *saved.also)):
            if _covers(words, typed) and _covers(typed, words):
                return saved
    return None


def _words(text: str) -> set[str]:
    words = re.findall(r"\w+", FILLER.sub(" ", text.casefold()))
    return {word.removesuffix("s") for word in words}


def _covers(words: set[str], others: set[str]) -> bool:
    return all(any(_is_like(word, other) for word in words) for other in others)


def _is_like(one: str, other: str) -> bool:
    typos = 1 if min(len(one), len(other)) >= SHORTEST_WITH_A_TYPO else 0
    return OSA.distance(one, other) <= typos
