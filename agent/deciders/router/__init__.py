"""Splits a message into its requests and picks a playbook for each, or leaves it open."""

from functools import cache

from agent.core.goal import Intent
from agent.deciders.router.classifier import fitted, may_be_english
from agent.deciders.router.clauses import clauses
from agent.deciders.router.corpus import Example
from agent.deciders.router.parts import Part, gather
from agent.encoder import encoder

__all__ = ["Example", "Part", "route", "warm_up"]

MOST_CLAUSES_TO_ENCODE = 12  # each costs milliseconds, so a longer message goes by letters alone


def route(text: str, extra: tuple[Example, ...] = ()) -> tuple[Part, ...]:
    """At least one part, in the message's order. `extra` are the shop's own examples."""
    if not text.strip():
        return (Part(Intent.OPEN, text),)
    pieces = clauses(text)
    by_meaning = len(pieces) <= MOST_CLAUSES_TO_ENCODE and may_be_english(text)
    classifier = fitted(extra, encoder() if by_meaning else None)
    if intent := classifier.shops_answer(text):
        return (Part(intent, text.strip()),)
    return gather(pieces, cache(classifier.read))


def warm_up(extra: tuple[Example, ...] = ()) -> None:
    """Fits now, so that the first customer does not wait for it."""
    fitted(extra, None)
    fitted(extra, encoder())
