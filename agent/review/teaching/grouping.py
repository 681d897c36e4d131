"""Groups questions one at a time, so that a group keeps its identity as it grows.

A question joins the group whose members it is most like on average, if that is enough.
benchmarks/question_groups.py measures the two thresholds.
"""

import math
from collections import Counter, defaultdict

import numpy as np

from agent.languages.phrases import words
from agent.search.encoder import Vectors
from agent.search.terms import lexicon

ALIKE_IN_MEANING = 0.5  # the mean cosine of the encoder's vectors
ALIKE_IN_WORDS = 0.4  # the mean cosine of the sets of terms


class Groups:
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
