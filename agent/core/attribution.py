"""Whose words these are.

A proposal shows its address and its reason to the customer in code's own sentence, where the reply
check does not look. So a decider may put there only what the customer said.
"""

import re

from agent.core.goal import Goal, Question
from orders.numbers import plain


def not_theirs(text: str, goal: Goal, on_record: str = "") -> list[str]:
    """The words of `text` that neither the customer wrote or chose, nor `on_record` holds."""
    chosen = [request.slots for request in goal.requests]
    known = [*written_by_customer(goal), on_record]
    known += [text for slots in chosen for text in (slots.reason, slots.wanted)]
    known += [part for slots in chosen if slots.address for part in vars(slots.address).values()]
    theirs = set(_words(" ".join(known)))
    return [word for word in _words(text) if word not in theirs]


def written_by_customer(goal: Goal) -> list[str]:
    """Newest first."""
    wrote = [goal.text, *(said for request in goal.requests for said in request.said(*Question))]
    return wrote + [line.text for line in goal.earlier[::-1] if line.author == "customer"]


def in_their_words(text: str, goal: Goal) -> str:
    """`text` if it is theirs, or else the message of theirs that comes nearest to it."""
    if not not_theirs(text, goal):
        return text
    wanted = set(_words(text))
    return max(written_by_customer(goal), key=lambda said: len(wanted.intersection(_words(said))))


def _words(text: str) -> list[str]:
    """A link or an amount is one word, and so is each character of a script with no spaces."""
    return re.findall(
        r"[\u3000-\u9fff]|[^\W\u3000-\u9fff]+(?:[./@:]+[a-z0-9]+)*", plain(text).casefold()
    )
