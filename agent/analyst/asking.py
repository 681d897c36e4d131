from datetime import timedelta

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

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
    """Store the question as a run, for the caller to wake."""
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
