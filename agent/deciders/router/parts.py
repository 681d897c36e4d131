"""Gathers a message's clauses into one part for each request."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from agent.core.goal import Intent
from agent.deciders.router.classifier import Reading
from agent.deciders.router.clauses import Clause
from agent.deciders.router.corpus import ASIDE, CHANGES
from agent.deciders.router.wording import plain

SMALL_TALK = (Intent.GREETING, Intent.THANKS)
ABOUT_AN_ORDER = (*CHANGES, Intent.ORDER_STATUS, Intent.REFUND_STATUS)
MONEY = re.compile(r"refund|money|uang|dana|duit|tien|退 [款钱费]")
NAMES_AN_ORDER = re.compile(r"(?:order|on|from|for|pesanan|đơn|don|[单單#])\s*\d{3}", re.IGNORECASE)
HOUSE_NUMBER = re.compile(r"(?<![Oo]rder )\b\d{1,5} [A-Z][a-z]")
FEWEST_WORDS_OF_A_MATTER = 3


@dataclass(frozen=True)
class Part:
    intent: Intent
    text: str


@dataclass
class Draft:
    """A request, and the clauses that have joined it so far."""

    reading: Reading
    asks: bool
    text: str

    @property
    def intent(self) -> Intent:
        return self.reading.intent


def gather(clauses: list[Clause], read: Callable[[str], Reading]) -> tuple[Part, ...]:
    readings = [read(clause.gist.strip()) for clause in clauses]
    drafts = _drafts(clauses, readings)
    if len(drafts) > 1:
        return tuple(Part(draft.intent, draft.text.strip()) for draft in drafts)

    text = "".join(clause.text for clause in clauses).strip()
    if drafts and drafts[0].asks and drafts[0].intent in (*ABOUT_AN_ORDER, Intent.HUMAN):
        return (Part(drafts[0].intent, text),)
    substance = "".join(
        clause.text
        for clause, reading in zip(clauses, readings, strict=True)
        if not _is_padding(reading)
    )
    if not substance and all(reading.intent in SMALL_TALK for reading in readings):
        return (Part(readings[-1].intent, text),)
    # One clause may have lacked the context that the others give it.
    whole = read(substance.strip() or text)
    return (Part(drafts[0].intent if drafts and not whole.is_sure else whole.intent, text),)


def _is_padding(reading: Reading) -> bool:
    return reading.is_sure and reading.likeliest in (*SMALL_TALK, ASIDE)


def _drafts(clauses: list[Clause], readings: list[Reading]) -> list[Draft]:
    drafts: list[Draft] = []
    opening = ""
    for clause, reading in zip(clauses, readings, strict=True):
        last = drafts[-1] if drafts else None
        draft = Draft(reading, clause.asks, opening + clause.text)
        if not _is_request(clause, reading, last):
            if last:
                last.text += clause.text
            else:
                opening += clause.text
        elif last and not clause.adds_a_matter and (leader := _leader(last, draft)):
            drafts[-1] = Draft(leader.reading, leader.asks, last.text + draft.text)
        else:
            drafts.append(draft)
            opening = ""
    return drafts


def _is_request(clause: Clause, reading: Reading, last: Draft | None) -> bool:
    if reading.intent is Intent.HUMAN:
        return True
    if reading.intent in ABOUT_AN_ORDER:
        return not _spells_out_an_address(clause, last)
    if reading.intent is Intent.HELP and clause.asks:
        return True
    if reading.intent in SMALL_TALK or clause.length < FEWEST_WORDS_OF_A_MATTER:
        return False
    if clause.asks:
        return not _is_padding(reading)
    return last is not None and _changes_the_subject(clause, reading, last)


def _spells_out_an_address(clause: Clause, last: Draft | None) -> bool:
    """A street may be called anything, "400 Return Road" included."""
    is_awaited = last is not None and last.intent is Intent.CHANGE_ADDRESS
    return is_awaited and not clause.asks and bool(HOUSE_NUMBER.search(clause.text))


def _changes_the_subject(clause: Clause, reading: Reading, last: Draft) -> bool:
    """As "The lamp from order 126 is dim" does after "Where is 123?"."""
    if NAMES_AN_ORDER.search(clause.text) and _differ(clause.text, last.text):
        return True
    return clause.adds_a_matter and reading.likeliest != ASIDE and last.intent not in CHANGES


def _differ(first: str, second: str) -> bool:
    ours, theirs = Clause(first).numbers, Clause(second).numbers
    return bool(ours and theirs and ours.isdisjoint(theirs))


def _leader(first: Draft, second: Draft) -> Draft | None:
    """If two neighbours are one request, the one that says what it is."""
    other_order = _differ(first.text, second.text)
    if first.intent is second.intent:
        has_own_details = first.intent in (Intent.RETURN, Intent.CHANGE_ADDRESS)
        if has_own_details and other_order and NAMES_AN_ORDER.search(second.text):
            return None
        if first.intent is Intent.HELP:  # each question gets its own article
            return None
        return first if first.asks else second
    if other_order:
        return None
    if first.intent is Intent.OPEN and not first.asks and second.intent in ABOUT_AN_ORDER:
        return second
    for sure, unsure in ((first, second), (second, first)):
        if not unsure.reading.is_sure and unsure.reading.likeliest == sure.intent != Intent.HELP:
            return sure
    if first.intent not in ABOUT_AN_ORDER or second.intent not in ABOUT_AN_ORDER:
        return None
    if (first.intent, second.intent) == (Intent.CANCEL_ORDER, Intent.RETURN):
        return first if MONEY.search(plain(second.text)) else None  # cancelling refunds anyway
    if first.asks and second.asks:
        return None
    # A statement beside a demand is its reason: "It hasn't come. Cancel it."
    demand, statement = (first, second) if first.asks else (second, first)
    if demand.intent is Intent.ORDER_STATUS and statement.intent in CHANGES:
        return None
    if statement.intent is Intent.RETURN and demand.intent is not Intent.REFUND_STATUS:
        return None
    return demand
