"""Finds the packs' phrases in what people type, whatever the letter case or punctuation.

The functions that take list names look them up in `dialogue.toml`. They always include the English
lists, because people mix English in.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import product

from agent.languages import codes, pack_file, read_as, shared_file, with_english

UNSPACED = "\u3040-\u30ff\u3400-\u9fff"  # scripts with no spaces, where each character is a word
# A letter of a script that has spaces. Ignoring case would match no more, and is slow to compile.
LETTER = rf"(?-i:[^\W\d_{UNSPACED}])"
UNSPACED_LETTER = rf"(?-i:[{UNSPACED}])"
WORD = re.compile(rf"[{UNSPACED}]|[^\W_{UNSPACED}]+\*?")
MARKS = re.compile("[\u0300-\u036f]")
APOSTROPHE = re.compile("['’]")
CHOICE = re.compile(r"\(([^()]*)\)")

Words = Sequence[str]


def words(text: str) -> list[str]:
    """Returns the text's words in lower case. "Don't" is two words, and accents are kept."""
    return _tokens(text.replace("*", " "))


def has_question_mark(text: str) -> bool:
    """Returns whether the text has a question mark, which Chinese keyboards type as "？"."""
    return "?" in unicodedata.normalize("NFKC", text)


def without_marks(lower_case: str) -> str:
    if lower_case.isascii():
        return lower_case
    return MARKS.sub("", unicodedata.normalize("NFD", lower_case)).replace("đ", "d")


def spelled_out(listing: str) -> Iterator[str]:
    """Yields each phrase of a listing once for each choice: "(track|find) it" gives two."""
    for phrase in re.split(r"[,\n]", listing):
        for chosen in product(*(piece.split("|") for piece in CHOICE.split(phrase))):
            if text := "".join(chosen).strip():
                yield text


def alternation(phrases: Iterable[str], star: str) -> str:
    """Builds a regular expression for any of the phrases, with `star` in place of a final `*`.

    The longest phrase wins. Phrases are grouped by first letter, which makes matching faster.
    """
    endings: dict[str, list[str]] = {}
    for phrase in sorted(phrases, key=lambda each: (-len(each), each)):
        ending = re.escape(phrase[1:]).replace(r"\*", star)
        endings.setdefault(re.escape(phrase[0]), []).append(ending)
    groups = (f"{first}(?:{'|'.join(rest)})" for first, rest in endings.items())
    return f"(?=[{''.join(endings)}])(?:{'|'.join(groups)})"


class Phrases:
    """A set of phrases, given between commas or on their own lines. `*` matches any ending.

    A phrase is also found without its accents or apostrophes, but never with other accents:
    Vietnamese "đúng" agrees, and "đừng" forbids.
    """

    def __init__(self, *listings: str) -> None:
        listing = "\n".join(listings)
        written = set(re.split(r"[,\n]", f"{listing},{APOSTROPHE.sub('', listing)}"))
        spellings = {tuple(_tokens(each)) for each in written} - {()}
        spellings |= {tuple(map(without_marks, each)) for each in spellings}
        self._by_word: dict[str, list[tuple[str, ...]]] = {}
        self._starred: dict[str, list[tuple[str, ...]]] = {}  # in the first word; by its letter
        for phrase in sorted(spellings, key=len, reverse=True):
            if phrase[0].endswith("*"):
                self._starred.setdefault(phrase[0][0], []).append(phrase)
            else:
                self._by_word.setdefault(phrase[0], []).append(phrase)
        for word, starting in self._by_word.items():
            starting += (each for each in self._starred.get(word[0], ()) if _matches(each[0], word))
            starting.sort(key=len, reverse=True)

    def spans(self, said: Words) -> Iterator[tuple[int, int]]:
        """Yields the start and end of each phrase in `said`. The longest wins, and none overlap."""
        end = 0
        for start, word in enumerate(said):
            may_start = start >= end and (word in self._by_word or word[0] in self._starred)
            if may_start and (length := self._length_at(said, start)):
                yield start, (end := start + length)

    def found_in(self, said: Words) -> bool:
        return any(self.spans(said))

    def places(self, said: Words) -> set[int]:
        """Returns the place in `said` of each word that is part of a phrase."""
        return {place for start, end in self.spans(said) for place in range(start, end)}

    def covers(self, said: Words) -> bool:
        """Returns whether `said` is exactly one of the phrases."""
        return self._length_at(said, 0) == len(said)

    def removed_from(self, said: Words) -> list[str]:
        return [word for stretch in self.split(said) for word in stretch]

    def split(self, said: Words) -> list[Words]:
        """Returns the words before, between and after the phrases, as `str.split` would."""
        edges = [0, *(edge for span in self.spans(said) for edge in span), len(said)]
        return [said[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]

    def _length_at(self, said: Words, start: int) -> int:
        for phrase in self._by_word.get(said[start]) or self._starred.get(said[start][0], []):
            there = said[start : start + len(phrase)]
            if len(there) == len(phrase) and all(map(_matches, phrase, there)):
                return len(phrase)
        return 0


def _matches(listed: str, typed: str) -> bool:
    return typed.startswith(listed[:-1]) if listed[-1] == "*" else typed == listed


def _tokens(text: str) -> list[str]:
    folded = unicodedata.normalize("NFKC", text).casefold()
    return WORD.findall(folded if folded.isascii() else folded.translate(_base_characters()))


@cache
def _base_characters() -> dict[int, str]:
    return {ord(own): base for code in codes() for own, base in read_as(code).items()}


@cache
def listed(language: str, *names: str) -> tuple[str, ...]:
    """Returns each phrase of these lists, with its choices spelled out."""
    listings = (each for name in names for each in listings_of(language, name))
    return tuple(spelled_out("\n".join(listings)))


def listings_of(language: str, name: str) -> list[str]:
    return [pack_file(code, "dialogue").get(name, "") for code in with_english(language)]


@cache
def phrases(language: str, *names: str) -> Phrases:
    return Phrases(*listed(language, *names))


@cache
def own_words(language: str) -> frozenset[str]:
    """Returns every word in one pack's lists, without the English ones."""
    lists = (each for each in pack_file(language, "dialogue").values() if isinstance(each, str))
    found = words(" ".join(spelled_out("\n".join(lists))))
    return frozenset([*found, *map(without_marks, found)])


def says(text: str, language: str, *names: str) -> bool:
    return phrases(language, *names).found_in(words(text))


def words_without(text: str, language: str, *names: str) -> list[str]:
    """Returns the text's words, without the phrases of these lists."""
    return phrases(language, *names).removed_from(words(text))


def ordinal(text: str, language: str) -> tuple[int, list[str]] | None:
    """Returns the index that a phrase such as "the second one" names, and that index's phrases."""
    said = words_without(text, language, "which_parcel")  # "the second box" chooses no order
    found = [
        (index, list(spelled_out(line)))
        for listing in listings_of(language, "ordinals")
        for index, line in enumerate(listing.strip().splitlines())
        if _ordinal_phrases(line).found_in(said)
    ]
    return found[0] if len({index for index, _ in found}) == 1 else None


@cache
def _ordinal_phrases(line: str) -> Phrases:
    return Phrases(*spelled_out(line))


@cache
def pattern(*names: str) -> str:
    """Builds a regular expression for these lists in every pack, for text with its punctuation."""
    written = {" ".join(each.split()) for code in codes() for each in listed(code, *names)}
    written |= {without_marks(each) for each in written}
    start = rf"(?:(?<!{LETTER})|(?={UNSPACED_LETTER}))"
    end = rf"(?:(?!{LETTER})|(?<={UNSPACED_LETTER}))"
    return start + alternation(written, f"{LETTER}*") + end


def mail_words() -> dict[str, list[str]]:
    """Collects the mail words of all languages, which the settings pass to `tickets.mail`.

    They are used together, since a mail program's language need not be its user's.
    """
    found: dict[str, list[str]] = {}
    for lists in [*(pack_file(code, "mail") for code in codes()), shared_file("other_mail")]:
        for name, listing in lists.items():
            found.setdefault(name, []).extend(spelled_out(listing))
    return found
