"""Whose words these are.

A proposal shows its address and its reason to the customer in code's own sentence, where the reply
check does not look. So a decider may put there only what the customer said.
"""

import re

from agent.core.goal import Goal, Question
from orders.numbers import plain


def not_theirs(text: str, goal: Goal, on_record: str = "") -> list[str]:
    """The words of `text` that neither the customer wrote nor `on_record` holds."""
    wrote = [goal.text, *(said for request in goal.requests for said in request.said(*Question))]
    wrote += [line.text for line in goal.earlier if line.author == "customer"]
    known = set(_words(" ".join([*wrote, on_record])))
    return [word for word in _words(text) if word not in known]


def _words(text: str) -> list[str]:
    """A link or an amount is one word, and so is each character of a script with no spaces."""
    return re.findall(
        r"[\u3000-\u9fff]|[^\W\u3000-\u9fff]+(?:[./@:]+[a-z0-9]+)*", plain(text).casefold()
    )
