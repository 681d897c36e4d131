"""Guesses what a message asks for, by kernel ridge regression on the examples."""

import re
import threading
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache, lru_cache

import numpy as np

from agent.core.goal import Intent
from agent.deciders.router.corpus import Example, built_in
from agent.deciders.router.meanings import kept_vectors
from agent.deciders.router.ngrams import Ngrams, terms
from agent.languages import DEFAULT, codes
from agent.search.encoder import Encoder, Vectors, encoder

RIDGE = 0.3
SHOP_RIDGE = 0.005  # a shop's example is a correction, so the fit may not smooth it away
MEANING_SHARE = 0.5
WEAKEST = 0.08
SURE = 0.6
LEAD = 0.45
CLOSE = 0.8  # how like a known word a misspelt one must be
LONGEST = 1000  # characters read; a request comes early in a message


@dataclass(frozen=True)
class Guess:
    intent: Intent
    score: float
    is_sure: bool


class Classifier:
    """Fitted on one language's examples and the shop's own."""

    def __init__(self, language: str, extra: tuple[Example, ...], model: Encoder | None) -> None:
        ours = built_in(language)
        shops = {terms(each.text): each for each in extra if terms(each.text)}
        standing = [row for row, (text, _) in enumerate(ours) if terms(text) not in shops]
        labels = [ours[row][1] for row in standing] + [each.intent for each in shops.values()]

        self._encoder = model
        self._known = _known_words(language).union(*shops)
        self._ngrams = Ngrams([*(terms(ours[row][0]) for row in standing), *shops])
        likeness = self._ngrams.mutual_likeness()
        if model:
            kept = kept_vectors(model, [text for text, _ in ours])[standing]
            added = [kept_vectors(model, [each.text for each in shops.values()])] if shops else []
            self._vectors = np.vstack([kept, *added])
            likeness = _blend(likeness, self._vectors @ self._vectors.T)
        kernel = _kernel(likeness)
        kernel[np.diag_indices_from(kernel)] += [RIDGE] * len(standing) + [SHOP_RIDGE] * len(shops)
        wanted = np.array([[own is each for each in Intent] for own in labels], dtype=np.float32)
        self._weights = np.linalg.solve(kernel, wanted).astype(np.float32)

    def scores(self, text: str) -> dict[Intent, float]:
        text = re.sub(r"\b[a-zA-Z]{5,20}\b", lambda match: self._respelt(match[0]), text)
        likeness = self._ngrams.likeness(terms(text))
        if self._encoder:
            likeness = _blend(likeness, self._vectors @ self._encoder.encode([text])[0])
        return dict(zip(Intent, (_kernel(likeness) @ self._weights).tolist(), strict=True))

    def _respelt(self, typed: str) -> str:
        word = typed.lower()
        if word in self._known:
            return typed
        alike = [each for each in self._known if each[0] == word[0]]
        return next(iter(get_close_matches(word, alike, n=1, cutoff=CLOSE)), typed)


def guesses(text: str, examples: tuple[Example, ...] = ()) -> tuple[Guess, ...]:
    """What the message may ask for, best first. `examples` are the shop's own."""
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
    model = encoder() if language == DEFAULT else None  # the encoder knows only English
    with _FITTING:
        return _fitted(language, examples, model)


_FITTING = threading.Lock()
_fitted = lru_cache(maxsize=16)(Classifier)


def _language(text: str) -> str:
    """The pack whose examples hold most of the text's words. English wins a tie."""
    said = terms(text)
    return max(codes(), key=lambda code: sum(word in _known_words(code) for word in said))


@cache
def _known_words(language: str) -> frozenset[str]:
    return frozenset(terms(" ".join(text for text, _ in built_in(language))))


def _blend(by_letters: Vectors, by_meaning: Vectors) -> Vectors:
    return by_letters * np.float32(1 - MEANING_SHARE) + by_meaning * np.float32(MEANING_SHARE)


def _kernel(likeness: Vectors) -> Vectors:
    """The square lets words count in combination: "cancel" with "order", not with "newsletter"."""
    return likeness * (1 + likeness) / np.float32(2)
