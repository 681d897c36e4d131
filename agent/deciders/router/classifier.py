"""Labels one stretch of text, by kernel ridge regression on the examples."""

import threading
from collections import Counter
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from agent.core.goal import Intent
from agent.deciders.language import detect_language
from agent.deciders.router.clauses import clauses
from agent.deciders.router.corpus import ASIDE, CHANGES, LABELS, Example, Label, built_in
from agent.deciders.router.meanings import kept_vectors
from agent.deciders.router.ngrams import Ngrams
from agent.deciders.router.wording import Speller, only_declines, plain, without_declined
from agent.encoder import Encoder, Vectors

RIDGE = 0.1
SHOP_RIDGE = 0.005  # a shop's example is a correction, so the fit may not smooth it away
MEANING_SHARE = 0.5
OBVIOUS = 0.65  # by letters alone, which spares the encoder its milliseconds
SURE = 0.4
LEAD = 0.12
SAME_MESSAGE = 0.85


@dataclass(frozen=True)
class Reading:
    likeliest: Label
    is_sure: bool

    @property
    def intent(self) -> Intent:
        return self.likeliest if self.is_sure and self.likeliest != ASIDE else Intent.OPEN


class Classifier:
    """With an encoder it is fitted on, and fit for, English alone."""

    def __init__(self, extra: tuple[Example, ...], encoder: Encoder | None) -> None:
        ours = {without_declined(text): label for text, label in built_in("en" if encoder else "*")}
        shops = {words: each for each in extra if (words := without_declined(each.text))}
        standing = {words: label for words, label in ours.items() if words not in shops}
        labels = [*standing.values(), *(each.intent for each in shops.values())]
        ridges = [RIDGE] * len(standing) + [SHOP_RIDGE] * len(shops)

        self._shops = list(shops.values())
        self._speller = _speller(extra)
        self._encoder = encoder
        self._ngrams = Ngrams([*standing, *shops])
        likeness = self._ngrams.mutual_likeness()
        self._by_letters = _fit(likeness, labels, ridges)
        if encoder:
            kept = kept_vectors(encoder, list(ours))[[words in standing for words in ours]]
            added = [kept_vectors(encoder, list(shops))] if shops else []
            self._vectors = np.vstack([kept, *added])
            self._by_both = _fit(_blend(likeness, self._vectors @ self._vectors.T), labels, ridges)

    def read(self, text: str) -> Reading:
        words = self._words(text)
        if not words:
            return Reading(ASIDE, is_sure=True)
        scores = dict(zip(LABELS, self._scores(words).tolist(), strict=True))
        best = max(scores, key=scores.__getitem__)
        if best in CHANGES and only_declines(words):
            return Reading(Intent.OPEN, is_sure=True)
        rival = max(score for label, score in scores.items() if _route(label) != _route(best))
        return Reading(best, scores[best] >= max(SURE, rival + LEAD))

    def shops_answer(self, text: str) -> Intent | None:
        """The intent of the shop's own example, if the text all but repeats it and adds nothing."""
        if not self._shops:
            return None
        words = self._words(text)
        likeness = self._ngrams.likeness(words)[-len(self._shops) :]
        nearest = self._shops[likeness.argmax()]
        if likeness.max() < SAME_MESSAGE or len(clauses(text)) > len(clauses(nearest.text)):
            return None
        if only_declines(words) != only_declines(without_declined(nearest.text)):
            return None
        return nearest.intent

    def _words(self, text: str) -> str:
        return without_declined(self._speller.mend(text))

    def _scores(self, words: str) -> Vectors:
        likeness = self._ngrams.likeness(words)
        scores = _kernel(likeness) @ self._by_letters
        if not self._encoder or scores.max() >= OBVIOUS:
            return scores
        by_meaning = self._vectors @ self._encoder.encode([words])[0]
        return _kernel(_blend(likeness, by_meaning)) @ self._by_both


def _speller(extra: tuple[Example, ...]) -> Speller:
    written = [text for text, _ in built_in()] + [each.text for each in extra]
    return Speller(word for word, _ in Counter(plain(" ".join(written)).split()).most_common())


def _fit(likeness: Vectors, labels: list[Label], ridges: list[float]) -> Vectors:
    wanted = np.array([[own == label for label in LABELS] for own in labels], dtype=np.float32)
    kernel = _kernel(likeness)
    kernel[np.diag_indices_from(kernel)] += ridges
    return np.linalg.solve(kernel, wanted).astype(np.float32)


def _route(label: Label) -> str:
    return ASIDE if label == ASIDE else label.route


def _blend(by_letters: Vectors, by_meaning: Vectors) -> Vectors:
    return by_letters * np.float32(1 - MEANING_SHARE) + by_meaning * np.float32(MEANING_SHARE)


def _kernel(likeness: Vectors) -> Vectors:
    """The square lets words count in combination: "cancel" with "order", not with "newsletter"."""
    return likeness * (1 + likeness) / np.float32(2)


def may_be_english(text: str) -> bool:
    language = detect_language(text)
    return language == "en" or (language is None and text.isascii())


def fitted(extra: tuple[Example, ...], encoder: Encoder | None) -> Classifier:
    with _FITTING:
        return _fitted(extra, encoder)


_FITTING = threading.Lock()
_fitted = lru_cache(maxsize=4)(Classifier)
