"""Plays one scenario, and leaves the database as it found it."""

import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from logging.handlers import BufferingHandler

import time_machine
from django.contrib.auth.models import User
from django.core import mail
from django.db import transaction
from django.utils.timezone import localdate

from agent.channels.terminal import answer, finish
from agent.core.codec import dump
from agent.core.steps import DecidedBy, Outcome
from agent.demo.shop import load_demo_articles, load_demo_shop
from agent.evaluation import skills
from agent.evaluation.judging import Result, answer_of, judge_records, judge_turn
from agent.evaluation.scenarios import EarlierChange, Scenario, Shop, Turn
from agent.models import Instructions, RouterExample, Run
from agent.review.report import as_text
from agent.runtime import events, runner
from agent.runtime.runs import start
from agent.tools.identity import read_code
from orders.catalogue.saving import save_products
from orders.models import Order, OrderChange, ShopPolicy
from orders.numbers import order_key
from orders.payments import prices_leave_out_tax
from orders.records.saving import save_order
from orders.skills import sending
from orders.statuses import ChangeStatus
from tickets import approvals
from tickets.conversations import services
from tickets.models import Article, Conversation, DeskSettings, Message, TicketSettings


@transaction.atomic
def play(scenario: Scenario) -> Result:
    mail.outbox = []
    _create_orders(scenario.shop, scenario.clock)
    _set_up_desk(scenario.shop)
    skills.set_up(scenario.shop)
    conversation = services.start_conversation("terminal", scenario.customer)
    if thread := scenario.email:
        guest = "" if conversation.customer_id else thread.sender
        conversation.advance(channel="email", subject=thread.subject, contact_email=guest)

    started, now, runs = time.monotonic(), scenario.clock, []
    failures: list[str] = []
    for number, turn in enumerate(scenario.turns, start=1):
        now = turn.at or now
        _apply_earlier_events(turn, conversation)
        with (
            time_machine.travel(now.timestamp()),
            _record_crashes(failures),
            skills.answered_from(scenario.shop, failures),
        ):
            run = _take_turn(turn, conversation, now)
        if run is None:
            awaited = "approval" if turn.staff else "a link"
            failures.append(f"turn {number}: nothing awaits {awaited}")
            break
        runs.append(run)
        failures += [f"turn {number}: {failure}" for failure in judge_turn(turn, run)]
    seconds = time.monotonic() - started

    steps = [step for run in runs for step in run.steps.all()]
    result = Result(
        name=scenario.name,
        failures=[*failures, *judge_records(scenario.records)],
        tokens=sum(step.input_tokens + step.output_tokens for step in steps),
        seconds=round(seconds, 3),
        used_model=any(step.decided_by == DecidedBy.MODEL for step in steps),
        handed_off=any(run.outcome == Outcome.HANDED_OFF for run in runs),
        traces=[as_text(run) for run in runs],
        answers=[answer_of(run) for run in runs],
    )
    transaction.set_rollback(True)
    return result


@contextmanager
def _record_crashes(failures: list[str]) -> Iterator[None]:
    """Adds logged crashes to `failures`. The runner hands off after a crash and does not raise."""
    runner.log.addHandler(logged := BufferingHandler(capacity=1000))
    try:
        yield
    finally:
        runner.log.removeHandler(logged)
    causes = {repr(entry.exc_info[1]) for entry in logged.buffer if entry.exc_info}
    failures += [f"the agent crashed: {cause}" for cause in sorted(causes)]


def _create_orders(shop: Shop, now: datetime) -> None:
    if shop.demo:
        load_demo_shop(now)
        load_demo_articles()
    save_products(shop.products)
    for record in shop.orders:
        save_order(record)
    for change in shop.changes:
        _create_change(change, now)
    for ticket in shop.tickets:
        order = Order.objects.get(key=order_key(ticket.order))
        order.tickets.get_or_create(category=ticket.category, customer=order.customer)


def _create_change(change: EarlierChange, now: datetime) -> None:
    order = Order.objects.get(key=order_key(change.order))
    to_get, is_credit = change.to_get, change.resolution == "store_credit"
    since = localdate(now) - (change.progress_on or localdate(now))
    order.changes.create(
        **change.model_dump(include={"kind", "status", "amount", "resolution", "problem", "fee"}),
        address={"line1": change.address} if change.address else {},
        items=[dump(item) for item in change.items],
        replacements=[dump(item) for item in change.replacements],
        difference=None if change.to_pay is None else change.to_pay - (to_get or 0),
        is_before_tax=bool(change.items or change.replacements) and prices_leave_out_tax(order),
        bonus=to_get - change.amount if is_credit and to_get and change.amount else None,
        progress=change.progress or "",
        progress_at=now - since if change.progress else None,
        customer=order.customer,
        origin=uuid.uuid4(),
        expires_at=now,
        confirmed_at=now,
    )


def _set_up_desk(shop: Shop) -> None:
    Article.objects.bulk_create(Article(**article.model_dump()) for article in shop.articles)
    ShopPolicy.objects.create(**shop.policy)
    voice = {"shop_name": shop.name, "tone": shop.tone}
    desk = DeskSettings.objects.create(**{name: value for name, value in voice.items() if value})
    for shift in shop.hours:
        desk.hours.create(**shift.model_dump())
    for day in shop.holidays:
        desk.holidays.create(day=day)
    TicketSettings.objects.create(**{f"{name}_hours": n for name, n in shop.answer_hours.items()})
    RouterExample.objects.bulk_create(
        RouterExample(text=text, intent=intent) for text, intent in shop.router_examples.items()
    )
    if shop.instructions:
        Instructions.objects.create(pk=shop.instructions.version, text=shop.instructions.text)


def _apply_earlier_events(turn: Turn, conversation: Conversation) -> None:
    save_products(turn.products)
    for order in turn.meanwhile:
        save_order(order)
    for line in turn.before:
        locked = services.lock(conversation.pk)
        services.add_message(locked, line.author, line.text)
        if line.author == Message.Author.STAFF:
            locked.advance(needs_person=False)


def _take_turn(turn: Turn, conversation: Conversation, now: datetime) -> Run | None:
    if not (turn.link or turn.staff):
        code = read_code(str(mail.outbox[-1].body)) if mail.outbox else ""
        return answer(conversation, turn.say.replace("{code}", code or "no code came"), now)
    status = ChangeStatus.PROPOSED if turn.link else ChangeStatus.REQUESTED
    change = OrderChange.objects.filter(origin=conversation.pk, status=status).first()
    if change is None:
        return None
    if turn.link:
        locked = services.lock(conversation.pk)
        approvals.answer(locked, change.pk, agreed=turn.link == "confirm", now=now)
        run = start(locked, "link", now, change=change)
        return run and finish(run)
    staff, _ = User.objects.get_or_create(username="scenario")
    approvals.decide(change, staff, approved=turn.staff == "approve", note=turn.note)
    if change.its_kind.is_sent_at_once:
        sending.send_now(change)  # to the scenario's stand-in
    events.consume(now)
    return finish(conversation.runs.latest("sequence"))
