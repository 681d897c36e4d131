"""Builds everything that a model is told. The protocols only put it into a request."""

import hashlib
import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cache
from importlib import resources
from typing import Any

from django.utils.translation import get_language_info

from agent.core.codec import dump, dump_briefly
from agent.core.facts import Fact, OpenedSkills, Passages, ProductList, Values
from agent.core.state import State
from agent.core.steps import DecidedBy, Reply, Step
from agent.models import Instructions
from agent.tools.dispatcher import Offer
from agent.tools.tool import Tool
from tickets.models import DeskSettings
from tickets.models.desk import language_name

OUR_FILES = (
    *("instructions.md", "small.md", "shop.md", "proposed.md", "handed_off.md"),
    *("closed.md", "claim_check.md", "suggestion.md", "schema.md", "text.md", "example.json"),
    *("procedures.md", "reply_argument.md"),
)
VERSION_SEPARATOR = " + shop v"


@cache
def prompt_file(name: str) -> str:
    return (resources.files(__package__) / "prompts" / name).read_text(encoding="utf-8").strip()


@dataclass(frozen=True)
class Round:
    """One output of the model, with the step that each of its tool calls became."""

    body: Mapping[str, Any]
    steps: list[Step]


@dataclass(frozen=True)
class Prompt:
    tools: Sequence[Tool]  # the same until a skill is opened, so the provider's cache holds
    offers: Callable[[], Iterable[Offer]]  # the actions possible now, for `schema` and `text`
    may_reply: bool
    history: Sequence[str | Round]  # a string is a message from us
    shop: str = ""  # its name, policy and tone
    shops_own: str = ""  # the shop's own instructions, which follow ours
    procedures: str = ""  # they come last, since they differ from turn to turn
    is_small: bool = False  # a small model is told what to do next

    def file(self, name: str) -> str:
        return prompt_file(name)

    @property
    def instructions(self) -> str:
        ours = prompt_file("small.md" if self.is_small else "instructions.md")
        return "\n\n".join(filter(None, [ours, self.shop, self.shops_own, self.procedures]))


def history(
    state: State, protocol: str, today: date, notes: Sequence[str] = (), closing: Sequence[str] = ()
) -> list[str | Round]:
    """Builds the conversation. `notes` follow the customer's message, and `closing` comes last."""
    # Earlier turns go in as text: only this run's own calls need their provider's fields back.
    entries = rounds(_opening(state, today, notes, protocol == "schema"), state.steps, protocol)
    for note in closing:
        _add(entries, note)
    return entries


def rounds(opening: str, steps: Sequence[Step], protocol: str) -> list[str | Round]:
    entries: list[str | Round] = [opening]
    for step in steps:
        exchange, last = step.decision.exchange, entries[-1]
        if step.action and exchange and exchange.protocol == protocol:
            entries.append(Round(exchange.body, [step]))
        elif step.action and step.decision.by is DecidedBy.MODEL and isinstance(last, Round):
            last.steps.append(step)
        else:
            _add(entries, _note(step, is_small=protocol == "schema"))
    return entries


def _add(entries: list[str | Round], text: str) -> None:
    if isinstance(entries[-1], str):  # some chat templates refuse two user messages in a row
        entries[-1] += f"\n\n{text}"
    else:
        entries.append(text)


def _opening(state: State, today: date, notes: Sequence[str], is_small: bool) -> str:
    goal = state.goal
    lines = [f"Today is {today.day} {today:%B %Y}."]
    if not is_small:
        lines = [f"Today is {today:%A}, {today.day} {today:%B %Y}.", *_situation(state)]
    if goal.earlier:
        lines.append("Earlier in this conversation:")
        lines += [f"  {line.author}: {quoted(line.text)}" for line in goal.earlier]
    lines += [f"Already done: {quoted(dump(effect))}" for effect in goal.inherited]
    if goal.recalled_orders and is_small:
        lines.append(f"The last reply was about order {', '.join(goal.recalled_orders)}.")
    lines.append(f"Customer: {quoted(goal.text)}")
    if goal.as_staff:
        language = (
            language_name(goal.language) if goal.for_translation else "the customer's language"
        )
        lines.append(prompt_file("suggestion.md").format(language=language))
    if goal.closed_proposal and not is_small:
        lines.append(prompt_file("closed.md"))
    is_told = is_small or (goal.draft and not goal.is_foreign)  # a larger model sees it for itself
    if goal.language != "en" and is_told and not goal.for_translation:
        lines.append(f"Reply in {get_language_info(goal.language)['name']}.")
    return "\n".join([*lines, *notes])


def _situation(state: State) -> Iterator[str]:
    yield f"The customer is {'signed in' if state.principal.verified else 'a guest'}."
    if state.goal.draft:
        yield "You are drafting the next reply, which staff will read and send."
    if state.goal.by_mail:
        yield "They write by email."
    if state.goal.awaits_person:
        yield "A person on our team has been asked for, and has not come yet."
    fresh = [
        step.observation.fact for step in state.steps if step.is_look_ahead and step.observation
    ]
    for each in state.goal.memory:
        if not each.is_policy and each.fact not in fresh:
            yield f"Seen {each.minutes_ago} minutes ago: {_observed(each.summary, each.fact)}"


def _note(step: Step, is_small: bool) -> str:
    assert step.observation
    if step.action:
        result = as_text(step, is_small)
        return f"Already done: {step.action.tool} {quoted(step.action.arguments)}\n{result}"
    if isinstance(reply := step.decision.move, Reply) and not is_small:
        return (
            f"This reply was not sent: {quoted(reply.text)}\n{step.observation.summary} Try again."
        )
    return f"Your last reply was not sent. {step.observation.summary} Try again."


def as_text(step: Step, is_small: bool) -> str:
    assert step.observation
    if is_small:
        return f"Observation: {' '.join(step.observation.summary.split())}\nNext: {step.next_step}"
    return f"Observation: {_observed(step.observation.summary, step.observation.fact)}"


def as_json(step: Step) -> str:
    assert step.observation
    seen = step.observation
    return quoted({"kind": seen.kind, "summary": seen.summary, "data": _data(seen.fact)})


def _observed(summary: str, fact: Fact | None) -> str:
    data = _data(fact)
    return " ".join([*summary.split(), *([quoted(data)] if data else [])])


def _data(fact: Fact | None) -> object:
    """Returns a fact's fields, or None if its summary already holds them all."""
    is_told = isinstance(fact, OpenedSkills | Passages | ProductList | Values)
    return None if is_told else dump_briefly(fact)


def quoted(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def version_and_instructions(shops: Instructions | None) -> tuple[str, str]:
    """Returns the prompt's version, such as `3fa9c1 + shop v4`, and the shop's instructions."""
    if shops is None or not shops.text:
        return our_revision(), ""
    return (
        f"{our_revision()}{VERSION_SEPARATOR}{shops.pk}",
        f"{prompt_file('shop.md')}\n\n{shops.text}",
    )


def about_the_shop(state: State) -> str:
    policy = [each.summary for each in state.goal.memory if each.is_policy]
    return "\n".join(["The shop", *policy, f"Your tone: {DeskSettings.current().tone}."])


def the_procedures(state: State) -> str:
    given = [f"{each.name}: {each.title}\n{each.text}" for each in state.goal.procedures]
    return "\n\n".join([prompt_file("procedures.md"), *given]) if given else ""


@cache
def our_revision() -> str:
    return hashlib.sha256("\n".join(map(prompt_file, OUR_FILES)).encode()).hexdigest()[:6]


def shops_instructions(state: State) -> Instructions | None:
    """Returns the instructions that the run began with, so the provider's cache stays valid."""
    begun = next(filter(None, (step.decision.prompt_version for step in state.steps)), None)
    if begun is None:
        return Instructions.in_use()
    version = begun.partition(VERSION_SEPARATOR)[2]
    return Instructions.objects.filter(pk=version).first() if version else None
