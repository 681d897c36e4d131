"""Finds plain requests: those in which a pack's vocabulary accounts for every word."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from agent.core.goal import Intent
from agent.deciders.router.classifier import Example
from agent.deciders.router.vocabulary import ACTIONS, ORDER, Vocabulary, vocabulary
from agent.languages import codes
from agent.languages.phrases import UNSPACED, Phrases, words

LONGEST_PLAIN = 400  # characters
TOKEN = re.compile(
    r"(?P<email>(?<![\w.+-])(?a:[\w.+-]+@[\w-]+(?:\.[\w-]+)+)|"
    rf"(?<=[{UNSPACED}])(?a:[\w.+-]+@[\w-]+(?:\.[\w-]+)+))"
    r"|(?P<number>(?:[A-Z]+[-_/])?[A-Za-z]*\d[A-Za-z\d]*(?:[-_/][A-Z\d]+(?![a-z]))*)"
    rf"|(?P<word>[{UNSPACED}]|(?:[^\W_{UNSPACED}]|[\u0300-\u036f])+|[$€£¥₫%])"
    r"|(?P<abbreviation>(?<=\b[^\W\d]{2})\.(?= ?#?\d))"  # "no. 123"
    r"|(?P<stop>[.,;!?\n…，。；！？、]+)"
)
ABOUT_NO_ORDER = (Intent.HUMAN, Intent.TICKET_STATUS)


@dataclass(frozen=True)
class Part:
    intent: Intent
    text: str
    is_plain: bool = False


@dataclass
class Clause:
    start: int
    said: list[str] = field(default_factory=list)
    places: list[int] = field(default_factory=list)  # where in the message each word starts
    numbers: dict[int, str] = field(default_factory=dict)  # by place


@dataclass
class Match:
    """A request that was found, with where it starts and the numbers that it names."""

    intent: Intent
    start: int
    numbers: set[str]


def plain_requests(
    text: str, extra: Iterable[str] = (), examples: Iterable[Example] = ()
) -> tuple[Part, ...]:
    """Splits a message into one or more parts, in order, which together hold all of it.

    `extra` holds further phrases that the caller understands. `examples` are the shop's own.
    """
    if intent := _example_intent(text, examples):
        return (Part(intent, text.strip(), is_plain=intent is not Intent.OPEN),)
    not_plain = (Part(Intent.OPEN, text.strip()),)
    if not text.strip() or len(text) > LONGEST_PLAIN:
        return not_plain
    if not any(each.lastgroup in ("email", "number", "word") for each in TOKEN.finditer(text)):
        return (Part(Intent.ASIDE, text.strip(), is_plain=True),)
    accounted = _phrases_of(extra)
    if parts := _plain_parts(text, accounted):
        return parts

    # "Where is 123? Also, who made your logo?" The unknown words could limit an action.
    sections = [
        _plain_parts(each, accounted) or (Part(Intent.OPEN, each),) for each in _sections(text)
    ]
    parts = tuple(part for section in sections for part in section)
    intents = {part.intent for part in parts}
    harmless = {Intent.ORDER_STATUS, Intent.REFUND_STATUS, Intent.ORDER_DETAILS, *ABOUT_NO_ORDER}
    return parts if intents - harmless == {Intent.OPEN} and intents & harmless else not_plain


def is_filler(text: str, extra: Iterable[str] = ()) -> bool:
    """Returns whether the text holds nothing but filler, numbers and email addresses."""
    if len(text) > LONGEST_PLAIN:
        return False
    accounted = _phrases_of(extra)
    return any(
        all(pack.is_filler(pack.with_orders_named(c.said, accounted)) for c in _clauses(text))
        for pack in _packs(text, accounted)
    )


def _phrases_of(extra: Iterable[str]) -> Phrases:
    return Phrases(*(" ".join(_said(each)) for each in extra))


def _example_intent(text: str, examples: Iterable[Example]) -> Intent | None:
    """Returns the intent of the shop's newest example with the same words, ignoring numbers."""
    said = _said(text)
    if set(said) <= {ORDER}:
        return None
    return next((e.intent for e in reversed([*examples]) if _said(e.text) == said), None)


def _plain_parts(text: str, extra: Phrases) -> tuple[Part, ...] | None:
    """Returns the text's parts if a pack accounts for all of it and no other pack disagrees."""
    readings = [parts for pack in _packs(text, extra) if (parts := _parts(text, pack, extra))]
    meanings = {tuple(part.intent for part in parts) for parts in readings}
    return readings[0] if len(meanings) == 1 else None


def _packs(text: str, extra: Phrases) -> list[Vocabulary]:
    said = extra.removed_from(_said(text))
    english, *others = (vocabulary(code) for code in codes())
    if english.may_know(said):  # or "don cancel it" would be read with the Vietnamese "đơn"
        return [english]
    return [pack for pack in others if pack.may_know(said)]


def _parts(text: str, pack: Vocabulary, extra: Phrases) -> tuple[Part, ...] | None:
    if "@" not in text and (intent := pack.small_talk(_said(text))):
        return (Part(intent, text.strip(), is_plain=True),)
    requests: list[Match] = []
    loose: set[str] = set()  # numbers in filler since the last request: "It is order 123."
    joiner = None  # a lone "Also," begins the request that follows it
    for clause, intent in _read_clauses(text, pack, extra):
        start = joiner or clause.start
        joiner = start if pack.joiners_in(clause.said) == [(0, len(clause.said))] else None
        numbers = set(clause.numbers.values())
        last = requests[-1] if requests else None
        if intent is Intent.OPEN:
            return None
        if intent is None:
            loose |= numbers
            continue
        if last is None:
            requests.append(Match(intent, 0, numbers))
        elif intent is last.intent and (intent not in ACTIONS or numbers <= last.numbers):
            last.numbers |= numbers
        elif not loose and _is_separate(last, request := Match(intent, start, numbers)):
            requests.append(request)
        else:
            return None
        if not _add_loose_numbers(requests[-1], loose):
            return None
    if not requests or not _add_loose_numbers(requests[-1], loose):
        return None
    edges = pairwise([*(each.start for each in requests), len(text)])
    return tuple(
        Part(request.intent, text[start:end].strip(), is_plain=True)
        for request, (start, end) in zip(requests, edges, strict=True)
    )


def _add_loose_numbers(request: Match, loose: set[str]) -> bool:
    """Moves the numbers to the request. Returns False if an action already names another."""
    fits = request.intent not in ACTIONS or not request.numbers or loose <= request.numbers
    request.numbers |= loose
    loose.clear()
    return fits


def _is_separate(first: Match, second: Match) -> bool:
    """Returns whether these are two matters. "It arrived broken. I want a refund" is one."""
    intents = {first.intent, second.intent}
    if intents.isdisjoint(ACTIONS) or not intents.isdisjoint(ABOUT_NO_ORDER):
        return True
    return bool(first.numbers and second.numbers) and first.numbers.isdisjoint(second.numbers)


def _read_clauses(
    text: str, pack: Vocabulary, extra: Phrases
) -> Iterator[tuple[Clause, Intent | None]]:
    """Yields each clause with its intent: None for filler, and OPEN if a word is unknown."""

    def read(clause: Clause) -> Intent | None:
        said = pack.with_orders_named(clause.said, extra)
        return None if pack.is_filler(said) else pack.request(said) or Intent.OPEN

    for clause in _clauses(text):
        pieces = [(piece, read(piece)) for piece in _cut_at_joiners(clause, pack)]
        stated = [intent for _, intent in pieces if intent]
        # "Cancel 125 and 126" is one request, and so is "Where is 123 and when will it come?"
        if len(stated) == 1 and (intent := read(clause)) is not Intent.OPEN:
            yield clause, intent
        else:
            yield from pieces


def _cut_at_joiners(clause: Clause, pack: Vocabulary) -> Iterator[Clause]:
    cuts = {0, len(clause.said), *(start for start, _ in pack.joiners_in(clause.said))}
    for start, end in pairwise(sorted(cuts)):
        places = clause.places[start:end]
        numbers = {place: clause.numbers[place] for place in places if place in clause.numbers}
        yield Clause(places[0], clause.said[start:end], places, numbers)


def _sections(text: str) -> list[str]:
    """Splits the text before each sentence that begins with a word such as "also"."""
    starts = [
        clause.places[0]
        for clause in _clauses(text)[1:]
        if any(s == 0 for code in codes() for s, _ in vocabulary(code).joiners_in(clause.said))
    ]
    return [text[start:end].strip() for start, end in pairwise([0, *starts, len(text)])]


def _clauses(text: str) -> list[Clause]:
    clauses = [Clause(0)]
    for token in TOKEN.finditer(text):
        clause = clauses[-1]
        if token.lastgroup == "stop":
            clauses.append(Clause(token.end()))
        elif token.lastgroup == "number":
            clause.numbers[token.start()] = unicodedata.normalize("NFKC", token[0])
            clause.said.append(ORDER)
        elif token.lastgroup == "word":
            clause.said += words(token[0]) or [token[0]]
        clause.places += [token.start()] * (len(clause.said) - len(clause.places))
    return [clause for clause in clauses if clause.said]


def _said(text: str) -> list[str]:
    return [word for clause in _clauses(text) for word in clause.said]
