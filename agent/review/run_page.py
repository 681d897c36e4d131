"""Gathers what a run's trace page shows: the message, the steps, the reply and the verdict."""

import json
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from django.forms import model_to_dict
from django.utils import timezone, translation

from agent.core.codec import load
from agent.core.facts import Principal
from agent.core.goal import Claim, Goal, Intent
from agent.core.state import State
from agent.models import ModelPrice, Run, Verdict
from agent.models.review_flags import ReviewFlag
from agent.review.fields import label
from agent.review.report import as_json, unsent
from agent.review.sources import Piece, Sources
from agent.review.trace import TraceStep, format_cost

TURNS_EACH_WAY = 3
CLAIMS = {
    Claim.NOT_RECEIVED: "it has not arrived",
    Claim.DISPUTES_DELIVERY: "it is marked as delivered, but they do not have it",
}


class RunPage:
    def __init__(self, run: Run) -> None:
        self.run = run
        self.price = ModelPrice.objects.filter(model=run.model).first() if run.model else None
        rows = run.steps.select_related("provider_message")
        self.steps = [TraceStep(row, self.price) for row in rows]
        self.goal = load(Goal, run.goal) if run.goal else Goal(run.asked)
        self.principal = load(Principal, run.principal)
        self.verdict: Verdict | None = getattr(run, "verdict", None)
        self.flags = list(ReviewFlag(run.concerns))
        self.tokens = run.input_tokens + run.output_tokens
        self.cost = format_cost(run, self.price)

    @cached_property
    def state(self) -> State:
        return State(self.goal, self.principal, tuple(each.step for each in self.steps))

    @cached_property
    def sources(self) -> Sources:
        return Sources(self.state, self.steps, timezone.localdate(self.run.clock))

    @property
    def requests(self) -> list[str]:
        names = (each.procedure or each.action or each.intent for each in self.goal.requests)
        return ["Not recognised" if n is Intent.OPEN else label(n) for n in dict.fromkeys(names)]

    @property
    def claims(self) -> list[str]:
        made = {claim for request in self.goal.requests for claim in request.claims}
        return [text for claim, text in CLAIMS.items() if claim in made]

    @cached_property
    def answer(self) -> str:
        return self.run.reply.text if self.run.reply else unsent([s.row for s in self.steps])

    @property
    def prose(self) -> list[Piece]:
        return self.sources.prose(self.answer)

    @cached_property
    def attached(self) -> list[Piece]:
        """The cards and receipts that were sent with the reply."""
        if (reply := self.run.reply) is None:
            return []
        with translation.override(self.goal.language):
            cards = [self.sources.card(each["title"], each["status"]) for each in reply.cards]
            return [*cards, *map(self.sources.receipt, reply.receipts)]

    @property
    def seconds(self) -> float | None:
        ended = self.run.finished_at
        return (ended - self.run.created_at).total_seconds() if ended else None

    @cached_property
    def turns(self) -> list[Run]:
        """This run and the nearest earlier and later runs of its conversation."""
        if self.run.conversation is None:
            return []
        turns, at = self.run.conversation.runs.select_related("message"), self.run.sequence
        earlier = turns.filter(sequence__lt=at).order_by("-sequence")[:TURNS_EACH_WAY]
        later = turns.filter(sequence__gt=at).order_by("sequence")[:TURNS_EACH_WAY]
        return [*list(earlier)[::-1], self.run, *later]

    @cached_property
    def wrong_step(self) -> TraceStep | None:
        index = self.verdict.step_index if self.verdict else None
        return next((each for each in self.steps if each.row.index == index), None)

    @cached_property
    def affected_steps(self) -> list[TraceStep]:
        wrong_step = self.wrong_step
        return [
            each for each in self.steps if wrong_step and self.sources.built_on(wrong_step, each)
        ]

    def export(self) -> dict[str, Any]:
        run, verdict, price = self.run, self.verdict, self.price
        amount = price and price.cost(run.input_tokens, run.output_tokens)
        judgement = model_to_dict(verdict, exclude=["id", "run"]) if verdict else {}
        return as_json(run) | {
            "created_at": run.created_at,
            "clock": run.clock,
            "ticket": run.ticket.number if run.ticket else None,
            "asked": run.asked,
            "rating": run.rating,
            "cost": price and {"amount": amount, "currency": price.currency},
            "verdict": verdict and judgement | {"staff": verdict.staff.get_username()},
        }

    def provider_messages(self) -> Iterator[tuple[TraceStep, str, str]]:
        for each in self.steps:
            if raw := each.step.decision.exchange:
                yield each, raw.protocol, json.dumps(raw.body, indent=2, ensure_ascii=False)
