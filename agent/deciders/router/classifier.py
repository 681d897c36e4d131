"""Guesses a message's intent by kernel ridge regression on each pack's `examples.toml`.

Texts are compared by their n-grams and, in English, by the sentence encoder's vectors.
"""

import math
import re
import threading
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache, lru_cache
from itertools import pairwise, product
from pathlib import Path

import numpy as np
from django.conf import settings

from agent.core.goal import Intent
from agent.languages import codes, pack_file
from agent.languages.phrases import without_marks, words
from agent.search.encoder import LANGUAGE, Encoder, Vectors, encoder
from agent.search.meaning_index import cached_vectors

SIZES = (3, 4)
DAMPING = 10  # among so few examples, a word seen once is no more telling than one seen often
BLOCK = 1024  # n-grams multiplied at a time, which bounds the memory that a fit needs
EMAIL_OR_LINK = re.compile(r"(?<![\w.+-])[\w.+-]+@[\w.-]+|https?://\S+", re.ASCII)

Terms = tuple[str, ...]

RIDGE = 0.3
SHOP_RIDGE = 0.005  # a shop's example is a correction, so the fit may not smooth it away
MEANING_SHARE = 0.5
WEAKEST = 0.08  # the lowest score of a guess
SURE = 0.6  # the lowest score of a sure guess
LEAD = 0.45  # and its least lead over the next one
CLOSE = 0.8  # how like a known word a misspelt one must be
LONGEST = 1000  # characters read; a request comes early in a message


@dataclass(frozen=True)
class Example:
    text: str
    intent: Intent


@cache
def built_in(language: str = "*") -> tuple[tuple[str, Intent], ...]:
    """Returns the text and intent of each example in one language, or in all."""
    if language == "*":
        return tuple(dict.fromkeys(each for code in codes() for each in built_in(code)))
    return tuple(
        (line, Intent(name))
        for name, listing in pack_file(language, "examples").items()
        for line in listing.splitlines()
        if line.strip()
    )


def terms(text: str) -> Terms:
    """Returns the text's words, without accents, apostrophes, numbers, links or addresses."""
    said = words(re.sub("['’]", "", EMAIL_OR_LINK.sub(" ", text)))
    return tuple(without_marks(word) for word in said if word.isalpha())


class Ngrams:
    """Compares texts by the cosine of their TF-IDF character and word n-grams."""

    def __init__(self, texts: Sequence[Terms]) -> None:
        holders = defaultdict(list)
        for row, text in enumerate(texts):
            for gram in _grams(text):
                holders[gram].append(row)
        self._size = len(texts)
        self._rows = {gram: np.array(rows, dtype=np.int32) for gram, rows in holders.items()}
        self._weights = {gram: self._weight(len(rows)) for gram, rows in holders.items()}
        self._lengths = np.sqrt(self._overlap(list(holders))).clip(min=1)

    def similarity(self, text: Terms) -> Vectors:
        """Returns the text's cosine with each fitted text. Unknown words lower them all."""
        grams = _grams(text)
        length = sum(self._weights.get(gram) or self._weight(1) for gram in grams) ** 0.5
        overlap = self._overlap([gram for gram in grams if gram in self._rows])
        overlap /= self._lengths * max(length, 1)
        return overlap

    def mutual_similarity(self) -> Vectors:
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
    grams = {*said, *(f"{first}+{second}" for first, second in pairwise(said))}
    for word, size in product(said, SIZES):
        padded = f" {word} "
        grams.update(f"~{padded[at : at + size]}" for at in range(len(padded) - size + 1))
    return grams


@dataclass(frozen=True)
class Guess:
    intent: Intent
    score: float
    is_sure: bool


class Classifier:
    """Scores each intent. It is fitted on one language's examples and the shop's own."""

    def __init__(self, language: str, extra: tuple[Example, ...], model: Encoder | None) -> None:
        shops = {terms(each.text): (each.text, each.intent) for each in extra if terms(each.text)}
        ours = [(text, intent) for text, intent in built_in(language) if terms(text) not in shops]
        texts, labels = zip(*ours, *shops.values(), strict=True)

        self._encoder = model
        self._known = _known_words(language).union(*shops)
        self._ngrams = Ngrams([terms(text) for text in texts])
        similarity = self._ngrams.mutual_similarity()
        if model:
            self._vectors = kept_vectors(model, texts)
            similarity = _blend(similarity, self._vectors @ self._vectors.T)
        kernel = _kernel(similarity)
        kernel[np.diag_indices_from(kernel)] += [RIDGE] * len(ours) + [SHOP_RIDGE] * len(shops)
        wanted = np.array([[own is each for each in Intent] for own in labels], dtype=np.float32)
        self._weights = np.linalg.solve(kernel, wanted).astype(np.float32)

    def scores(self, text: str) -> dict[Intent, float]:
        text = re.sub(r"\b[a-zA-Z]{5,20}\b", lambda match: self._respelt(match[0]), text)
        similarity = self._ngrams.similarity(terms(text))
        if self._encoder:
            similarity = _blend(similarity, self._vectors @ self._encoder.encode([text])[0])
        return dict(zip(Intent, (_kernel(similarity) @ self._weights).tolist(), strict=True))

    def _respelt(self, typed: str) -> str:
        word = typed.lower()
        if word in self._known:
            return typed
        alike = [each for each in self._known if each[0] == word[0]]
        return next(iter(get_close_matches(word, alike, n=1, cutoff=CLOSE)), typed)


def guesses(text: str, examples: tuple[Example, ...] = ()) -> tuple[Guess, ...]:
    """Returns the message's likely intents, best first. `examples` are the shop's own."""
    text = text[:LONGEST]
    if not terms(text):
        return ()
    scores = fitted(_language(text), examples).scores(text)
    best, second, *_ = ranked = sorted(scores, key=scores.__getitem__, reverse=True)
    is_sure = scores[best] >= max(SURE, scores[second] + LEAD)
    return tuple(
        Guess(intent, scores[intent], is_sure and intent is best)
        for intent in ranked
        if scores[intent] >= WEAKEST
    )


def fitted(language: str, examples: tuple[Example, ...]) -> Classifier:
    model = encoder() if language == LANGUAGE else None
    with _FITTING:
        return _fitted(language, examples, model)


_FITTING = threading.Lock()
_fitted = lru_cache(maxsize=16)(Classifier)


def _language(text: str) -> str:
    """Returns the pack whose examples hold most of the text's words. English wins a tie."""
    said = terms(text)
    return max(codes(), key=lambda code: sum(word in _known_words(code) for word in said))


@cache
def _known_words(language: str) -> frozenset[str]:
    return frozenset(terms(" ".join(text for text, _ in built_in(language))))


def _blend(by_letters: Vectors, by_meaning: Vectors) -> Vectors:
    return by_letters * np.float32(1 - MEANING_SHARE) + by_meaning * np.float32(MEANING_SHARE)


def _kernel(similarity: Vectors) -> Vectors:
    """Adds a square so that word pairs count: "cancel" with "order", not with "newsletter"."""
    return similarity * (1 + similarity) / np.float32(2)


def kept_vectors(encoder: Encoder, texts: Sequence[str]) -> Vectors:
    """Returns the examples' vectors, from a file if it can, since encoding them takes seconds."""
    vectors = cached_vectors(encoder, texts, Path(settings.DATA_DIR) / "router" / "examples.npz")
    return np.array([vectors[text] for text in texts])
