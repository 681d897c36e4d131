"""What a run knows of the shop's own actions and procedures. It holds no address or header."""

import re
from dataclasses import dataclass
from enum import IntEnum

FOLLOWED = re.compile(r"[ \t*`]*\[procedure\]:?[ *`]*(\w*)[*`.]*", re.IGNORECASE)  # a model's mark


class Fit(IntEnum):
    """How well a skill fits a message."""

    NONE = 0
    NEAR = 1  # enough to tell a model of it
    LIKELY = 2  # enough to suggest it to the customer
    CLEAR = 3


LEAST_SCORES = {Fit.CLEAR: 0.6, Fit.LIKELY: 0.3, Fit.NEAR: 0.12}  # benchmarks/skills measures them


def fit_of(score: float) -> Fit:
    return next((fit for fit, least in LEAST_SCORES.items() if score >= least), Fit.NONE)


@dataclass(frozen=True, kw_only=True)
class SkillInput:
    name: str
    type: str
    label: str
    description: str = ""
    required: bool = True
    choices: tuple[str, ...] = ()
    minimum: int | float | None = None
    maximum: int | float | None = None


@dataclass(frozen=True, kw_only=True)
class OfferedSkill:
    """One version of an action or a procedure, as it is on offer in a turn."""

    version: int  # the id of its `SkillVersion`
    number: int  # the version's number, as staff see it
    name: str
    title: str = ""
    when: str = ""  # an action's description
    fit: Fit = Fit.NONE  # to this turn's message
    score: float = 0  # the same from 0 to 1, or what is left of an earlier turn's if that is more
    # An action has these.
    inputs: tuple[SkillInput, ...] = ()
    needs_customer: bool = False
    needs_order: bool = False
    # A procedure has these.
    steps: tuple[str, ...] = ()
    actions: tuple[str, ...] = ()  # the names of those that its steps name
    articles: tuple[str, ...] = ()  # and the titles
    needs_staff: bool = False  # a step names no action, so code alone cannot carry it out

    @property
    def is_procedure(self) -> bool:
        return bool(self.steps)

    @property
    def is_likely(self) -> bool:
        """Whether it fits this message, or the conversation has been about it."""
        return self.score >= LEAST_SCORES[Fit.LIKELY]

    @property
    def key(self) -> tuple[bool, str]:
        """Identifies the skill across its versions. An action may share a procedure's name."""
        return self.is_procedure, self.name

    @property
    def numbered_steps(self) -> str:
        return "\n".join(f"{place}. {step}" for place, step in enumerate(self.steps, start=1))

    @property
    def text(self) -> str:
        return f"When: {self.when}\n{self.numbered_steps}"

    def __str__(self) -> str:
        return f"{self.title} ({self.name}, version {self.number})"
