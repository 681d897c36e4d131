"""Matching by words: how much of a question a section holds, and how much of its heading."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from rapidfuzz import process
from rapidfuzz.distance import OSA

from agent.languages.phrases import without_marks
from agent.search.entries import COST, ELSEWHERE_IN_PASSAGE, IN_TEXT, Entry
from agent.search.terms import COUNTRY, GROUP, Lexicon, is_unspaced

Scores = NDArray[np.float64]  # one for each section

INTERNATIONAL = GROUP + "international"
# These are asked about any subject in a shop, and name no subject themselves.
ASPECTS = frozenset({COST, GROUP + "time", GROUP + "order"})
ASPECT_WEIGHT = 0.6
UNKNOWN_WEIGHT = 0.5  # of a term that no article has, which in a chatty message is most of them
SHORTEST_TYPO = 5  # one letter turns a shorter word into too many others
SHORTEST_DOUBLE_TYPO = 9


@dataclass(frozen=True)
class WordScores:
    """Each is from 0 to 1, and means the same with 1 article or 500."""

    coverage: Scores  # of the question, by where its terms are found; rare terms weigh more
    held: Scores  # the share of the question that the section has at all
    fit: Scores  # the share of the closest title, heading or other way to ask that is asked


class WordIndex:
    def __init__(self, entries: Sequence[Entry], lexicon: Lexicon) -> None:
        self._lexicon, self._size = lexicon, len(entries)
        self._strengths: dict[str, dict[int, float]] = defaultdict(dict)
        self._names: dict[str, list[tuple[int, frozenset[str]]]] = defaultdict(list)
        self._spellings = set(lexicon.spellings)
        for place, entry in enumerate(entries):
            self._spellings |= entry.terms.spellings
            for key, strength in entry.terms.strengths.items():
                self._strengths[key][place] = strength
            for name in entry.terms.names:
                for key in name:
                    self._names[key].append((place, name))
        self._by_letter: dict[str, list[str]] = defaultdict(list)
        for word in sorted({without_marks(word) for word in self._spellings} - {""}):
            self._by_letter[word[0]].append(word)

    def score(self, keys: frozenset[str]) -> WordScores:
        if not keys:
            return WordScores(*np.zeros((3, self._size)))
        ordered = sorted(keys)
        strengths = np.array([self._strength(key) for key in ordered])
        share = np.count_nonzero(strengths >= IN_TEXT, axis=1) / self._size
        weights = np.array([_weight(key) for key in ordered]) * (1 - np.sqrt(share) / 2)
        held = np.average(strengths >= IN_TEXT, axis=0, weights=weights)
        weights[share == 0] *= UNKNOWN_WEIGHT
        fit = np.zeros(self._size)
        for place, name in {each for key in keys for each in self._names.get(key, ())}:
            fit[place] = max(fit[place], _fit(name, keys))
        return WordScores(np.average(strengths, axis=0, weights=weights), held, fit)

    def _strength(self, key: str) -> Scores:
        strength = np.zeros(self._size)
        if key.startswith(COUNTRY):  # an article that does not name it may still cover it
            strength = ELSEWHERE_IN_PASSAGE * self._strength(INTERNATIONAL)
        if found := self._strengths.get(key):
            strength[list(found)] = list(found.values())
        return strength

    def respelt(self, said: Sequence[str]) -> list[str]:
        """The words, with each unknown one replaced by a known word that is a typo away."""
        return [word if self._is_known(word) else self._nearest(word) for word in said]

    def _is_known(self, word: str) -> bool:
        if word in self._spellings or not word.isalpha() or is_unspaced(word):
            return True
        keys = self._lexicon.keys([word])
        return all(key in self._strengths or key[0] in (GROUP, COUNTRY) for key in keys)

    def _nearest(self, word: str) -> str:
        typed = without_marks(word)
        known = self._by_letter.get(typed[:1], [])
        if len(typed) < SHORTEST_TYPO:  # only letters in the wrong order
            known = [other for other in known if sorted(other) == sorted(typed)]
        typos = 2 if len(typed) >= SHORTEST_DOUBLE_TYPO else 1
        # The second spelling is for a typo in a word whose ending the articles do not use.
        for spelling in (typed, typed[:-1]) if len(typed) > SHORTEST_TYPO else (typed,):
            if near := process.extractOne(spelling, known, scorer=OSA.distance, score_cutoff=typos):
                return near[0]
            typos = 1
        return word


def _fit(name: frozenset[str], asked: frozenset[str]) -> float:
    # "When does it arrive?" has most of "When refunds arrive", but not its subject.
    subjects = {key for key in name - ASPECTS if key.startswith(GROUP)}
    if name & asked <= ASPECTS or (subjects and not subjects & asked):
        return 0
    return sum(map(_weight, name & asked)) / sum(map(_weight, name))


def _weight(key: str) -> float:
    # Pairs of characters overlap, so a word of three gives two terms.
    return ASPECT_WEIGHT if key in ASPECTS or is_unspaced(key) else 1.0
