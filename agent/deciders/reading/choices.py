"""Reads a pressed button or a submitted form. By mail and API these are plain text too."""

import re
from collections.abc import Sequence
from functools import cache

from agent.core.steps import Button, Form
from agent.languages.dialogue import listings_of, phrases
from agent.languages.phrases import Phrases, spelled_out, words
from orders.numbers import plain


def pressed(text: str, buttons: Sequence[Button]) -> Button | None:
    """The button whose text or label this is, with or without the number that a mail gives it."""
    said = words(text)
    for number, button in enumerate(buttons, start=1):
        label = words(button.label)
        if said and said in (words(button.text), label, [str(number), *label]):
            return button
    return None


def numbered(text: str, buttons: Sequence[Button], language: str) -> list[Button]:
    """The buttons that "2", "1 and 3" or "the second one" picks."""
    said = words(text)
    if place := ordinal(said, language):
        said = [str(place[0] + 1), *Phrases(*place[1]).removed_from(said)]
    rest = phrases(language, "neutral", "weak_yes", "number_words").removed_from(said)
    if all(word.isdecimal() and len(word) < 3 and 0 < int(word) <= len(buttons) for word in rest):
        return [buttons[int(word) - 1] for word in dict.fromkeys(rest)]
    return []


def ordinal(said: Sequence[str], language: str) -> tuple[int, list[str]] | None:
    """The index that a phrase such as "the second one" names, and the phrases for that index."""
    found = [
        (index, list(spelled_out(line)))
        for listing in listings_of(language, "ordinals")
        for index, line in enumerate(listing.strip().splitlines())
        if _ordinal_phrases(line).found_in(said)
    ]
    return found[0] if len({index for index, _ in found}) == 1 else None


@cache
def _ordinal_phrases(line: str) -> Phrases:
    return Phrases(*spelled_out(line))


def filled_in(text: str, form: Form | None) -> dict[str, str]:
    """The value of each `label: value` line, by the name of its field."""
    labels = {tuple(words(field.label)): field.name for field in form.fields} if form else {}
    values = {}
    for line in plain(text).splitlines():
        for colon in list(re.finditer(":", line))[:3]:  # an item's name may hold a colon
            if name := labels.get(tuple(words(line[: colon.start()]))):
                values[name] = line[colon.end() :].strip()
    return values
