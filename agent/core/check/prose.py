"""Text in one spelling, and where its sentences and clauses end."""

import html
import re
import unicodedata
from bisect import bisect_right

from agent.core.check.phrases.script import SIMPLIFIED
from orders.numbers import plain

TAKEN = "\ufffc"  # stands in for each character of a figure that has been read
REACH = 240  # characters of context either way, so that an endless sentence stays cheap

_MARKUP = re.compile(r"[*`\\]|~~|(?<![^\W\d])_|_(?![^\W\d])|</?[a-z]{1,6}>|<!--.{0,80}?-->")
_WIDE_COMMA = re.compile("(?<![０-９])，|，(?![０-９])")  # "123，456" is two numbers
_SPELT_DOT = re.compile(r"(?:\[\.\]| dot |。)(?=(?:com|net|org)\b)")
_BLANK_LETTERS = "\u115f\u1160\u3164\uffa0\u2800" + TAKEN
_QUOTES = str.maketrans("‘’“”", "''\"\"")


def visible(text: str) -> str:
    """What a reader sees: no invisible characters, no emphasis, and ASCII digits."""
    text = re.sub(r"&#?\w{2,8};", lambda entity: html.unescape(entity[0]), text)
    text = plain(_WIDE_COMMA.sub(", ", text.replace("—", " - ")))
    if not text.isascii() or not text.isprintable():
        text = "".join(filter(_is_visible, text)).translate(_QUOTES)
    return _SPELT_DOT.sub(".", re.sub(r"[^\S\n]+", " ", _MARKUP.sub("", text)))


def _is_visible(character: str) -> bool:
    hidden = unicodedata.category(character) in ("Cf", "Cc", "Cs", "Mn", "Me")
    return character in "\n\t" or not (hidden or character in _BLANK_LETTERS)


def fold(text: str) -> str:
    """The spelling of the phrase tables. Every character keeps its position."""
    return text.replace("İ", "i").lower().translate(SIMPLIFIED)


def key(text: str) -> str:
    return fold(visible(text)).strip()


class Division:
    """A text cut after each match of any of the patterns."""

    def __init__(self, text: str, *ends: re.Pattern[str]) -> None:
        cuts = {match.end() for end in ends for match in end.finditer(text)}
        self._cuts = sorted({0, *cuts, len(text) + 1})

    def around(self, position: int) -> slice:
        index = bisect_right(self._cuts, position)
        start, stop = self._cuts[index - 1 : index + 1]
        return slice(max(start, position - REACH), min(stop, position + REACH))
