"""Which passages answer a question, if any. benchmarks/help_search.py measures the thresholds."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from agent.core.facts import Passage
from agent.encoder import Encoder
from agent.tools.meaning_index import MeaningIndex
from agent.tools.terms import looks_english
from agent.tools.word_index import Scores, WordIndex
from tickets.articles.sections import sections
from tickets.models import Article

MOST_PASSAGES = 3
ENOUGH_BY_WORDS = 0.68  # two words of three are too few: "change my email address"
ENOUGH_WITH_MEANING = 0.58
WEIGHT_OF_MEANING = 0.7
WEIGHT_OF_RELEVANCE = 0.5


@dataclass(frozen=True)
class Entry:
    passage: Passage
    headings: tuple[str, ...]  # what it says that it is about
    is_english: bool

    @property
    def meanings(self) -> tuple[str, ...]:
        # To an English encoder, any two texts in another language look alike.
        whole = f"{self.passage.title}. {self.passage.text}"
        return (*self.headings, whole) if self.is_english else ()


class Ranking:
    def __init__(self, articles: Iterable[Article]) -> None:
        entries = [entry for article in articles for entry in _entries(article)]
        self._passages = [entry.passage for entry in entries]
        self._is_english = np.array([entry.is_english for entry in entries], dtype=bool)
        self._words = WordIndex([(entry.headings, entry.passage.text) for entry in entries])
        self._meanings = MeaningIndex([entry.meanings for entry in entries])

    def best(self, question: str, encoder: Encoder | None) -> list[Passage]:
        words = self._words.score(question)
        margin: Scores = words.coverage - ENOUGH_BY_WORDS
        if encoder and (closeness := self._meanings.score(question, encoder)) is not None:
            both = WEIGHT_OF_MEANING * closeness + (1 - WEIGHT_OF_MEANING) * words.coverage
            margin = np.where(self._is_english, both - ENOUGH_WITH_MEANING, margin)
        order = np.argsort(-(margin + WEIGHT_OF_RELEVANCE * words.relevance), kind="stable")
        return [self._passages[place] for place in order[margin[order] >= 0][:MOST_PASSAGES]]


def _entries(article: Article) -> list[Entry]:
    is_english = looks_english("\n".join([article.title, *article.questions, article.body]))
    return [
        Entry(
            Passage(title=article.title, text=section.text, url=article.url, article=article.pk),
            tuple(filter(None, [article.title, section.heading, *article.questions])),
            is_english,
        )
        for section in sections(article.body)
    ]
