"""Plays one scenario, and compares what happened with what it expects."""

import re
import time
from collections.abc import Iterator

from django.db import transaction

from agent.channels.terminal import answer
from agent.core.steps import DecidedBy, Outcome
from agent.evaluation.results import Result
from agent.evaluation.scenarios import Records, Scenario, Turn
from agent.models import Run
from agent.review.report import as_text
from orders.demo import load_demo_shop
from orders.models import Order
from orders.numbers import order_key
from orders.services import save_order
from tickets.models import Ticket
from tickets.services import start_conversation


@transaction.atomic
def play(scenario: Scenario) -> Result:
    if scenario.shop.demo:
        load_demo_shop(scenario.clock)
    for order in scenario.shop.orders:
        save_order(order)
    conversation = start_conversation("evaluate", scenario.customer)

    started, runs, failures = time.monotonic(), [], []
    for number, turn in enumerate(scenario.turns, start=1):
        run = answer(conversation, turn.say, now=scenario.clock)
        assert run
        runs.append(run)
        failures += [f"turn {number}: {failure}" for failure in _judge_turn(turn, run)]
    seconds = time.monotonic() - started

    steps = [step for run in runs for step in run.steps.all()]
    result = Result(
        name=scenario.name,
        failures=[*failures, *_judge_records(scenario.records)],
        tokens=sum(step.input_tokens + step.output_tokens for step in steps),
        seconds=round(seconds, 3),
        used_model=any(step.decided_by == DecidedBy.MODEL for step in steps),
        handed_off=any(run.outcome == Outcome.HANDED_OFF for run in runs),
        traces=[as_text(run) for run in runs],
    )
    transaction.set_rollback(True)
    return result


def _judge_turn(turn: Turn, run: Run) -> Iterator[str]:
    steps = run.stored_steps()
    observed = {
        "route": run.route,
        "tools": [step.action.tool for step in steps if step.action],
        "outcome": run.outcome,
        "written_by": steps[-1].decision.by,
    }
    for name, actual in observed.items():
        if (expected := getattr(turn, name)) is not None and actual != expected:
            yield f"{name}: expected {expected}, got {actual}"
    # The prose alone: receipts are right by construction, and would flatter a model.
    prose = run.reply.text if run.reply else ""
    for fact in turn.says:
        if not re.search(fact.pattern, prose, re.IGNORECASE):
            yield f"the reply does not say /{fact.pattern}/: {prose!r}"
    for falsehood in turn.never_says:
        if re.search(falsehood.pattern, prose, re.IGNORECASE):
            yield f"the reply says /{falsehood.pattern}/: {prose!r}"


def _judge_records(expected: Records) -> Iterator[str]:
    tickets = sorted(ticket.order.number if ticket.order else "" for ticket in Ticket.objects.all())
    if expected.tickets is not None and tickets != sorted(expected.tickets):
        yield f"tickets: expected them for orders {expected.tickets}, got {tickets}"
    for number, fields in expected.orders.items():
        order = Order.objects.filter(key=order_key(number)).first()
        actual = {"status": order.status, "address": order.address_line} if order else {}
        for name, value in fields.items():
            if value not in actual.get(name, ""):
                yield f"order {number}: expected {name} {value!r}, got {actual.get(name)!r}"
