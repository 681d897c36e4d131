"""Matches one clause against the phrases in a pack's `requests.toml`."""

import re
from functools import cache
from itertools import groupby

from agent.core.goal import Intent
from agent.languages import DEFAULT, pack_file, with_english
from agent.languages.phrases import Phrases, Words, spelled_out, without_marks, words

ORDER = "0"  # the word that stands for an order's number or name; `X` in a pack
LONGEST_CLAUSE = 24  # words
FILLER = ("filler", "greeting", "thanks", "joiners")
# These lead to a change or a ticket, so any doubt about their scope makes them not plain.
ACTIONS = (
    Intent.CANCEL_ORDER,
    Intent.CHANGE_ADDRESS,
    Intent.RETURN,
    Intent.ITEM_PROBLEM,
    Intent.EDIT_ORDER,
)


class Vocabulary:
    """Finds requests by one pack's phrases and the English ones."""

    def __init__(self, code: str) -> None:
        self._codes = with_english(code)

    def may_know(self, said: Words) -> bool:
        """Returns whether every word is listed. This quick test avoids loading most packs."""
        return all(any(word in _words_of(code) for code in self._codes) for word in said)

    def with_orders_named(self, said: Words, extra: Phrases) -> list[str]:
        """Replaces each mention, such as "my order 123" or "123 and 124", with one `ORDER`."""
        named = _replaced(_replaced(said, extra), self._phrases("order"))
        for start, end in self._phrases("joiners").spans(named):
            if start and named[start - 1] == ORDER and named[end : end + 1] == [ORDER]:
                named[start:end] = [ORDER] * (end - start)
        return [each for word, run in groupby(named) for each in ([word] if word == ORDER else run)]

    def joiners_in(self, said: Words) -> list[tuple[int, int]]:
        return list(self._phrases("joiners").spans(said))

    def is_filler(self, said: Words) -> bool:
        return _covers(self._phrases(*FILLER), said)

    def request(self, said: Words) -> Intent | None:
        """Returns the clause's intent, if it states only one and the rest is filler."""
        if len(said) > LONGEST_CLAUSE:
            return None
        found = [intent for intent in _intents() if self._states(intent, said)]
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

    def _states(self, intent: Intent, said: Words) -> bool:
        is_action = intent in ACTIONS
        lead_ins = self._phrases(*FILLER, "wanting", *(() if is_action else ("asking",)))
        # Every start is tried, or the longer "I want to return" would hide "return an item".
        for start in range(len(said)):
            spans = list(self._phrases(intent).spans(said[start:]))
            if not spans:
                break
            if spans[0][0] or not _covers(lead_ins, said[:start]):
                continue
            if is_action and ORDER in said[:start] and ORDER in said[start:]:
                continue  # "I want 126 cancel 125"
            if all(map(self.is_filler, self._phrases(intent).split(said[start:]))):
                return True
        return False

    def _phrases(self, *names: str) -> Phrases:
        return _phrases(self._codes, names)


vocabulary = cache(Vocabulary)


def listings(code: str) -> dict[str, str]:
    """Returns a pack's lists by name, with `ORDER` in place of each `X`."""
    file = dict(pack_file(code, "requests"))
    requests = file.pop("requests", {})
    return {name: text.replace("X", f" {ORDER} ") for name, text in (file | requests).items()}


def _intents() -> list[Intent]:
    return [Intent(name) for name in pack_file(DEFAULT, "requests")["requests"]]


@cache
def _phrases(codes: tuple[str, ...], names: tuple[str, ...]) -> Phrases:
    written = [listings(code).get(name, "") for code in codes for name in names]
    return Phrases(*spelled_out("\n".join(written)))


@cache
def _words_of(code: str) -> frozenset[str]:
    text = " ".join(listings(code).values())
    found = {ORDER, *words(text), *words(re.sub("['’]", "", text))}
    return frozenset({*found, *map(without_marks, found)})


def _replaced(said: Words, phrases: Phrases) -> list[str]:
    return [word for stretch in phrases.split(said) for word in (ORDER, *stretch)][1:]


def _covers(phrases: Phrases, said: Words) -> bool:
    return set(phrases.removed_from(said)) <= {ORDER}
