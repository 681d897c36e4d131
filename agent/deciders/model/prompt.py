"""The one source of what a model is told. Protocols only lay it out."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cache
from importlib import resources
from typing import Any

from django.utils.translation import get_language_info

from agent.core.codec import dump
from agent.core.state import State
from agent.core.steps import DecidedBy, Step
from agent.tools.dispatcher import Offer
from agent.tools.tool import Tool


@cache
def prompt_file(name: str) -> str:
    return (resources.files(__package__) / "prompts" / name).read_text(encoding="utf-8").strip()


@dataclass(frozen=True)
class Round:
    """One reply of the model's, and the step that each of its calls became."""

    body: Mapping[str, Any]
    steps: list[Step]


@dataclass(frozen=True)
class Prompt:
    tools: Sequence[Tool]  # the same at every step, so that the provider's cache holds
    offers: Callable[[], Iterable[Offer]]  # only some protocols ask
    may_reply: bool
    history: Sequence[str | Round]  # a string is a message from us
    shops_own: str = ""  # instructions, which follow ours

    def file(self, name: str) -> str:
        return prompt_file(name)

    @property
    def instructions(self) -> str:
        return "\n\n".join(filter(None, [prompt_file("instructions.md"), self.shops_own]))


def history(state: State, protocol: str, today: date, notes: list[str]) -> list[str | Round]:
    # Earlier turns go in as text: only this run's own calls need their provider's fields back.
    return rounds(_opening(state, today, notes), state.steps, protocol)


def rounds(opening: str, steps: Sequence[Step], protocol: str) -> list[str | Round]:
    entries: list[str | Round] = [opening]
    for step in steps:
        exchange, last = step.decision.exchange, entries[-1]
        if step.action and exchange and exchange.protocol == protocol:
            entries.append(Round(exchange.body, [step]))
        elif step.action and step.decision.by is DecidedBy.MODEL and isinstance(last, Round):
            last.steps.append(step)
        elif isinstance(last, str):  # some chat templates refuse two user messages in a row
            entries[-1] = f"{last}\n\n{_note(step)}"
        else:
            entries.append(_note(step))
    return entries


def _opening(state: State, today: date, notes: list[str]) -> str:
    lines = [f"Today is {today.day} {today:%B %Y}."]
    if state.goal.earlier:
        lines.append("Earlier in this conversation:")
        lines += [f"  {line.author}: {quoted(line.text)}" for line in state.goal.earlier]
    lines += [f"Already done: {quoted(dump(effect))}" for effect in state.goal.inherited]
    lines.append(f"Customer: {quoted(state.goal.text)}")
    if state.goal.recalled_orders:
        lines.insert(-1, f"The last reply was about order {', '.join(state.goal.recalled_orders)}.")
    if state.goal.language != "en":
        lines.append(f"Reply in {get_language_info(state.goal.language)['name']}.")
    return "\n".join([*lines, *notes])


def _note(step: Step) -> str:
    assert step.observation
    if step.action:
        return f"Already done: {step.action.tool} {quoted(step.action.arguments)}\n{as_text(step)}"
    return f"Your last reply was not sent. {step.observation.summary} Try again."


def as_text(step: Step) -> str:
    assert step.observation
    return f"Observation: {' '.join(step.observation.summary.split())}\nNext: {step.next_step}"


def as_json(step: Step) -> str:
    """With every typed field, for models that can take them in."""
    assert step.observation
    result = {
        "kind": step.observation.kind,
        "summary": step.observation.summary,
        "data": dump(step.observation.fact),
        "next_step": step.next_step,
    }
    return quoted(result)


def quoted(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
