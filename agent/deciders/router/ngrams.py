"""How alike two texts are in their letters and words: the cosine of TF-IDF n-grams."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain, pairwise

import numpy as np

from agent.languages.phrases import without_marks, words
from agent.search.encoder import Vectors

SIZES = (3, 4)
DAMPING = 10  # among so few examples, a word seen once is no more telling than one seen often
BLOCK = 1024  # n-grams multiplied at a time, which bounds the memory that a fit needs
EMAIL_OR_LINK = re.compile(r"(?<![\w.+-])[\w.+-]+@[\w.-]+|https?://\S+", re.ASCII)

Terms = tuple[str, ...]


def terms(text: str) -> Terms:
    """The text's words, without accents, apostrophes, numbers, links or email addresses."""
    said = words(re.sub("['’]", "", EMAIL_OR_LINK.sub(" ", text)))
    return tuple(without_marks(word) for word in said if word.isalpha())


class Ngrams:
    def __init__(self, texts: Sequence[Terms]) -> None:
        holders = defaultdict(list)
        for row, text in enumerate(texts):
            for gram in _grams(text):
                holders[gram].append(row)
        self._size = len(texts)
        self._rows = {gram: np.array(rows, dtype=np.int32) for gram, rows in holders.items()}
        self._weights = {gram: self._weight(len(rows)) for gram, rows in holders.items()}
        self._lengths = np.sqrt(self._overlap(list(holders))).clip(min=1)

    def likeness(self, text: Terms) -> Vectors:
        """One cosine for each fitted text. Unknown words lower them all."""
        grams = _grams(text)
        length = sum(self._weights.get(gram) or self._weight(1) for gram in grams) ** 0.5
        overlap = self._overlap([gram for gram in grams if gram in self._rows])
        overlap /= self._lengths * max(length, 1)
        return overlap

    def mutual_likeness(self) -> Vectors:
        shared = [gram for gram, rows in self._rows.items() if len(rows) > 1]
        total = np.zeros((self._size, self._size), dtype=np.float32)
        for start in range(0, len(shared), BLOCK):
            block = np.zeros((BLOCK, self._size), dtype=np.float32)
            for line, gram in zip(block, shared[start : start + BLOCK], strict=False):
                line[self._rows[gram]] = self._weights[gram] ** 0.5
            total += block.T @ block
        total /= np.outer(self._lengths, self._lengths)
        np.fill_diagonal(total, 1)
        return total

    def _weight(self, holders: int) -> float:
        return (1 + math.log(self._size / (holders + DAMPING))) ** 2

    def _overlap(self, grams: list[str]) -> Vectors:
        if not grams:
            return np.zeros(self._size, dtype=np.float32)
        rows = [self._rows[gram] for gram in grams]
        weights = np.repeat([self._weights[gram] for gram in grams], [len(each) for each in rows])
        return np.bincount(np.concatenate(rows), weights, self._size).astype(np.float32)


def _grams(said: Terms) -> set[str]:
    pairs = (f"{first}+{second}" for first, second in pairwise(said))
    return {*said, *chain.from_iterable(map(_word_grams, said)), *pairs}


@lru_cache(maxsize=4096)
def _word_grams(word: str) -> tuple[str, ...]:
    padded = f" {word} "
    return tuple(
        f"~{padded[at : at + size]}" for size in SIZES for at in range(len(padded) - size + 1)
    )
