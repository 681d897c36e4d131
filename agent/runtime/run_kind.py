"""What a chat turn, a ticket's triage and a question to the analyst each supply to the runner."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Protocol

from agent.core.facts import Principal
from agent.core.goal import Goal
from agent.core.state import State
from agent.core.steps import Decision, Reply, Verdict
from agent.deciders.model.client import Model
from agent.deciders.model.decider import ModelDecider
from agent.models import Run
from agent.runtime.journal import Journal
from agent.tools.tool import Tool


class Deciders(Protocol):
    def decide(self, state: State) -> Decision: ...

    def next_step(self, state: State) -> str: ...

    def check(self, reply: Reply, state: State) -> Verdict: ...


@dataclass(frozen=True)
class RunKind:
    """What sets one kind of run apart."""

    goal: Callable[[Run, Principal, Model | None], Goal]
    deciders: Callable[[Run, ModelDecider | None], Deciders]
    journal: Callable[[Run], Journal]
    tools: Mapping[str, Tool] | None = None  # in place of a set from `agent.tools.registry`
