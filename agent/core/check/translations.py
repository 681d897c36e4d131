"""Checks that a translation keeps its original's numbers, codes, amounts and links as written."""

import re

from agent.core.check.figures import CURRENCY_CODES, CURRENCY_SIGNS, covered, read_figures, visible
from agent.languages import DEFAULT

NUMBER = re.compile(r"(\d+(?:[.,:]\d+)*)( ?[%٪])?")
SIGN = re.compile(f"[{CURRENCY_SIGNS}]")


def differences(original: str, translation: str) -> tuple[list[str], list[str]]:
    """Returns the figures that only the original has, and those that only the translation has."""
    before, after = _figures(original), _figures(translation)
    return (
        [written for key, written in before.items() if key not in after],
        [written for key, written in after.items() if key not in before],
    )


def _figures(text: str) -> dict[tuple[str, ...], str]:
    """Maps what must stay the same to how it is written. A currency may change sides."""
    text = visible(text)[0]
    found: dict[tuple[str, ...], str] = {}
    whole = []
    for figure in read_figures(text, DEFAULT):
        written = text[figure.start : figure.end]
        if figure.kind in ("link", "code"):
            found[written,] = written
        elif figure.currency in CURRENCY_CODES or SIGN.search(figure.currency):
            found[figure.currency, *(each[1] for each in NUMBER.finditer(written))] = written
        else:
            continue  # a date's or a currency's words are translated, so only its digits count
        whole.append(figure)
    for number in NUMBER.finditer(covered(text, whole, " ")):
        found[number[1], "%" if number[2] else ""] = number[0]
    return found
