"""What a model is told as the analyst. None of the customer-service prompt goes with it."""

import hashlib
from dataclasses import replace

from agent.analyst.sql.views import VIEWS
from agent.core.state import State
from agent.core.steps import Step
from agent.core.updates import day
from agent.deciders.model.decider import ModelDecider
from agent.deciders.model.prompt import Prompt, prompt_file, quoted, rounds


class AnalystPrompt(Prompt):
    def file(self, name: str) -> str:
        return prompt_file(f"analyst/{name}")

    @property
    def instructions(self) -> str:
        views = (f"- {v.name}({', '.join(v.own_columns)}) {v.note}".strip() for v in VIEWS.values())
        return self.file("instructions.md").format(views="\n".join(views))

    @property
    def version(self) -> str:
        texts = [self.instructions, *map(self.file, ("schema.md", "text.md", "example.json"))]
        return hashlib.sha256("\n".join(texts).encode()).hexdigest()[:6]


def prompt_for(state: State, model: ModelDecider) -> AnalystPrompt:
    opening = f"Today is {day(model.today)}.\nManager: {quoted(state.goal.text)}"
    return AnalystPrompt(
        tools=model.dispatcher.listed,
        offers=lambda: model.dispatcher.offers(state),
        may_reply=bool(state.steps),
        is_small=model.is_small,
        history=rounds(opening, [*map(_without_rows, state.steps)], model.model.protocol),
    )


def _without_rows(step: Step) -> Step:
    """A whole table could fill the context. The summary holds its first rows."""
    return replace(step, observation=step.observation and replace(step.observation, fact=None))
