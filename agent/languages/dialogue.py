"""Looks up the lists in the packs' `dialogue.toml`. English always counts, as people mix it in."""

from functools import cache

from agent.languages import DEFAULT, codes, pack_file
from agent.languages.phrases import UNSPACED, Phrases, either, spelled_out, without_marks, words


@cache
def listed(language: str, *names: str) -> tuple[str, ...]:
    """Each phrase of these lists, with its choices spelled out."""
    listings = (each for name in names for each in listings_of(language, name))
    return tuple(spelled_out("\n".join(listings)))


def listings_of(language: str, name: str) -> list[str]:
    packs = (code for code in dict.fromkeys([language, DEFAULT]) if code in codes())
    return [pack_file(code, "dialogue").get(name, "") for code in packs]


@cache
def phrases(language: str, *names: str) -> Phrases:
    return Phrases(*listed(language, *names))


@cache
def own_words(language: str) -> frozenset[str]:
    """Every word in one pack's lists, without the English ones."""
    lists = (each for each in pack_file(language, "dialogue").values() if isinstance(each, str))
    found = words(" ".join(spelled_out("\n".join(lists))))
    return frozenset([*found, *map(without_marks, found)])


def says(text: str, language: str, *names: str) -> bool:
    return phrases(language, *names).found_in(words(text))


@cache
def pattern(*names: str) -> str:
    """A regular expression for these lists in every pack, for text that keeps its punctuation."""
    written = {" ".join(each.split()) for code in codes() for each in listed(code, *names)}
    written |= {without_marks(each) for each in written}
    longest_first = sorted(written, key=lambda each: (-len(each), each))
    letter = rf"[^\W\d_{UNSPACED}]"
    start = rf"(?:(?<!{letter})|(?=[{UNSPACED}]))"
    return rf"{start}{either(longest_first, f'{letter}*')}(?:(?!{letter})|(?<=[{UNSPACED}]))"
