"""Splits articles into sections, and scores each section by the words it shares with a question."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from rapidfuzz import process
from rapidfuzz.distance import OSA

from agent.core.facts import Passage
from agent.languages.phrases import without_marks, words
from agent.search.terms import COUNTRY, GROUP, Lexicon, is_unspaced, lexicon
from tickets.articles.sections import LONGEST, sections
from tickets.models import Article

# What a term counts for, by where it is found. In a title or a heading it counts for 1.
IN_TEXT = 0.7
ELSEWHERE_IN_PASSAGE = 0.4
COST = GROUP + "cost"
HYPHENATED = re.compile(r"\b([^\W\d]{2,4})-([^\W\d]+)")  # after a prefix

Scores = NDArray[np.float64]  # one for each section

INTERNATIONAL = GROUP + "international"
# These are asked about any subject in a shop, and name no subject themselves.
ASPECTS = frozenset({COST, GROUP + "time", GROUP + "order"})
ASPECT_WEIGHT = 0.6
UNKNOWN_WEIGHT = 0.5  # of a term that no article has, which in a chatty message is most of them
SHORTEST_TYPO = 5  # one letter turns a shorter word into too many others
SHORTEST_DOUBLE_TYPO = 9


@dataclass(frozen=True)
class Terms:
    strengths: dict[str, float]
    names: list[frozenset[str]]
    spellings: set[str]


@dataclass(frozen=True)
class Entry:
    """One section of an article."""

    passage: Passage  # what a match returns: the section, or all of a short article
    text: str
    names: tuple[str, ...]  # the title, the heading and the other ways to ask
    heading: str
    language: str

    @cached_property
    def terms(self) -> Terms:
        spellings: set[str] = set()

        def keys(text: str) -> frozenset[str]:
            # "Pre-order" is also found as "preorder".
            said = words(" ".join([text, *(a + b for a, b in HYPHENATED.findall(text))]))
            spellings.update(said)
            # "Gift wrap is $5" says what it costs.
            has_price = any(unicodedata.category(character) == "Sc" for character in text)
            return lexicon(self.language).keys(said) | ({COST} if has_price else set())

        names = [keys(name) for name in self.names]
        # In every language, many shops call their return policy a refund policy.
        title = {term.key for term in lexicon(self.language).terms(words(self.passage.title))}
        if {GROUP + "refund", GROUP + "policy"} <= title:
            names.append(names[0] - {GROUP + "refund"} | {GROUP + "return"})
        around = () if self.passage.text == self.text else keys(self.passage.text)
        strengths = dict.fromkeys(around, ELSEWHERE_IN_PASSAGE)
        strengths |= dict.fromkeys(keys(self.text), IN_TEXT)
        strengths |= {key: 1.0 for name in names for key in name}
        return Terms(strengths, names, spellings)

    @property
    def label(self) -> str:
        return ": ".join(filter(None, [self.passage.title, self.passage.heading]))

    @property
    def opening(self) -> Passage:
        """The passage that a search for the article's title returns, if this section is first."""
        return self.passage if self.passage.text == self.text else replace(self.passage, heading="")


def entries(article: Article, language: str) -> Iterator[Entry]:
    found = sections(article.body)
    whole = "\n\n".join(section.text for section in found)
    parts: Counter[str] = Counter()
    for section in found:
        # The parts of a long section are numbered, so that a button can name each.
        parts[section.heading] += 1
        number = f" ({parts[section.heading]})" if parts[section.heading] > 1 else ""
        passage = Passage(
            title=article.title,
            text=whole if len(whole) <= LONGEST else section.text,
            url=article.url,
            article=article.pk,
            heading=f"{section.heading}{number}".strip(),
        )
        names = filter(None, [article.title, section.heading, *article.questions])
        yield Entry(passage, section.text, tuple(names), section.heading, language)


@dataclass(frozen=True)
class WordScores:
    """Scores from 0 to 1, which mean the same whether there is 1 article or 500."""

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
        """Replaces each unknown word with a known word that is one typo away, if there is one."""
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
