"""Runs an action, after checking its arguments, the customer's identity and the run's state."""

import logging
from collections.abc import Callable, Mapping
from contextlib import nullcontext
from dataclasses import dataclass
from datetime import datetime
from functools import cache, partial

from django.db import InterfaceError, OperationalError, transaction
from pydantic import ValidationError

from agent.core.customer_words import unsourced_words
from agent.core.facts import IdentityNeeded
from agent.core.state import State
from agent.core.steps import POSSIBLE_NOW, Action, Kind, Observation
from agent.tools.references import Reference
from agent.tools.tool import Context, Tool
from tickets.models import Conversation, Ticket

log = logging.getLogger(__name__)


def identity_needed(*, verified: bool) -> Observation:
    summary = "The customer has not yet shown who they are, so this cannot be done."
    return Observation(Kind.DENIED, summary, IdentityNeeded(verified=verified))


@dataclass(frozen=True)
class Offer:
    tool: Tool
    choices: Mapping[str, list[str]]  # for each parameter that names a record

    def __str__(self) -> str:
        parameters = (
            f"{name}: {' or '.join(self.choices[name])}" if name in self.choices else name
            for name in self.tool.arguments.model_fields
        )
        return f"{self.tool.name}({', '.join(parameters)})"


class Refused(Exception):
    def __init__(self, observation: Observation) -> None:
        self.observation = observation


@dataclass(frozen=True)
class Dispatcher:
    tools: Mapping[str, Tool]
    subject: Conversation | Ticket | None
    now: datetime

    @property
    def listed(self) -> list[Tool]:
        """Returns the tools that a model is told of."""
        return [tool for tool in self.tools.values() if not tool.hidden]

    def listed_in(self, state: State) -> list[Tool]:
        """Leaves out the shop's actions that a model has yet to open."""
        return [tool for tool in self.listed if not tool.is_action or state.goal.skill(tool.name)]

    def offers(self, state: State) -> list[Offer]:
        """Returns the tools that can run now, with the record numbers that each can take."""
        offers, known = [], cache(lambda reference: reference.known(state))
        for tool in self.listed_in(state):
            choices = {
                name: [
                    number
                    for number in known(reference)
                    if not state.result_of(Action(tool.name, {name: number}))
                ]
                for name, reference in tool.references.items()
            }
            spent = not tool.arguments.model_fields and state.result_of(Action(tool.name))
            if all(choices.values()) and not spent and not tool.objection(state):
                offers.append(Offer(tool, choices))
        return offers

    def prepare(self, action: Action, state: State) -> Callable[[], Observation]:
        run = partial(self._run, action, state)
        if self.writes(action):
            return run
        observation = run()
        return lambda: observation

    def writes(self, action: Action) -> bool:
        return action.tool in self.tools and self.tools[action.tool].writes

    def _run(self, action: Action, state: State) -> Observation:
        try:
            tool, arguments = self._admit(action, state)
            with transaction.atomic() if tool.writes else nullcontext():
                return tool.function(Context(state, self.subject, self.now), **arguments)
        except Refused as refusal:
            return refusal.observation
        except (OperationalError, InterfaceError):
            raise  # our own database is away, so this step could not be stored either
        except Exception as error:
            log.exception("The tool %s failed.", action.tool)
            return Observation(Kind.ERROR, f"{action.tool} failed ({type(error).__name__}).")

    def _admit(self, action: Action, state: State) -> tuple[Tool, dict[str, object]]:
        tool = self.tools.get(action.tool)
        if tool is None:
            raise self._refusal(state, f"There is no tool named {action.tool[:60]!r}.")
        if action.garbled:
            summary = f"The arguments must be one JSON object, and were: {action.garbled}"
            raise Refused(Observation(Kind.ERROR, summary))
        try:
            arguments = dict(tool.arguments.model_validate(action.arguments))
        except ValidationError as error:
            faults = (f"{'.'.join(map(str, e['loc']))[:60]}: {e['msg']}" for e in error.errors())
            summary = f"The arguments are not valid. {'; '.join(faults)[:600]}."
            raise Refused(Observation(Kind.ERROR, summary)) from error
        if state.has_done(action):
            if fetched := state.fetched_ahead(action):
                raise Refused(fetched)
            raise self._refusal(state, "This was done already, and its result stands.")
        if objection := tool.objection(state):
            raise self._refusal(state, objection)
        for name, reference in tool.references.items():
            arguments[name] = self._resolve(tool, reference, arguments[name], state)
        return tool, arguments

    def _resolve(self, tool: Tool, reference: Reference, number: str, state: State) -> object:
        verified = state.principal.verified
        if (verified or tool.lookup) and (record := reference.find(state, number)):
            return record
        # From here on nothing asks the database, so another's record looks like a missing one.
        if not verified:
            raise Refused(identity_needed(verified=not tool.lookup))
        is_known = reference.key(number) in map(reference.key, reference.known(state))
        if not is_known and unsourced_words(number, state.goal):
            raise self._refusal(
                state, f"Neither the customer nor a tool gave that {reference.noun}."
            )
        summary = f"The {reference.noun} {number} was not found in this customer's account."
        raise Refused(Observation(Kind.EMPTY, summary))

    def _refusal(self, state: State, why: str) -> Refused:
        possible = "; ".join([*map(str, self.offers(state)), "a reply"])
        return Refused(Observation(Kind.DENIED, f"{why}{POSSIBLE_NOW}{possible}."))
