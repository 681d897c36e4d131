"""The ReAct loop: reason, act, observe, until the customer has a reply.

It holds nothing that the stored steps do not, so recovery from a crash is to run it again.
"""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from typing import Protocol

from agent.core.state import State
from agent.core.state_update import state_update
from agent.core.steps import (
    Action,
    DecidedBy,
    Decision,
    Fault,
    Kind,
    Observation,
    Reply,
    Step,
    Verdict,
)
from agent.core.stops import Limits


class Decider(Protocol):
    def decide(self, state: State) -> Decision:
        """Given this state, which action?"""


class Tools(Protocol):
    def prepare(self, action: Action, state: State) -> Callable[[], Observation]:
        """Do the action's reading now. Its writing, if any, happens when the result is called."""

    def writes(self, action: Action) -> bool: ...


class Journal(Protocol):
    def fenced(self) -> AbstractContextManager[None]:
        """A transaction. It raises instead of committing if the run is no longer this worker's."""

    def append(self, state: State) -> None:
        """Store the state's last step, with any deferred ones. If it is a reply, send it."""

    def defer(self, state: State) -> None:
        """Leave the state's last step for the next commit. A crash before then repeats it."""


@dataclass(frozen=True)
class Loop:
    decider: Decider
    tools: Tools
    journal: Journal
    next_step: Callable[[State], str]  # what a state calls for, whoever decides
    check: Callable[[Reply, State], Verdict]  # what is wrong with a model's reply
    limits: Limits
    stopwatch: Callable[[], float]  # seconds since this worker took the run
    spend: Callable[[int], None]  # counts a step's tokens, even if the step is never stored

    def run(self, state: State) -> State:
        while state.reply is None:
            state = self._step(state)
        return state

    def _step(self, state: State) -> State:
        started = self.stopwatch()
        stop = self.limits.reached(state, started)
        decision = stop.hand_off(state) if stop else self.decider.decide(state)
        verdict = Verdict()
        if isinstance(decision.move, Reply) and decision.by is DecidedBy.MODEL:
            verdict = self.check(decision.move, state)
            decision = _with_cost(decision, verdict)
        if cost := decision.exchange:
            self.spend(cost.input_tokens + cost.output_tokens)
        observe = self._act(decision, verdict, state)
        if not stop and self._is_free_to_repeat(decision):
            self.journal.defer(state := self._after(state, Step(decision, observe()), started))
            return state
        with self.journal.fenced():  # an effect and its step are stored together, or not at all
            state = self._after(state, step := Step(decision, observe()), started)
            if stop and not state.is_with_staff:
                raise RuntimeError(f"The run had to stop, but could not hand off: {step}")
            self.journal.append(state)
        return state

    def _is_free_to_repeat(self, decision: Decision) -> bool:
        """Whether the step only reads, and took no model call."""
        move = decision.move
        return isinstance(move, Action) and not (decision.exchange or self.tools.writes(move))

    def _after(self, state: State, step: Step, started: float) -> State:
        seen = state.after(step)
        update, next_step = state_update(seen), self.next_step(seen)
        took = round((self.stopwatch() - started) * 1000)
        step = replace(step, state_update=update, next_step=next_step, milliseconds=took)
        return state.after(step)

    def _act(
        self, decision: Decision, verdict: Verdict, state: State
    ) -> Callable[[], Observation | None]:
        match decision.move:
            case Action() as action:
                return self.tools.prepare(action, state)
            case Fault(cause):
                return lambda: Observation(Kind.ERROR, cause)
            case Reply():
                kind = Kind.DENIED if verdict.is_complete else Kind.ERROR
                refusal = Observation(kind, " ".join(verdict.faults)) if verdict.faults else None
                return lambda: refusal


def _with_cost(decision: Decision, verdict: Verdict) -> Decision:
    if (spent := decision.exchange) is None:
        return decision
    total = replace(
        spent,
        input_tokens=spent.input_tokens + verdict.input_tokens,
        output_tokens=spent.output_tokens + verdict.output_tokens,
    )
    return replace(decision, exchange=total)
