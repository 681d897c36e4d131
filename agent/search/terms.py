"""Turns text into the terms that a search compares, by the `search.toml` of a language's pack."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import groupby, pairwise

import snowballstemmer
from babel import Locale, UnknownLocaleError

from agent.languages import DEFAULT, codes, pack_file, read_as
from agent.languages.phrases import UNSPACED, Phrases, without_marks, words

# The terms for a group of synonyms and for a country are the same in every language.
GROUP, COUNTRY = "#", "@"
SHORTEST_PART = 4  # of a compound word
LONGEST_WORD = 40

is_unspaced = re.compile(f"[{UNSPACED}]").match


@dataclass(frozen=True)
class Term:
    key: str  # a stem, a group of synonyms, a country, or two Chinese characters
    stem: str  # of the words as they were written


class Lexicon:
    """One language's stemmer, stop words, synonyms and names of countries."""

    def __init__(self, language: str) -> None:
        pack = pack_file(language, "search")
        self._stemmer: str = pack.get("stemmer", "")
        self._has_compounds: bool = pack.get("compounds", False)
        self.stop = Phrases(pack.get("stop", ""), pack.get("joiners", ""))
        self.joiners = Phrases(pack.get("joiners", ""))
        self.own_case = Phrases(pack.get("own_case", ""))
        self.asking = Phrases(pack.get("asking", ""))
        synonyms: dict[str, str] = pack.get("synonyms", {})
        self.spellings = frozenset(words(" ".join([pack.get("stop", ""), *synonyms.values()])))
        self._phrases: dict[tuple[str, ...], list[str]] = {}
        for code, name in _countries(language).items():
            if self.stop.removed_from(words(name)):
                self._add(name, COUNTRY + code)
        for group, listing in synonyms.items():
            for phrase in listing.split(","):
                self._add(phrase, GROUP + group)
        self._starts = {phrase[:end] for phrase in self._phrases for end in range(len(phrase) + 1)}

    def _add(self, phrase: str, key: str) -> None:
        said = words(phrase)
        for spelling in {self._stems(said), self._stems([without_marks(word) for word in said])}:
            if spelling and key not in self._phrases.setdefault(spelling, []):
                self._phrases[spelling].append(key)

    def keys(self, said: Sequence[str]) -> frozenset[str]:
        # Any article about returns is the return policy, whether or not it uses the word.
        return frozenset(term.key for term in self.terms(said)) - {GROUP + "policy"}

    def terms(self, said: Sequence[str]) -> list[Term]:
        found: list[Term] = []
        for is_loose, run in groupby(self._read(said), key=_is_loose_character):
            terms = [term for term in run if term]
            if is_loose and len(terms) > 1:  # with no spaces to go by, a pair stands for a word
                terms = [Term(a.key + b.key, a.key + b.key) for a, b in pairwise(terms)]
            found += terms
        return found

    def _read(self, said: Sequence[str]) -> Iterator[Term | None]:
        """Yields the terms in order, with None for each stop word."""
        stems, stops = self._stems(said), dict(self.stop.spans(said))
        start = 0
        while start < len(said):
            end, stop_end = self._phrase_end(stems, start), stops.get(start, start)
            # Without its accents, a stop word can look like a synonym.
            if end > stop_end:
                stem = without_marks(" ".join(stems[start:end]))
                yield from (Term(key, stem) for key in self._phrases[stems[start:end]])
            elif stop_end > start:
                yield None
            elif parts := self._parts(said[start]):
                yield from self._read(parts)
            else:
                yield Term(stem := without_marks(stems[start]), stem)
            start = max(end, stop_end, start + 1)

    def _phrase_end(self, stems: tuple[str, ...], start: int) -> int:
        longest, end = start, start + 1
        while end <= len(stems) and stems[start:end] in self._starts:
            longest = end if stems[start:end] in self._phrases else longest
            end += 1
        return longest

    def _parts(self, word: str) -> Sequence[str]:
        """Returns the halves of a compound word that begins or ends with one of the synonyms."""
        if not self._has_compounds or len(word) > LONGEST_WORD:
            return ()
        cuts = range(SHORTEST_PART, len(word) - SHORTEST_PART + 1)
        splits = [(word[:cut], word[cut:]) for cut in cuts]
        known = [sum(self._stems([half]) in self._phrases for half in each) for each in splits]
        return splits[known.index(max(known))] if any(known) else ()

    def stem(self, word: str) -> str:
        return self._stems([word])[0]

    def _stems(self, said: Sequence[str]) -> tuple[str, ...]:
        if not self._stemmer:
            return tuple(said)
        return tuple(_stem(word[:LONGEST_WORD], self._stemmer) for word in said)


def lexicon(language: str) -> Lexicon:
    """Returns the language's lexicon, or the English one if it has no pack."""
    return _lexicon(language if language in codes() else DEFAULT)


_lexicon = cache(Lexicon)


def content_words(text: str, language: str) -> list[str]:
    """Returns the stems of the text's words, in order and without stop words."""
    stems = (term.stem for term in lexicon(language).terms(words(text)))
    return [stem for stem, _ in groupby(stems)]  # a phrase in two groups gives two terms


def language_of(text: str) -> str | None:
    """Returns the pack that lists most of an article's words, or None if no pack lists any."""
    said = words(text)
    listed = {code: sum(word in lexicon(code).spellings for word in said) for code in codes()}
    most = max(listed.values())
    tied = [code for code in codes() if listed[code] == most]
    # Two scripts of one language share their words, and differ in the characters that they use.
    for code in tied:
        if read_as(code).keys() & set(text):
            return code
    return tied[0] if most else None


def _is_loose_character(term: Term | None) -> bool:
    return bool(term and is_unspaced(term.key))


@lru_cache(maxsize=50_000)
def _stem(word: str, algorithm: str) -> str:
    # A stemmer keeps state while it works, so threads cannot share one.
    stem: str = snowballstemmer.stemmer(algorithm).stemWord(without_marks(word))
    return stem


def _countries(language: str) -> dict[str, str]:
    try:
        names = Locale.parse(language, sep="-").territories
    except (UnknownLocaleError, ValueError):
        return {}
    return {code: name for code, name in names.items() if code.isalpha()}
