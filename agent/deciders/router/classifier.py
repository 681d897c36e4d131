"""Labels one stretch of text, by kernel ridge regression on the examples."""

import threading
from collections import Counter
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from agent.core.goal import Intent
from agent.deciders.language import detect_language
from agent.deciders.router.corpus import ASIDE, LABELS, Example, Label, built_in
from agent.deciders.router.meanings import kept_vectors
from agent.deciders.router.ngrams import Ngrams
from agent.deciders.router.wording import Speller, plain, without_declined
from agent.encoder import Encoder, Vectors

RIDGE = 0.1
SHOP_RIDGE = 0.005  # a shop's example is a correction, so the fit may not smooth it away
MEANING_SHARE = 0.5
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
        shops = {without_declined(each.text): each.intent for each in extra}
        shops.pop("", None)
        kept = [text not in shops for text in ours]
        labelled = {text: label for text, label in ours.items() if text not in shops} | shops
        texts = list(labelled)

        written = [text for text, _ in built_in()] + [each.text for each in extra]
        words = Counter(plain(" ".join(written)).split())
        self.speller = Speller(word for word, _ in words.most_common())
        self._shops = list(shops.values())
        self._encoder = encoder
        self._ngrams = Ngrams(texts)
        likeness = self._ngrams.mutual_likeness()
        if encoder:
            added = [encoder.encode([text]) for text in shops]
            self._vectors = np.vstack([kept_vectors(encoder, list(ours))[kept], *added])
            likeness = _blend(likeness, self._vectors @ self._vectors.T)

        ridge = np.array([SHOP_RIDGE if text in shops else RIDGE for text in texts], np.float32)
        wanted = np.array([[own == label for label in LABELS] for own in labelled.values()])
        self._weights = np.linalg.solve(_kernel(likeness) + np.diag(ridge), wanted.astype("f"))

    def read(self, text: str) -> Reading:
        words = without_declined(self.speller.mend(text))
        if not words:
            return Reading(ASIDE, is_sure=True)
        likeness = self._ngrams.likeness(words)
        if self._encoder:
            likeness = _blend(likeness, self._vectors @ self._encoder.encode([words])[0])
        scores = _kernel(likeness) @ self._weights
        best = LABELS[scores.argmax()]
        rival = max(
            score
            for label, score in zip(LABELS, scores, strict=True)
            if _route(label) != _route(best)
        )
        return Reading(best, bool(scores.max() >= max(SURE, rival + LEAD)))

    def shops_answer(self, text: str) -> Intent | None:
        """The intent of the shop's own example, if the text all but repeats one."""
        if not self._shops:
            return None
        words = without_declined(self.speller.mend(text))
        likeness = self._ngrams.likeness(words)[-len(self._shops) :]
        return self._shops[likeness.argmax()] if likeness.max() >= SAME_MESSAGE else None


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
