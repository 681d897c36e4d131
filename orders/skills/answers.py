"""Reads the answer to an action's request, and picks the fields that the agent may see."""

import json
import re
from collections.abc import Collection, Iterator, Sequence
from typing import Any

from orders.skills import secrets

MOST_FIELDS, LONGEST_NAME, LONGEST_VALUE = 20, 60, 500
DEEPEST = 20


def parse(body: bytes, hidden: Collection[str]) -> Any:
    """Returns the answer's JSON, or else its text, with the secrets masked."""
    try:
        return masked(json.loads(body, parse_float=_Number), hidden)
    except (ValueError, RecursionError):
        return secrets.mask(body.decode(errors="replace"), hidden)


class _Number(float):
    """A number that keeps its spelling, so that 25.50 is not told as 25.5."""

    def __init__(self, spelling: str) -> None:
        self.spelling = spelling

    def __str__(self) -> str:
        return self.spelling


def masked(value: Any, hidden: Collection[str], depth: int = 0) -> Any:
    if isinstance(value, dict | list) and depth >= DEEPEST:
        return "…"
    if isinstance(value, dict):
        return {masked(k, hidden): masked(each, hidden, depth + 1) for k, each in value.items()}
    if isinstance(value, list):
        return [masked(each, hidden, depth + 1) for each in value]
    text = str(value).encode(errors="replace").decode().replace("\0", "")  # no database takes those
    text = secrets.mask(text, hidden)
    return value if text == str(value) else text


def fields(answer: Any, show: Sequence[str]) -> dict[str, str]:
    """Returns the fields that `show` names, or all of them if it names none.

    A name such as `plan.price` goes into objects and through lists, and takes all that is under it.
    """
    if not isinstance(answer, dict | list):
        return {}  # text may be a whole web page
    wanted = [name.split(".") for name in show]
    chosen = {
        path: text
        for path, text in _leaves(answer, ())
        if not wanted or any(_is_under(path, name) for name in wanted)
    }
    # A long list is cut first, so that it cannot push out a total that follows it.
    kept = sorted(chosen, key=lambda path: any(isinstance(each, int) for each in path))
    return {
        shortened(".".join(map(str, path)), LONGEST_NAME): shortened(chosen[path], LONGEST_VALUE)
        for path in kept[:MOST_FIELDS]
    }


def field_label(name: str) -> str:
    """Writes a field's name for a customer, as "Boxes 1 price" for `boxes.0.price`."""
    parts = (
        str(int(each) + 1) if re.fullmatch(r"\d\d?", each) else each for each in name.split(".")
    )
    spaced = " ".join(parts).replace("_", " ")
    return spaced[:1].upper() + spaced[1:]


def offered(answer: Any, most: int = 200) -> dict[str, str]:
    """Returns the names that `show` could hold, each with its first value in this answer."""
    found: dict[str, str] = {}
    for path, text in _leaves(answer, ()):
        if (name := ".".join(each for each in path if isinstance(each, str))) and len(found) < most:
            found.setdefault(name, text)
    return found


def _leaves(value: Any, path: tuple[str | int, ...]) -> Iterator[tuple[tuple[str | int, ...], str]]:
    if isinstance(value, dict | list):
        for key, each in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _leaves(each, (*path, key))
    elif value is not None and str(value).strip():
        yield path, str(value).lower() if isinstance(value, bool) else " ".join(str(value).split())


def _is_under(path: tuple[str | int, ...], name: list[str]) -> bool:
    keys = [each for each in path if isinstance(each, str)]
    return name in (keys[: len(name)], [str(each) for each in path[: len(name)]])


def shortened(text: str, length: int) -> str:
    # Cut between words: half a number would be a wrong fact that a reply may state.
    return text if len(text) <= length else text[:length].rsplit(" ", 1)[0][: length - 1] + "…"
