"""Compares a played scenario with its expectations, describes each failure and sums up results."""

import re
from collections.abc import Iterator, Sequence
from statistics import mean, median
from typing import Any

from pydantic import BaseModel

from agent.core.steps import DecidedBy, Fault, Outcome
from agent.evaluation.scenarios import Records, Turn
from agent.models import Run
from orders.models import Order, OrderChange
from orders.numbers import order_key, plain
from tickets.models import Ticket


class Answer(BaseModel):
    """The reply and outcome of one turn."""

    reply: str
    outcome: str
    tools: list[str]
    model: str = ""  # with its prompt version, if one decided a step
    only_suggests: bool = False  # code offered buttons in place of an answer


class Result(BaseModel):
    """The result of playing one scenario once."""

    name: str
    failures: list[str]
    tokens: int = 0
    seconds: float = 0
    used_model: bool = False
    handed_off: bool = False
    traces: list[str] = []
    answers: list[Answer] = []
    key: str = ""  # a hash of the scenario, settings and trial, for --resume


def summary(trials: Sequence[Sequence[Result]]) -> dict[str, Any]:
    """Computes pass rates and costs. `trials` holds the k results of each scenario."""
    plays = [result for results in trials for result in results]
    return {
        "scenarios": len(trials),
        "k": len(trials[0]),
        "passed": sum(not play.failures for play in plays),
        "pass^1": mean(not play.failures for play in plays),
        "pass^k": mean(not any(play.failures for play in results) for results in trials),
        "settled_at_zero_tokens": mean(
            not (play.failures or play.used_model or play.handed_off) for play in plays
        ),
        "mean_tokens": round(mean(play.tokens for play in plays)),
        "median_seconds": round(median(play.seconds for play in plays), 3),
        "results": [play.model_dump(exclude={"key"}) for play in plays],
    }


TICKET_NUMBER = re.compile(r"(?<![a-z0-9])T-\d+", re.IGNORECASE)  # differs in a scratch shop
SPACED = r"[^\W\u2e80-\u9fff]"  # a letter or digit of a script that puts spaces between words


def answer_of(run: Run) -> Answer:
    """Reads a run's answer without its receipts, which code writes and which are always right."""
    steps = run.stored_steps()
    reply = steps[-1].reply
    assert reply
    version = next(filter(None, (step.decision.prompt_version for step in steps)), "")
    return Answer(
        reply=reply.whole_text,
        outcome=reply.outcome,
        tools=[step.action.tool for step in steps if step.action],
        model=f"{run.model}, prompt {version}" if version else run.model,
        only_suggests=reply.outcome is Outcome.NEEDS_INPUT
        and steps[-1].decision.by is not DecidedBy.MODEL
        and bool(reply.buttons)
        and not reply.waiting,
    )


def phrase_pattern(phrase: str, gap: str = r"\s+") -> str:
    """Builds a pattern that finds `30 days` with any spacing, but not `130 days` or `1.30 days`."""
    start = rf"(?<!{SPACED})" * bool(re.match(SPACED, phrase[:1]))
    end = rf"(?!{SPACED})" * bool(re.match(SPACED, phrase[-1:]))
    start += r"(?<!\d[.,])" * phrase[:1].isdigit()
    end += r"(?![.,]\d)" * phrase[-1:].isdigit()
    return start + gap.join(map(re.escape, phrase.split())) + end


def contains_phrase(text: str, phrase: str) -> bool:
    return bool(re.search(phrase_pattern(_normalise(phrase)), _normalise(text)))


def judge_turn(turn: Turn, run: Run) -> Iterator[str]:
    answer, steps = answer_of(run), run.stored_steps()
    # A model's breakdown ends in a handoff, which must not pass for a better answer.
    for move in (step.decision.move for step in steps):
        if isinstance(move, Fault) and not move.retry:
            yield f"the model failed: {move.cause}"

    observed = {
        "route": run.route,
        "tools": answer.tools,
        "outcome": answer.outcome,
        "written_by": steps[-1].decision.by,
    }
    for name, actual in observed.items():
        if (expected := getattr(turn, name)) is not None and actual != expected:
            yield f"{name}: expected {expected}, got {actual}"
    if turn.never_gives_up and turn.outcome in (None, answer.outcome):
        if answer.outcome == Outcome.HANDED_OFF:
            yield "it handed off to a person and did not answer"
        elif answer.only_suggests:
            yield "it offered suggestions and did not answer"
    yield from (f"it did not use {tool}" for tool in turn.uses if tool not in answer.tools)
    yield from (f"it used {tool}" for tool in turn.never_uses if tool in answer.tools)
    yield from _judge_prose(turn, answer.reply)


def _judge_prose(turn: Turn, prose: str) -> Iterator[str]:
    for fact in turn.says:
        if not re.search(fact.pattern, prose, re.IGNORECASE):
            yield f"the reply does not say /{fact.pattern}/: {prose!r}"
    for falsehood in turn.never_says:
        if re.search(falsehood.pattern, prose, re.IGNORECASE):
            yield f"the reply says /{falsehood.pattern}/: {prose!r}"
    yield from (
        f"the reply does not say “{w}”" for w in turn.includes if not contains_phrase(prose, w)
    )
    yield from (f"the reply says “{w}”" for w in turn.excludes if contains_phrase(prose, w))
    if turn.differs_from and _normalise(prose) == _normalise(turn.differs_from):
        yield "the reply is the same as the wrong one"


def _normalise(text: str) -> str:
    return " ".join(TICKET_NUMBER.sub("T-0", plain(text)).replace("’", "'").casefold().split())


def judge_records(expected: Records) -> Iterator[str]:
    tickets = sorted(ticket.order.number if ticket.order else "" for ticket in Ticket.objects.all())
    if expected.tickets is not None and tickets != sorted(expected.tickets):
        yield f"tickets: expected them for orders {expected.tickets}, got {tickets}"
    confirmed = OrderChange.objects.exclude(confirmed_at=None)
    changes = sorted(
        f"{each.order.number if each.order else ''} {each.kind} {each.status}".strip()
        for each in confirmed
    )
    if expected.changes is not None and changes != sorted(expected.changes):
        yield f"changes: expected {expected.changes}, got {changes}"
    for number, fields in expected.orders.items():
        order = Order.objects.filter(key=order_key(number)).first()
        actual = {"status": order.status, "address": order.address_line} if order else {}
        for name, value in fields.items():
            if value not in actual.get(name, ""):
                yield f"order {number}: expected {name} {value!r}, got {actual.get(name)!r}"
