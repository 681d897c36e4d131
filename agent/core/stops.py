"""The conditions under which a run stops without an answer, and hands off to a person."""

from dataclasses import dataclass
from enum import Enum

from agent.core.state import State
from agent.core.steps import Action, DecidedBy, Decision, Fault, Kind, Step

FAILURES_IN_A_ROW = 3


class Stop(Enum):
    STEP_LIMIT = "The run reached its step limit."
    REPEATED_ACTION = "The same action was chosen twice with no new evidence."
    REPEATED_ERRORS = "Several steps in a row failed or were refused."
    MODEL_FAULT = "The model gave no usable answer."
    DEADLINE = "The run reached its deadline."
    TOKEN_BUDGET = "The run used up its token budget."
    CRASHES = "The run crashed several times at the same step."
    NO_WORKER = "No worker took the run in time."

    def hand_off(self, state: State) -> Decision:
        last = state.steps[-1] if state.steps else None
        cause = last.observation.for_staff if last and last.observation and last.failed else ""
        reasoning = f"{self.value} {cause}".strip()
        action = Action.of("hand_off", summary=reasoning[:1000])
        return Decision(DecidedBy.GUARD, self.name.lower(), reasoning, action)


@dataclass(frozen=True)
class Limits:
    steps: int
    tokens: int
    seconds: float
    forced: Stop | None = None  # a reason to stop that is known before the first step

    def reached(self, state: State, seconds_used: float) -> Stop | None:
        if state.is_with_staff:
            return None
        steps = tuple(step for step in state.steps if not step.is_look_ahead)
        conditions = {
            Stop.DEADLINE: seconds_used >= self.seconds,
            Stop.MODEL_FAULT: _model_gave_up(steps),
            Stop.REPEATED_ACTION: _repeated_an_action(steps),
            Stop.REPEATED_ERRORS: _kept_failing(steps),
            Stop.TOKEN_BUDGET: state.tokens >= self.tokens,
            Stop.STEP_LIMIT: len(steps) >= self.steps,
        }
        return next((stop for stop, holds in conditions.items() if holds), self.forced)


def _model_gave_up(steps: tuple[Step, ...]) -> bool:
    faults = [step.decision.move for step in steps[-2:] if isinstance(step.decision.move, Fault)]
    return len(faults) == 2 or any(not fault.retry for fault in faults)


def _kept_failing(steps: tuple[Step, ...]) -> bool:
    return sum(step.failed for step in steps[-FAILURES_IN_A_ROW:]) == FAILURES_IN_A_ROW


def _repeated_an_action(steps: tuple[Step, ...]) -> bool:
    if not steps or not steps[-1].failed or (action := steps[-1].action) is None:
        return False
    for earlier in reversed(steps[:-1]):
        if earlier.action and earlier.action.key == action.key:
            return earlier.observation is not None and earlier.observation.kind is not Kind.ERROR
        if not earlier.failed:
            return False
    return False
