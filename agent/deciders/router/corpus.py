"""The example messages that the router is fitted on: examples/<language>/<label>.txt."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Final, Literal

from agent.core.goal import Intent

FOLDER = Path(__file__).parent / "examples"

# Words that come with a request and are none themselves: "Can you check?", "It is too dim."
ASIDE: Final = "aside"
Label = Intent | Literal["aside"]
LABELS: tuple[Label, ...] = (*Intent, ASIDE)
CHANGES = (Intent.CANCEL_ORDER, Intent.CHANGE_ADDRESS, Intent.RETURN)


@dataclass(frozen=True)
class Example:
    text: str
    intent: Intent


@cache
def built_in(language: str = "*") -> tuple[tuple[str, Label], ...]:
    return tuple(
        (line, ASIDE if path.stem == ASIDE else Intent(path.stem))
        for path in sorted(FOLDER.glob(f"{language}/*.txt"))
        for line in path.read_text(encoding="utf-8").splitlines()
        if line.strip()
    )
