"""A step: reasoning, action, observation, state update and next-step decision."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum, auto
from functools import cached_property
from typing import Any, Self

from agent.core.facts import Fact
from agent.core.goal import Request
from orders.numbers import order_key, without_label


class Outcome(StrEnum):
    RUNNING = auto()
    ANSWERED = auto()
    NEEDS_INPUT = auto()
    AWAITING_CONFIRMATION = auto()
    AWAITING_APPROVAL = auto()
    HANDED_OFF = auto()
    SUPERSEDED = auto()


class DecidedBy(StrEnum):
    PLAYBOOK = auto()
    MODEL = auto()
    GUARD = auto()  # a stop condition, or a notice that is never left to a model


class Kind(StrEnum):
    FOUND = auto()
    EMPTY = auto()  # the source answered, and has nothing
    ERROR = auto()  # the source did not answer, so nothing is known
    DENIED = auto()


@dataclass(frozen=True)
class Action:
    tool: str
    arguments: Mapping[str, Any] = field(default_factory=dict)
    garbled: str = ""  # what a model sent as arguments, if that was no JSON object

    @classmethod
    def of(cls, tool: str, **arguments: Any) -> Self:
        return cls(tool, arguments)

    def __str__(self) -> str:
        given = (f"{k}={json.dumps(v, ensure_ascii=False)}" for k, v in self.arguments.items())
        return f"{self.tool}({self.garbled or ', '.join(given)})"

    @cached_property
    def key(self) -> tuple[str, ...]:
        """Equal for two actions that differ only in how their arguments are spelt."""
        values = (str(value) for _, value in sorted(self.arguments.items()))
        return self.tool, *(order_key(without_label(value)).replace(" ", "") for value in values)


@dataclass(frozen=True)
class Button:
    label: str
    text: str  # what pressing it sends


@dataclass(frozen=True)
class Reply:
    text: str
    outcome: Outcome = Outcome.ANSWERED
    buttons: tuple[Button, ...] = ()
    waiting: tuple[Request, ...] = ()  # open requests that the next message may complete
    settled: str = ""  # what playbooks answered beside a model, which follows its text

    @property
    def whole_text(self) -> str:
        return "\n\n".join(filter(None, [self.text, self.settled]))


@dataclass(frozen=True)
class Fault:
    """The decider produced nothing usable."""

    cause: str
    retry: bool = True


Move = Action | Reply | Fault


@dataclass(frozen=True)
class Exchange:
    """A provider's own message, kept so that it can be sent back to it unchanged."""

    protocol: str
    body: Mapping[str, Any]
    input_tokens: int = 0
    output_tokens: int = 0


@dataclass(frozen=True)
class Decision:
    by: DecidedBy
    name: str  # of the playbook, the model or the stop condition
    reasoning: str
    move: Move
    exchange: Exchange | None = None
    prompt_version: str = ""  # of a model's instructions


@dataclass(frozen=True)
class Observation:
    kind: Kind
    summary: str  # in plain English, for staff and for the model
    fact: Fact | None = None

    @property
    def conclusive(self) -> bool:
        return self.kind in (Kind.FOUND, Kind.EMPTY)


@dataclass(frozen=True)
class Step:
    decision: Decision
    observation: Observation | None = None  # none for a reply that was sent
    state_update: str = ""
    next_step: str = ""
    milliseconds: int = 0

    @property
    def action(self) -> Action | None:
        return self.decision.move if isinstance(self.decision.move, Action) else None

    @property
    def reply(self) -> Reply | None:
        move = self.decision.move
        return move if isinstance(move, Reply) and self.observation is None else None

    @property
    def failed(self) -> bool:
        return self.observation is not None and not self.observation.conclusive
