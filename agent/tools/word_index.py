"""Matching by words: how much of a question a passage holds, and how strongly (BM25)."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from rapidfuzz import process
from rapidfuzz.distance import OSA

from agent.tools.terms import Term, content_words, forms, is_unspaced, terms, with_synonyms

Scores = NDArray[np.float64]  # one for each passage

K1, B = 1.2, 0.75
HEADING_COUNTS_AS = 3  # mentions in the text
ONLY_MENTIONED = 0.7  # a word in the text says less about the topic than one in a heading
IN_PASSING = 0.85  # and one or two such words, with none in a heading, say less again
SHORTEST_TYPO = 5  # one letter turns a shorter word into too many others


@dataclass(frozen=True)
class WordScores:
    # From 0 to 1. It ignores how rare a word is, so it means the same with 1 article or 500.
    coverage: Scores
    relevance: Scores  # BM25, as a share of the most that this question could score


class WordIndex:
    def __init__(self, passages: Sequence[tuple[Sequence[str], str]]) -> None:
        """Each passage is its headings and its text."""
        self._counts: dict[str, Counter[int]] = defaultdict(Counter)
        self._headings: dict[str, set[int]] = defaultdict(set)
        self._short_headings: dict[str, set[int]] = defaultdict(set)
        vocabulary: set[str] = set()
        lengths = []
        for place, (headings, text) in enumerate(passages):
            for heading in headings:
                self._add_heading(content_words(heading), place)
            named, said = content_words("\n".join(headings)), content_words(text)
            for form in (form for word in named * HEADING_COUNTS_AS + said for form in forms(word)):
                self._counts[form][place] += 1
            vocabulary.update(named, said)
            lengths.append(len("".join(named + said)) + 1)
        self._vocabulary = sorted(word for word in vocabulary if not is_unspaced(word))
        self._damping = K1 * (1 - B + B * np.array(lengths) / np.mean(lengths or [1]))

    def _add_heading(self, words: list[str], place: int) -> None:
        for form in (form for word in words for form in forms(word)):
            self._headings[form].add(place)
            if len(words) <= 2:
                self._short_headings[form].add(place)

    def score(self, question: str) -> WordScores:
        words = map(self._respelt, content_words(question))
        wanted = {term for word in words for term in terms(word)}
        size = len(self._damping)
        if not wanted:
            return WordScores(np.zeros(size), np.zeros(size))
        counts = np.array([self._count(term) for term in wanted])
        if len(wanted) == 1:  # one word names a topic only if it is itself half of a heading
            named = np.array([self._is_named(term, self._short_headings) for term in wanted])
        else:
            named = np.array([self._is_named(with_synonyms(t), self._headings) for t in wanted])
        coverage = np.where(named, 1, ONLY_MENTIONED * (counts > 0)).mean(axis=0)
        if len(wanted) <= 2:
            coverage[~named.any(axis=0)] *= IN_PASSING
        holders = np.count_nonzero(counts, axis=1)
        rarity = np.log(1 + (size - holders + 0.5) / (holders + 0.5))
        return WordScores(coverage, rarity @ (counts / (counts + self._damping)) / rarity.sum())

    def _count(self, term: Term) -> Scores:
        counts = np.zeros(len(self._damping))
        for form in term:
            for place, count in self._counts.get(form, Counter()).items():
                counts[place] = max(counts[place], count)
        return counts

    def _is_named(self, term: Term, headings: dict[str, set[int]]) -> NDArray[np.bool_]:
        named = np.zeros(len(self._damping), dtype=bool)
        named[[place for form in term for place in headings.get(form, ())]] = True
        return named

    def _respelt(self, word: str) -> str:
        is_known = any(form in self._counts for t in terms(word) for form in with_synonyms(t))
        if is_known or len(word) < SHORTEST_TYPO or not word.isalpha():
            return word
        for typed in (word, word.removesuffix("s")):
            near = process.extract(typed, self._vocabulary, scorer=OSA.distance, score_cutoff=1)
            if meant := next((other for other, _, _ in near if other[0] == word[0]), None):
                return meant
        return word
