"""Exports a run as JSON, or as text for a terminal."""

import re
from collections.abc import Iterator
from typing import Any

from django.db.models import Prefetch

from agent import models
from agent.core.steps import Outcome, Reply, Step
from agent.models import Run
from tickets.models import Conversation


def as_json(run: Run) -> dict[str, Any]:
    return _report(run, list(run.steps.select_related("provider_message")))


def all_as_json(conversation: Conversation) -> list[dict[str, Any]]:
    """Exports a conversation's runs in order, with two queries."""
    steps = models.Step.objects.select_related("provider_message")
    runs = conversation.runs.select_related("reply").order_by("sequence")
    return [
        _report(run, list(run.steps.all()))
        for run in runs.prefetch_related(Prefetch("steps", steps))
    ]


def _report(run: Run, rows: list[models.Step]) -> dict[str, Any]:
    return {
        "id": str(run.pk),
        "conversation": str(run.conversation_id) if run.conversation_id else None,
        "route": run.route,
        "outcome": run.outcome,
        "reply": _reply(run, rows),
        "buttons": run.reply.buttons if run.reply else [],
        "language": run.goal["language"] if run.goal else "en",
        "steps": [_step(row) for row in rows],
    }


def _reply(run: Run, rows: list[models.Step]) -> str:
    if run.reply:
        return run.reply.plain_text
    return "" if run.conversation_id else unsent(rows)


def unsent(rows: list[models.Step]) -> str:
    """Returns a draft or an analyst's answer, which is stored in the last step and not sent."""
    reply = rows[-1].load().reply if rows else None
    return reply.whole_text if reply else ""


def _step(row: models.Step) -> dict[str, Any]:
    step = row.load()
    action, observation = step.action, step.observation
    return {
        "decided_by": step.decision.by,
        "decider": step.decision.name,
        "prompt_version": step.decision.prompt_version,
        "reasoning": step.decision.reasoning,
        "action": action and {"tool": action.tool, "arguments": action.arguments},
        "observation": observation
        and {"kind": observation.kind, "summary": observation.summary, "data": row.fact or {}},
        "reply": move.text if isinstance(move := step.decision.move, Reply) else None,
        "state_update": step.state_update,
        "next_step": step.next_step,
        "input_tokens": row.input_tokens,
        "output_tokens": row.output_tokens,
        "milliseconds": step.milliseconds,
    }


def _five_parts(step: Step) -> Iterator[tuple[str, str]]:
    move, observation = step.decision.move, step.observation
    yield "Reasoning", step.decision.reasoning or "(none given)"
    if isinstance(move, Reply):
        yield "Action", f"Reply: {move.text}"
    else:
        yield "Action", str(step.action or "(none)")
    if observation:
        yield "Observation", f"{observation.kind}: {observation.summary}"
    yield "State update", step.state_update
    yield "Next step", step.next_step


def as_text(run: Run) -> str:
    lines, rows = [], list(run.steps.select_related("provider_message"))
    for row in rows:
        step, cost = row.load(), f"{row.milliseconds:,} ms"
        if step.decision.exchange:
            cost += f", {row.input_tokens} + {row.output_tokens} tokens"
        lines.append(f"{row}: {row.decided_by} ({row.decider}), {cost}")
        lines += [f"  {label:<13}{' '.join(text.split())}" for label, text in _five_parts(step)]
    is_proposal = run.outcome == Outcome.AWAITING_CONFIRMATION  # a number is never a yes
    choices = run.reply.choices_as_text if run.reply and not is_proposal else ""
    lines += ["", *filter(None, [_reply(run, rows) or "(no reply)", choices]), ""]
    where = f", in conversation {run.conversation_id}" if run.conversation_id else ""
    lines.append(f"{run.outcome}{where}")
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", " ", "\n".join(lines))  # no terminal escapes
