"""Checks that a tool's argument holds only words that the customer wrote.

Code quotes a proposal's address and reason to the customer, and the reply check does not read that
text. A model must therefore not be able to add words of its own to them.
"""

import re

from agent.core.goal import Goal, Question
from orders.numbers import plain


def unsourced_words(text: str, goal: Goal, on_record: str = "") -> list[str]:
    """Returns the words that the customer did not write or choose, and that `on_record` lacks."""
    chosen = [request.slots for request in goal.requests]
    known = [*_customer_messages(goal), on_record]
    known += [text for slots in chosen for text in (slots.reason, slots.wanted)]
    known += [part for slots in chosen if slots.address for part in vars(slots.address).values()]
    theirs = set(_words(" ".join(known)))
    return [word for word in _words(text) if word not in theirs]


def _customer_messages(goal: Goal) -> list[str]:
    """Returns what the customer has written, newest first."""
    wrote = [goal.text, *(said for request in goal.requests for said in request.said(*Question))]
    return wrote + [line.text for line in goal.earlier[::-1] if line.author == "customer"]


def in_customers_words(text: str, goal: Goal) -> str:
    """Returns `text` if the customer wrote its words, or else their most similar message."""
    if not unsourced_words(text, goal):
        return text
    wanted = set(_words(text))
    return max(_customer_messages(goal), key=lambda said: len(wanted.intersection(_words(said))))


def _words(text: str) -> list[str]:
    """Splits text into words. A link, an amount or a Chinese character counts as one."""
    return re.findall(
        r"[\u3000-\u9fff]|[^\W\u3000-\u9fff]+(?:[./@:]+[a-z0-9]+)*", plain(text).casefold()
    )
