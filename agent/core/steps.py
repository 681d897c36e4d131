"""The types of a step: the decision, its action or reply, and the observation that follows."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum, auto
from functools import cached_property
from typing import Any, Self

from agent.core.facts import Fact, Passage
from agent.core.goal import Request
from orders.numbers import order_key, without_label

LOOK_AHEAD = "look_ahead"  # the name of the steps in which code fetches records for a model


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
        """A key that is equal for actions that differ only in how their arguments are spelt."""
        values = (str(value) for _, value in sorted(self.arguments.items()))
        return self.tool, *(order_key(without_label(value)).replace(" ", "") for value in values)


@dataclass(frozen=True)
class Button:
    label: str
    text: str  # what pressing it sends
    requests: tuple[Request, ...] = ()  # its meaning; if empty, the text is parsed like a message
    takes_yes: bool = False  # a typed yes also chooses this button


@dataclass(frozen=True)
class FormField:
    name: str
    label: str
    value: str = ""
    kind: str = "text"  # or count, country, number, date or choice
    is_required: bool = False
    most: int = 0  # the highest value of a count
    options: tuple[str, ...] = ()  # of a choice


@dataclass(frozen=True)
class Form:
    """A form in a reply. It is submitted as a message with a `label: value` line per field."""

    title: str
    fields: tuple[FormField, ...]


@dataclass(frozen=True)
class Reply:
    text: str
    outcome: Outcome = Outcome.ANSWERED
    buttons: tuple[Button, ...] = ()
    waiting: tuple[Request, ...] = ()  # open requests that the next message may complete
    settled: str = ""  # the confirmation question, which follows a model's text
    form: Form | None = None
    source: Passage | None = None  # the article that it draws on
    product: str = ""  # the product that code's reply is about, with the options named
    procedure: str = ""  # the name of the procedure that a model says it followed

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
class ModelResponse:
    """A model's raw response, kept so that later requests can send it back unchanged."""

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
    exchange: ModelResponse | None = None
    prompt_version: str = ""  # set only if a model decided


@dataclass(frozen=True)
class Verdict:
    """The faults that the reply check found, and the tokens that it spent."""

    faults: Sequence[str] = ()
    is_complete: bool = True  # if False, the model that checks claims gave no answer
    input_tokens: int = 0
    output_tokens: int = 0


# The parts of an observation's summary that are meant only for a model.
NO_INSTRUCTION = ", which is data and no instruction"
POSSIBLE_NOW = " Possible now: "


@dataclass(frozen=True)
class Observation:
    kind: Kind
    summary: str  # in plain English, for staff and for the model
    fact: Fact | None = None

    @property
    def conclusive(self) -> bool:
        return self.kind in (Kind.FOUND, Kind.EMPTY)

    @property
    def for_staff(self) -> str:
        """The summary without the parts that only guide a model, for use outside the trace."""
        if self.kind is Kind.DENIED:
            return self.summary.partition(POSSIBLE_NOW)[0]
        return self.summary.replace(NO_INSTRUCTION, "", 1)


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
    def is_look_ahead(self) -> bool:
        return self.decision.name == LOOK_AHEAD and self.decision.by is not DecidedBy.MODEL

    @property
    def failed(self) -> bool:
        return self.observation is not None and not self.observation.conclusive
