"""What a request calls for next.

`because` is the fact behind that, for the trace. A `guarded` need is met by code even when
playbooks are off: identity, consent and asking for a person are never left to a model.
"""

from dataclasses import dataclass

from agent.core.goal import Question
from agent.core.steps import Action, Button, Outcome


@dataclass(frozen=True)
class Act:
    action: Action
    because: str
    guarded: bool = False


@dataclass(frozen=True)
class Say:
    text: str
    because: str
    guarded: bool = False
    question: Question | None = None  # the request stays open until this is answered
    buttons: tuple[Button, ...] = ()
    order: str = ""  # the order that the request turned out to be about
    awaits_staff: bool = False

    @property
    def outcome(self) -> Outcome:
        if self.question is Question.CONFIRMATION:
            return Outcome.AWAITING_CONFIRMATION
        if self.question:
            return Outcome.NEEDS_INPUT
        return Outcome.AWAITING_APPROVAL if self.awaits_staff else Outcome.ANSWERED


@dataclass(frozen=True)
class Unsettled:
    """No playbook can take this further."""

    because: str
    act_first: bool = False  # a reply now would be a guess


Need = Act | Say | Unsettled


def must_act(need: Need) -> bool:
    return isinstance(need, Act) or (isinstance(need, Unsettled) and need.act_first)


def button(label: str) -> Button:
    return Button(label, label)
