"""Reads one clause with the closed vocabulary of a pack's `requests.toml`."""

import re
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from itertools import groupby, product

from agent.core.goal import Intent
from agent.languages import DEFAULT, pack_file
from agent.languages.phrases import Phrases, Words, without_marks, words

ORDER = "0"  # the word that stands for an order's number or name; `X` in a pack
CHOICE = re.compile(r"\(([^()]*)\)")
SMALL_TALK = (Intent.GREETING, Intent.THANKS, Intent.ASIDE)


def spelled_out(listing: str) -> Iterator[str]:
    """Each phrase of a listing, once for each of its choices: "(track|find) X" is two."""
    for phrase in re.split(r"[,\n]", listing.replace("X", f" {ORDER} ")):
        for chosen in product(*(piece.split("|") for piece in CHOICE.split(phrase))):
            if text := "".join(chosen).strip():
                yield text


class Vocabulary:
    """One pack's phrases together with the English ones, which people mix in."""

    def __init__(self, code: str) -> None:
        self._codes = tuple(dict.fromkeys((code, DEFAULT)))

    def may_know(self, said: Words) -> bool:
        """A quick first test, which spares most messages the loading of any phrases."""
        return all(any(word in _words_of(code) for code in self._codes) for word in said)

    def with_orders_named(self, said: Words, extra: Phrases) -> list[str]:
        """Puts one `ORDER` for each mention, such as "my order 123" or "123 and 124"."""
        named = _replaced(_replaced(said, extra), self._phrases("order"))
        for start, end in self._phrases("joiners").spans(named):
            if start and named[start - 1] == ORDER and named[end : end + 1] == [ORDER]:
                named[start:end] = [ORDER] * (end - start)
        return [each for word, run in groupby(named) for each in ([word] if word == ORDER else run)]

    def joiners_in(self, said: Words) -> list[tuple[int, int]]:
        return list(self._phrases("joiners").spans(said))

    def is_filler(self, said: Words) -> bool:
        return _covers(self._phrases("filler", "greeting", "thanks", "joiners"), said)

    def request(self, said: Words) -> Intent | None:
        """The intent that the clause states, if it states only one and the rest is filler."""
        around = self._phrases("filler", "greeting", "thanks", "joiners", "asking")
        found = [
            intent
            for intent, phrases in self._requests.items()
            if (spans := list(phrases.spans(said)))
            and all(_covers(around, stretch) for stretch in _between(said, spans))
        ]
        return found[0] if len(found) == 1 else None

    def small_talk(self, said: Words) -> Intent | None:
        everything = self._phrases("greeting", "thanks", "goodbye", "aside", "filler")
        if ORDER in said or not _covers(everything, said):
            return None
        if self._phrases("thanks", "goodbye").found_in(said):
            return Intent.THANKS
        if self._phrases("greeting").found_in(said):
            return Intent.GREETING
        return Intent.ASIDE if self._phrases("aside").found_in(said) else None

    @cached_property
    def _requests(self) -> dict[Intent, Phrases]:
        names = pack_file(DEFAULT, "requests")["requests"]
        return {Intent(name): self._phrases(name) for name in names}

    def _phrases(self, *names: str) -> Phrases:
        return _phrases(self._codes, names)


vocabulary = cache(Vocabulary)


def listings(code: str) -> dict[str, str]:
    file = dict(pack_file(code, "requests"))
    requests = file.pop("requests", {})
    return {**file, **requests}


@cache
def _phrases(codes: tuple[str, ...], names: tuple[str, ...]) -> Phrases:
    written = [listings(code).get(name, "") for code in codes for name in names]
    return Phrases(*spelled_out("\n".join(written)))


@cache
def _words_of(code: str) -> frozenset[str]:
    text = " ".join(listings(code).values()).replace("X", " ")
    found = {ORDER, *words(text), *words(re.sub("['’]", "", text))}
    return frozenset({*found, *map(without_marks, found)})


def _replaced(said: Words, phrases: Phrases) -> list[str]:
    stretches = _between(said, list(phrases.spans(said)))
    return [word for stretch in stretches for word in (ORDER, *stretch)][1:]


def _between(said: Words, spans: Sequence[tuple[int, int]]) -> list[Words]:
    edges = [0, *(edge for span in spans for edge in span), len(said)]
    return [said[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]


def _covers(phrases: Phrases, said: Words) -> bool:
    return set(phrases.removed_from(said)) <= {ORDER}
