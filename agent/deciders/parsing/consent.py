"""Decides whether a message is a yes or a no to a proposal. Any unlisted word makes it neither."""

import re
import unicodedata
from enum import Enum, auto

from agent.core.goal import CHANGES, Intent, Request
from agent.languages import codes
from agent.languages.phrases import (
    Phrases,
    Words,
    has_question_mark,
    own_words,
    pattern,
    phrases,
    says,
    words,
)
from orders.numbers import plain

LONGEST = 200  # characters
REACH = 4  # words from a negation to the change that it refuses
PROBLEMS = ("damaged", "wrong", "missing", "faulty")
REASONS = ("reasons", *PROBLEMS)
RESOLUTIONS = ("store_credit", "exchange", "refund")
AGREEING_SIGNS = re.compile("[👍👌✅✔🙏🙂😊]")
CLAUSE_END = re.compile(r"[.,;:!\n，。；！、]+")


class Consent(Enum):
    YES = auto()
    WEAK_YES = auto()  # "ok" or "thanks", which may only mean that they have read it
    NO = auto()


def read_consent(text: str, language: str, about: Request | None = None) -> Consent | None:
    """Returns the text's yes or no, which may name the change and order of the proposal `about`."""
    text = AGREEING_SIGNS.sub(" ok ", plain(text))
    if len(text) > LONGEST or has_doubtful_sign(text):
        return None
    if about and about.intent is Intent.RETURN:
        others = (each for each in RESOLUTIONS if each != about.slots.resolution)
        if about.slots.resolution and says(text, language, *others):
            return None
    names_order = says(text, language, "order_words")
    for number in about.orders if about else ():
        named = rf"(?:{pattern('order_words')} ?#?)?(?<![a-z0-9]){re.escape(number.lstrip('#'))}"
        text, times = re.subn(rf"(?i){named}(?![a-z0-9])", " ", text)
        names_order |= times > 0
    clauses = [said for clause in CLAUSE_END.split(text) if (said := words(clause))]
    change = (about.intent.value,) if about and about.intent in CHANGES else ()
    said = words(text)
    # A short word may agree in another language, and object in the customer's own.
    objects = phrases(language, "no", "negation", "doubt").found_in(said)
    spoken = [code for code in codes() if own_words(code).issuperset(said)]
    for pack in dict.fromkeys([language, *spoken]):
        if _is_no(clauses, pack, change):
            return Consent.NO
        if (consent := _agreement(clauses, pack, change, names_order)) and (
            pack == language or not objects
        ):
            return consent
    return None


def has_doubtful_sign(text: str) -> bool:
    """Returns whether the text has a question mark, or an emoji that may mean no."""
    signs = AGREEING_SIGNS.sub("", plain(text))
    return any(sign in "?¿" or unicodedata.category(sign) == "So" for sign in signs)


def withdraws(text: str, language: str, intent: Intent) -> bool:
    """Returns whether the text takes a request back: "I don't want to return it after all"."""
    if has_question_mark(text):
        return False
    for said in map(words, CLAUSE_END.split(text)):
        # In "I don't like it so return it", the negation belongs to the reason.
        reasons = phrases(language, "reasons").spans(said)
        reason_ends = {end: last for first, last in reasons for end in range(first + 1, last + 1)}
        negated = {end for _, end in phrases(language, "negation").spans(said)}
        named = [start for start, _ in phrases(language, intent.value).spans(said)]
        kept = [start for start, _ in phrases(language, "withdrawal").spans(said)]
        for start in named:
            near = negated.intersection(range(start - REACH, start + 1))
            if any(reason_ends.get(end, start) >= start - 1 for end in near):
                return True
        if kept and not any(end <= kept[0] for end in negated):
            return True
    return False


def _agreement(
    clauses: list[list[str]], pack: str, change: tuple[str, ...], names_order: bool
) -> Consent | None:
    if any(0 in phrases(pack, "question").places(said) for said in clauses):
        return None
    has_yes = any(phrases(pack, "yes").found_in(said) for said in clauses[:1])
    # "Yes, I don't need it any more" gives a reason. By itself that could mean either answer.
    has_reason = any(phrases(pack, *REASONS).found_in(said) for said in clauses)
    takes_reason = (
        has_yes and has_reason and bool(change) and change != (Intent.CHANGE_ADDRESS.value,)
    )
    reasons = (*REASONS, "because", "beside_reason") if takes_reason else ()
    agreeing = ("yes", "weak_yes", *change, *reasons)
    known = phrases(pack, *agreeing, "neutral", "doubt", "no", "negation", "withdrawal")
    against = phrases(pack, "doubt", "no", "negation", "withdrawal")
    found = _listed_phrases(clauses, known)
    if any(map(against.covers, found)):
        return None
    if any(map(phrases(pack, "yes").covers, found)):
        return Consent.YES
    if named := list(filter(phrases(pack, *change).covers, found)):
        # With no yes, "cancel that" may mean the proposal, and "change it" a correction.
        says_so = any(map(phrases(pack, "cancel_it").found_in, clauses))
        is_cancellation = change == (Intent.CANCEL_ORDER.value,) and len(named) == 1
        return Consent.YES if is_cancellation and (names_order or says_so) else None
    return Consent.WEAK_YES if any(map(phrases(pack, "weak_yes").covers, found)) else None


def _is_no(clauses: list[list[str]], pack: str, change: tuple[str, ...]) -> bool:
    refusing = ("no", "negation", "withdrawal")
    known = phrases(pack, *refusing, "beside_no", "neutral", "doubt", "yes", "weak_yes", *change)
    found = _listed_phrases(clauses, known)
    doubts = filter(phrases(pack, "doubt").covers, found)
    is_mixed = bool(found) and phrases(pack, "yes").covers(found[0])
    for said in clauses if change else ():  # "No, cancel it"
        is_refusal = phrases(pack, *refusing).found_in(said)
        is_mixed |= phrases(pack, *change).found_in(said) and not is_refusal
    if is_mixed or not all(map(phrases(pack, "beside_no").covers, doubts)):
        return False
    return any(map(phrases(pack, *refusing).covers, found))


def _listed_phrases(clauses: list[list[str]], known: Phrases) -> list[Words]:
    """Returns the phrases that the clauses consist of, or none if any word is not listed."""
    if any(map(known.removed_from, clauses)):
        return []
    return [said[start:end] for said in clauses for start, end in known.spans(said)]
