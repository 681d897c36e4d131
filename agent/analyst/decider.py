"""Decides the analyst's steps: by a saved question if one matches, and otherwise by the model."""

import hashlib
from dataclasses import dataclass, replace
from datetime import date
from importlib import resources

from django.utils import timezone

from agent.analyst.questions import SavedQuestion, matching
from agent.analyst.reply_check import unsupported_figures
from agent.analyst.results import summarise
from agent.analyst.sql.views import VIEWS
from agent.analyst.tools import TOOLS
from agent.core.facts import Export, HeldBack, Plot, Table
from agent.core.formats import day
from agent.core.goal import Goal
from agent.core.state import State
from agent.core.steps import Action, DecidedBy, Decision, Kind, Outcome, Reply, Step, Verdict
from agent.deciders.chain import TRIES_AT_A_REPLY
from agent.deciders.model.decider import ModelDecider
from agent.deciders.model.prompt import Prompt, quoted, rounds
from agent.models import Run
from agent.runtime.journal import Journal
from agent.runtime.run_kind import RunKind


class AnalystPrompt(Prompt):
    """The analyst's prompt, which shares no text with the customer-service prompt."""

    def file(self, name: str) -> str:
        return (resources.files(__package__) / "prompts" / name).read_text("utf-8").strip()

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
    """Drops a step's table, which could fill the context. The summary still has the first rows."""
    return replace(step, observation=step.observation and replace(step.observation, fact=None))


ONLY_SAVED = (
    "This is not one of the saved questions. Any other question needs a model, and either none is "
    "set up or today's token budget is spent."
)


@dataclass(frozen=True)
class Analyst:
    model: ModelDecider | None
    saved: SavedQuestion | None
    today: date

    def decide(self, state: State) -> Decision:
        if stops := state.facts(HeldBack):
            reply = Reply(f"No answer was reached. {stops[-1].action}", Outcome.NEEDS_INPUT)
            return Decision(DecidedBy.GUARD, "stop_notice", "The manager must be told why.", reply)
        if self.saved:
            return self._follow(self.saved, state)
        if self.model is None:
            why = "No saved question matches, and no model is available."
            reply = Reply(ONLY_SAVED, Outcome.NEEDS_INPUT)
            return Decision(DecidedBy.GUARD, "no_model", why, reply)
        if state.rejected_replies >= TRIES_AT_A_REPLY:
            why = "The model's answer failed the check twice, so code summarises the table."
            return Decision(DecidedBy.GUARD, "reply_check", why, summarise(state, self.today))
        prompt = prompt_for(state, self.model)
        return replace(self.model.ask(prompt, Reply), prompt_version=prompt.version)

    def next_step(self, state: State) -> str:
        if state.reply:
            return "Wait for the next question."
        if state.is_with_staff:
            return "Tell the manager why the run stopped."
        if not (tables := state.facts(Table)):
            return "There is no table yet: query the views, or say that they hold no answer."
        number = len(tables)
        if Export(table=number) in state.facts(Export):
            return "Say what the table shows."
        if tables[-1].rows[1:] and all(plot.table != number for plot in state.facts(Plot)):
            return f"Table {number} has several rows: draw it."
        return f"Offer table {number} as a download."

    def check(self, reply: Reply, state: State) -> Verdict:
        return Verdict(
            unsupported_figures(reply.text, state.facts(Table), state.goal.text, self.today)
        )

    def _follow(self, saved: SavedQuestion, state: State) -> Decision:
        steps = [
            (f"This is the saved question “{saved.text}”.", Action.of("query_db", sql=saved.sql)),
            (
                "The saved question comes with a chart.",
                Action.of("plot_chart", table=1, **saved.chart),
            ),
            ("The manager may want the rows.", Action.of("export_csv", table=1)),
        ]
        taken = len(state.steps)
        if taken == 0 or (state.facts(Table) and taken < len(steps)):
            return Decision(DecidedBy.PLAYBOOK, saved.name, *steps[taken])
        seen = state.steps[0].observation
        reply = summarise(state, self.today)
        if seen and seen.kind is Kind.EMPTY:
            reply = Reply("There are no records for this question yet.")
        elif seen and not seen.conclusive:
            reply = Reply(f"No answer was reached. {seen.summary}", Outcome.NEEDS_INPUT)
        elif saved.note:
            reply = replace(reply, text=f"{reply.text} {saved.note}")
        return Decision(DecidedBy.PLAYBOOK, saved.name, "Code summarises the result.", reply)


def analyst(run: Run, model: ModelDecider | None) -> Analyst:
    saved = matching(run.question) if run.playbooks or model is None else None
    return Analyst(model, saved, timezone.localdate(run.clock))


ANALYST = RunKind(lambda run, *_: Goal(run.question), analyst, Journal, TOOLS)
