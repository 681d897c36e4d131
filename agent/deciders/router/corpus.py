"""The example messages that the classifier is fitted on: each pack's `examples.toml`."""

from dataclasses import dataclass
from functools import cache

from agent.core.goal import Intent
from agent.languages import codes, pack_file


@dataclass(frozen=True)
class Example:
    text: str
    intent: Intent


@cache
def built_in(language: str = "*") -> tuple[tuple[str, Intent], ...]:
    """The text and intent of each example in one language, or in all."""
    if language == "*":
        return tuple(dict.fromkeys(each for code in codes() for each in built_in(code)))
    return tuple(
        (line, Intent(name))
        for name, listing in pack_file(language, "examples").items()
        for line in listing.splitlines()
        if line.strip()
    )
