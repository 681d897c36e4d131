"""Plays one scenario, and compares what happened with what it expects."""

import re
import time
from collections.abc import Iterator
from datetime import datetime

from django.contrib.auth.models import User
from django.core import mail
from django.db import transaction

from agent import events
from agent.channels.terminal import answer, finish
from agent.core.steps import DecidedBy, Outcome
from agent.evaluation.results import Result
from agent.evaluation.scenarios import Records, Scenario, Shop, Turn
from agent.models import Run
from agent.review.report import as_text
from agent.tools.identity import read_code
from orders.demo import load_demo_shop
from orders.models import Order, OrderChange, ShopPolicy
from orders.numbers import order_key
from orders.services import save_order
from orders.statuses import ChangeStatus
from tickets import approvals
from tickets.articles.demo import load_demo_articles
from tickets.models import Article, Conversation, Ticket
from tickets.services import start_conversation


@transaction.atomic
def play(scenario: Scenario) -> Result:
    _open_shop(scenario.shop, scenario.clock)
    conversation = start_conversation("evaluate", scenario.customer)

    started, runs, failures = time.monotonic(), [], []
    for number, turn in enumerate(scenario.turns, start=1):
        for order in turn.meanwhile:
            save_order(order)
        run = _take_turn(turn, conversation, scenario.clock)
        if run is None:
            failures.append(f"turn {number}: nothing awaits approval")
            break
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


def _open_shop(shop: Shop, now: datetime) -> None:
    mail.outbox = []
    if shop.demo:
        load_demo_shop(now)
        load_demo_articles()
    for order in shop.orders:
        save_order(order)
    for article in shop.articles:
        Article.objects.create(title=article.title, body=article.body)
    ShopPolicy.objects.create(**shop.policy)


def _take_turn(turn: Turn, conversation: Conversation, now: datetime) -> Run | None:
    if turn.staff is None:
        code = read_code(str(mail.outbox[-1].body)) if mail.outbox else ""
        return answer(conversation, turn.say.replace("{code}", code or "no code came"), now)
    change = OrderChange.objects.filter(status=ChangeStatus.REQUESTED).first()
    if change is None:
        return None
    staff, _ = User.objects.get_or_create(username="scenario")
    approvals.decide(change, staff, approved=turn.staff == "approve")
    events.consume(now)
    return finish(conversation.runs.latest("sequence"))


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
    confirmed = OrderChange.objects.exclude(confirmed_at=None)
    changes = sorted(f"{each.order.number} {each.kind} {each.status}" for each in confirmed)
    if expected.changes is not None and changes != sorted(expected.changes):
        yield f"changes: expected {expected.changes}, got {changes}"
    for number, fields in expected.orders.items():
        order = Order.objects.filter(key=order_key(number)).first()
        actual = {"status": order.status, "address": order.address_line} if order else {}
        for name, value in fields.items():
            if value not in actual.get(name, ""):
                yield f"order {number}: expected {name} {value!r}, got {actual.get(name)!r}"
