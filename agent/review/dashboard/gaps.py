"""The questions that no article answered. Read from the runs, so they go when those do."""

from dataclasses import dataclass
from datetime import datetime

from django.db.models import Count, Max
from django.db.models.functions import Lower
from django.utils.text import Truncator

from agent.models import Run
from tickets.models import Article, title_key

SHOWN = 10
LONGEST_TITLE = 300


@dataclass(frozen=True)
class Gap:
    question: str
    times: int
    last_asked: datetime
    article: Article | None  # one that has since been given this question


def commonest(since: datetime) -> list[Gap]:
    missed = Run.objects.filter(created_at__gte=since, conversation__isnull=False)
    alike = missed.exclude(missed_question="").values(alike=Lower("missed_question"))
    rows = alike.annotate(
        text=Max("missed_question"),
        times=Count("conversation", distinct=True),
        last=Max("created_at"),
    )
    edited = Article.objects.filter(published=True, updated_at__gte=since).defer("body")
    articles = {title_key(asks): each for each in edited for asks in (each.title, *each.questions)}
    gaps = []
    for row in rows.order_by("-times", "-last")[:SHOWN]:
        question = Truncator(" ".join(row["text"].split())).chars(LONGEST_TITLE)
        gaps.append(Gap(question, row["times"], row["last"], articles.get(title_key(question))))
    return gaps
