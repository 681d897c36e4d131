"""What a request calls for next. `because` is the fact behind that, for the trace."""

from dataclasses import dataclass

from agent.core.steps import Action, Button, Outcome


@dataclass(frozen=True)
class Act:
    action: Action
    because: str


@dataclass(frozen=True)
class Say:
    text: str
    because: str
    outcome: Outcome = Outcome.ANSWERED
    buttons: tuple[Button, ...] = ()


@dataclass(frozen=True)
class Unsettled:
    """No playbook can take this further."""

    because: str
    look_first: bool = False  # a reply now would be a guess


Need = Act | Say | Unsettled


def ask(text: str, because: str, buttons: tuple[Button, ...] = ()) -> Say:
    return Say(text, because, Outcome.NEEDS_INPUT, buttons)
