"""Groups unanswered questions into topics in the background, and lists the topics for the page."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

import numpy as np
from django.db import IntegrityError, transaction
from django.db.models import Count, F, Max, Q, QuerySet, Window
from django.db.models.functions import RowNumber
from django.utils import timezone

from agent.languages.phrases import words
from agent.models import OpenQuestion, Topic
from agent.review.dashboard.summaries import PERIODS
from agent.review.teaching.questions import question_of, unread_runs
from agent.search.encoder import LANGUAGE, Vectors, encoder
from agent.search.terms import lexicon
from agent.tools.help import current_index
from config.lib.querysets import delete_if_any
from tickets.models import Article, title_key

KEPT_FOR = timedelta(days=max(PERIODS))
READ_AT_ONCE = 500  # runs
COMPARED_WITH = 5000  # of the newest questions
CHECKED_AT_ONCE, CHECKED_QUESTIONS = 100, 5  # topics, and the questions of each
LISTED, SAMPLED, EXAMPLES = 50, 20, 3  # topics, and the questions that are read and shown of each
ALIKE_IN_MEANING = 0.5  # the mean cosine of the encoder's vectors
ALIKE_IN_WORDS = 0.4  # the mean cosine of the sets of terms


class Groups:
    """Groups questions one at a time, so that a group keeps its identity as it grows.

    A question joins the group whose members it is most like on average, if that is enough.
    benchmarks/question_groups.py measures the two thresholds.
    """

    def __init__(self) -> None:
        self._vector_sums: dict[int, Vectors] = {}
        self._vector_counts = Counter[int]()
        self._term_sums: dict[str, dict[int, float]] = defaultdict(lambda: defaultdict(float))
        self._sizes = Counter[int]()

    def add(self, group: int, text: str, language: str, vector: Vectors | None) -> None:
        self._sizes[group] += 1
        for term, weight in _terms(text, language).items():
            self._term_sums[term][group] += weight
        if vector is not None:
            self._vector_sums[group] = self._vector_sums.get(group, 0) + vector
            self._vector_counts[group] += 1

    def nearest(self, text: str, language: str, vector: Vectors | None) -> int | None:
        """Returns the group to join. Words decide where either side has no vector."""
        if vector is not None and self._vector_sums:
            groups = list(self._vector_sums)
            sums = np.array(list(self._vector_sums.values())) @ vector
            means = sums / [self._vector_counts[group] for group in groups]
            if means.max() >= ALIKE_IN_MEANING:
                return groups[int(means.argmax())]
        likeness: dict[int, float] = defaultdict(float)
        for term, weight in _terms(text, language).items():
            for group, total in self._term_sums.get(term, {}).items():
                if vector is None or group not in self._vector_sums:
                    likeness[group] += weight * total / self._sizes[group]
        best = max(likeness, key=likeness.__getitem__, default=None)
        return best if best is not None and likeness[best] >= ALIKE_IN_WORDS else None


def _terms(text: str, language: str) -> dict[str, float]:
    keys = lexicon(language).keys(words(text))
    return {key: 1 / math.sqrt(len(keys)) for key in sorted(keys)}


def refresh() -> None:
    """Groups the new questions, and closes the topics that an article now answers."""
    since = timezone.now() - KEPT_FOR
    delete_if_any(OpenQuestion.objects.filter(asked_at__lt=since))
    delete_if_any(Topic.objects.filter(questions=None))
    if new := [question_of(run) for run in unread_runs(since, READ_AT_ONCE)]:
        _group(new)
    _close_answered(since)


def _group(new: list[OpenQuestion]) -> None:
    groups, model = Groups(), encoder()
    known = OpenQuestion.objects.exclude(topic=None).order_by("-asked_at")[:COMPARED_WITH]
    for old in known if any(each.text for each in new) else ():
        groups.add(old.topic_id or 0, old.text, old.language, _vector(old))
    for question in new:
        if model and question.text and question.language == LANGUAGE:
            question.vector = model.encode([question.text])[0].astype(np.float16).tobytes()
        said = question.text, question.language, _vector(question)
        nearest = groups.nearest(*said)
        try:
            with transaction.atomic():
                if question.text:
                    question.topic_id = nearest or Topic.objects.create().pk
                    Topic.objects.filter(pk=question.topic_id).update(checked_at=None)
                question.save()
        except IntegrityError:
            continue  # its run was erased meanwhile, or another worker has read it
        if question.topic_id:
            groups.add(question.topic_id, *said)


def _vector(question: OpenQuestion) -> Vectors | None:
    if question.vector is None:
        return None
    return np.frombuffer(question.vector, np.float16).astype(np.float32)


def _close_answered(since: datetime) -> None:
    """Closes a topic if the agent would now quote an article for most of its latest questions."""
    now = timezone.now()
    edited = Article.objects.filter(published=True).aggregate(at=Max("updated_at"))["at"]
    if edited is None:
        return
    unchecked = Q(topic__checked_at=None) | Q(topic__checked_at__lt=edited)
    largest = _ranked(open_questions(since).filter(unchecked))[:CHECKED_AT_ONCE]
    if not (due := [row["topic"] for row in largest]):
        return
    index, model = current_index(), encoder()
    for topic, questions in _newest(open_questions(since), due, CHECKED_QUESTIONS).items():
        found = [index.search(each.text, each.language, model) for each in questions]
        if 2 * sum(bool(each and each.is_sure) for each in found) > len(found):
            OpenQuestion.objects.filter(topic=topic).update(is_answered=True)
    Topic.objects.filter(pk__in=due).update(checked_at=now)


def open_questions(since: datetime, *, dismissed: bool = False) -> QuerySet[OpenQuestion]:
    """A question that is missed after its topic's article was saved opens the topic again."""
    asked = OpenQuestion.objects.filter(asked_at__gte=since, is_answered=False)
    return asked.filter(topic__is_dismissed=dismissed).exclude(
        topic__article__published=True, topic__article__updated_at__gte=F("asked_at")
    )


@dataclass(frozen=True)
class ListedTopic:
    topic: Topic
    conversations: int
    last: datetime
    questions: list[OpenQuestion]  # each wording once, and the best title first

    @property
    def examples(self) -> list[OpenQuestion]:
        return self.questions[:EXAMPLES]


def listed(since: datetime, *, dismissed: bool = False) -> list[ListedTopic]:
    """Returns the topics that came up in the most conversations."""
    asked = open_questions(since, dismissed=dismissed)
    rows = {row["topic"]: row for row in _ranked(asked)[:LISTED]}
    topics = Topic.objects.select_related("article").defer("article__body").in_bulk(rows)
    newest = _newest(asked, list(rows), SAMPLED)
    return [
        ListedTopic(topics[pk], row["conversations"], row["last"], wordings(newest[pk]))
        for pk, row in rows.items()
        if pk in topics and newest[pk]
    ]


def wordings(questions: Sequence[OpenQuestion]) -> list[OpenQuestion]:
    """Returns each wording once. The commonest leads, and then a short, whole question."""
    counts = Counter(title_key(each.text) for each in questions)

    def rank(question: OpenQuestion) -> tuple[int, bool, bool, int]:
        text = question.text
        return -counts[title_key(text)], text[-1:] not in "?？", text[:1].islower(), len(text)

    first: dict[str, OpenQuestion] = {}
    for question in sorted(questions, key=rank):
        first.setdefault(title_key(question.text), question)
    return list(first.values())


def _ranked(questions: QuerySet[OpenQuestion]) -> "QuerySet[OpenQuestion, Any]":
    counted = questions.values("topic").annotate(
        conversations=Count("conversation", distinct=True), last=Max("asked_at")
    )
    return counted.order_by("-conversations", "-last")


def _newest(
    questions: QuerySet[OpenQuestion], topics: list[int], most: int
) -> dict[int, list[OpenQuestion]]:
    place = Window(RowNumber(), partition_by="topic", order_by="-asked_at")
    placed = questions.filter(topic__in=topics).annotate(place=place).filter(place__lte=most)
    found: dict[int, list[OpenQuestion]] = defaultdict(list)
    for question in placed.defer("vector").order_by("-asked_at"):
        found[question.topic_id or 0].append(question)
    return found
