"""Text as the terms that a search compares, in any language that Deskhand speaks."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache
from importlib.resources import files

import snowballstemmer

Term = frozenset[str]  # the forms of one word; it matches a text that has any of them

UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
WORD = re.compile(rf"[{UNSPACED}]+|[^\W_{UNSPACED}]+")
ENGLISH_SHARE = 0.12  # of function words; English prose has about 0.4


def _word_list(name: str) -> str:
    return files(__package__).joinpath(f"word_lists/{name}.txt").read_text(encoding="utf-8")


def _stop_words(language: str) -> frozenset[str]:
    return frozenset(_word_list(f"stop-{language}").split())


def _without_accents(word: str) -> str:
    letters = unicodedata.normalize("NFD", word.replace("đ", "d"))
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


_ENGLISH, _VIETNAMESE = _stop_words("en"), _stop_words("vi")
_STOP_WORDS = _ENGLISH | _stop_words("id") | _VIETNAMESE | set(map(_without_accents, _VIETNAMESE))
_CHINESE_STOP_WORDS = re.compile("|".join(sorted(_stop_words("zh"), key=lambda w: (-len(w), w))))


def looks_english(text: str) -> bool:
    words = _words(text)
    return sum(word in _ENGLISH for word in words) > len(words) * ENGLISH_SHARE


def content_words(text: str) -> list[str]:
    words = _words(_CHINESE_STOP_WORDS.sub(" ", text))
    return [word for word in words if word not in _STOP_WORDS]


def terms(word: str) -> Iterator[Term]:
    """What to look for. With no spaces to go by, a character is found along with a neighbour."""
    if is_unspaced(word):
        for place in range(len(word)):
            pairs = word[max(place - 1, 0) :][:2], word[min(place, len(word) - 2) :][:2]
            yield frozenset(pairs)
    else:
        yield _stems(word)


def with_synonyms(term: Term) -> Term:
    return term.union(*(group for group in _synonyms() if group & term))


def forms(word: str) -> set[str]:
    """What a word can be found by. Customers often type Vietnamese without its accents."""
    if is_unspaced(word):
        return {*word, *(word[place : place + 2] for place in range(len(word)))}
    return {*_stems(word), *_stems(_without_accents(word))}


def is_unspaced(word: str) -> bool:
    return re.match(f"[{UNSPACED}]", word) is not None


def _words(text: str) -> list[str]:
    return WORD.findall(unicodedata.normalize("NFKC", text).casefold())


@cache
def _synonyms() -> list[Term]:
    groups = (line.split() for line in _word_list("synonyms").splitlines())
    return [frozenset(stem for word in group for stem in _stems(word)) for group in groups]


@lru_cache(maxsize=50_000)
def _stems(word: str) -> Term:
    # A stemmer keeps state while it works, so threads cannot share one.
    stemmers = snowballstemmer.EnglishStemmer(), snowballstemmer.IndonesianStemmer()
    return frozenset(stemmer.stemWord(word) for stemmer in stemmers)
