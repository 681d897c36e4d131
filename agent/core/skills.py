"""What a run knows of the shop's own actions and procedures. It holds no address or header."""

from dataclasses import dataclass
from enum import IntEnum


class Fit(IntEnum):
    """How well a skill fits a message."""

    NONE = 0
    NEAR = 1  # enough to tell a model of it
    LIKELY = 2  # enough to suggest it to the customer
    CLEAR = 3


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
    title: str
    when: str  # an action's description
    fit: Fit = Fit.NONE
    is_kept: bool = False  # an earlier turn of the conversation was about it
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
