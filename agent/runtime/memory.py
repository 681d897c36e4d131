"""Collects what a model is told about the shop and the conversation's earlier turns."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import TypeVar

from agent.core.codec import dump
from agent.core.facts import (
    Fact,
    NotAllowed,
    OrderFact,
    OrderList,
    ParcelFact,
    Passages,
    Principal,
    ProductList,
    Sum,
    Values,
)
from agent.core.formats import day
from agent.core.goal import Goal, Line, MemoryEntry
from agent.core.state import State
from agent.deciders.parsing.requests import Fallback
from agent.models import Run, Step
from agent.replies.products import products_discussed
from agent.search.products import has_catalogue, mentions_product
from agent.tools.changes import change_fact, change_summary
from agent.tools.tickets import ticket_list, tickets_of
from orders.models import OrderChange, ShopPolicy
from orders.numbers import order_key
from orders.statuses import ChangeStatus
from tickets.models import DeskSettings, Message

T = TypeVar("T")

# Four characters are about one token. The newest are kept.
MESSAGE_CHARACTERS = {Fallback.MODEL: 24_000, Fallback.SMALL_MODEL: 2_000}
OBSERVATION_CHARACTERS, PRODUCT_CHARACTERS = 16_000, 10_000
MOST_MESSAGES, MOST_STEPS, MOST_CHANGES = 200, 80, 5
RECORDS = (OrderFact, OrderList, ParcelFact, Passages, ProductList, Values, Sum, NotAllowed)


def with_context(
    goal: Goal, run: Run, principal: Principal, since: int, fallback: Fallback
) -> Goal:
    """Add that context to the goal. `since` is the sequence number of the last reply."""
    assert run.conversation
    if since:
        matters = run.conversation.tickets.unresolved().without_tasks().order_by("pk")
        goal = replace(goal, open_tickets=tuple(each.number for each in matters))
    if fallback not in MESSAGE_CHARACTERS:
        return goal
    remembered = [the_shop()]
    if since:
        lines = _within(
            MESSAGE_CHARACTERS[fallback], _lines(run, goal, since), lambda m: len(m.text)
        )
        goal = replace(goal, earlier=tuple(lines))
        seen = list(_observations(run, principal))
        # Products have a budget of their own, so that a large one cannot push out an order.
        products = (each for each in seen if isinstance(each.fact, ProductList))
        records = (each for each in seen if not isinstance(each.fact, ProductList))
        remembered += _within(PRODUCT_CHARACTERS, products, lambda r: len(r.summary))
        remembered += _within(OBSERVATION_CHARACTERS, records, lambda r: len(str(dump(r.fact))))
        remembered += _changes(run, principal)
    if tickets := tickets_of(run.conversation, principal):
        found = ticket_list(tickets, run.clock)
        remembered.append(MemoryEntry(found.summary, found.fact))
    return replace(goal, memory=tuple(remembered))


def with_products(goal: Goal, previous: State | None) -> Goal:
    """Add whether a product search is worth a step. With no catalogue, this is one query."""
    if not has_catalogue():
        return goal
    last = products_discussed(previous) if previous else []
    texts = "\n".join(request.text for request in goal.requests)
    return replace(
        goal,
        has_catalogue=True,
        names_product=mentions_product(texts, goal.language),
        recalled_product=last[0].label if len(last) == 1 else "",
    )


def the_shop() -> MemoryEntry:
    policy, desk = ShopPolicy.current(), DeskSettings.current()
    holiday, bonus = "", policy.store_credit_bonus
    if policy.holiday_orders_from and policy.holiday_orders_to and policy.holiday_returns_until:
        placed = f"{day(policy.holiday_orders_from)} to {day(policy.holiday_orders_to)}"
        holiday = f"orders placed from {placed} can be returned until "
        holiday += day(policy.holiday_returns_until)
    values = {
        "The shop's name": desk.shop_name,
        "An order can be cancelled while it is": " or ".join(policy.cancel_statuses) or "never",
        "Its address can be changed while it is": " or ".join(policy.address_statuses) or "never",
        "Its items can be changed while it is": " or ".join(policy.edit_statuses) or "never",
        "It can be returned once it is": " or ".join(policy.return_statuses) or "never",
        "The return window": f"{policy.return_window_days} days from delivery",
        "The holiday window": holiday,
        "Taken off a refund": "" if policy.return_fee is None else f"a fee of {policy.return_fee}",
        "Store credit": "" if bonus is None else f"offered instead of a refund, plus {bonus}%",
        "Approval": "some changes wait for staff to approve them after the customer's yes",
    }
    values = {name: value for name, value in values.items() if value}
    summary = " ".join(f"{name}: {value}." for name, value in values.items())
    return MemoryEntry(summary, Values(values=values), is_policy=True)


def _within(budget: int, newest_first: Iterable[T], size: Callable[[T], int]) -> list[T]:
    kept = []
    for each in newest_first:
        if (budget := budget - size(each)) < 0:
            break
        kept.append(each)
    return kept[::-1]


def _lines(run: Run, goal: Goal, since: int) -> Iterator[Line]:
    assert run.conversation
    messages = Message.objects.filter(conversation=run.conversation, sequence__lte=since)
    if not (run.conversation.customer_id or goal.by_mail):
        messages = messages.filter(mail_in=None)  # a guest may have typed someone else's address
    for message in messages.select_related("mail_in").order_by("-sequence")[:MOST_MESSAGES]:
        choices = "".join(f"\n[button] {button['label']}" for button in message.buttons)
        yield Line(message.author, message.text_for_agent + choices)


def _observations(run: Run, principal: Principal) -> Iterator[MemoryEntry]:
    """Yield the newest result of each earlier look-up that this customer may still see."""
    earlier = Step.objects.filter(
        run__conversation=run.conversation, run__sequence__lt=run.sequence
    )
    rows = earlier.exclude(action=None).select_related("run", "provider_message").order_by("-pk")
    known: list[Fact] = []
    asked = set()
    for row in rows[:MOST_STEPS]:
        step = row.load()
        fact = step.observation.fact if step.observation else None
        if not (step.action and step.observation and isinstance(fact, RECORDS)):
            continue
        if step.action.key not in asked and fact not in known and _may_see(principal, fact):
            minutes = max(0, int((run.clock - row.run.clock).total_seconds() // 60))
            yield MemoryEntry(step.observation.summary, fact, minutes)
        asked.add(step.action.key)
        known.append(fact)


def _may_see(principal: Principal, fact: Fact) -> bool:
    match fact:
        case OrderFact() if not principal.verified:
            texts = (fact.address, fact.payment_method, fact.order_note)
            is_public = not any(texts) and fact.total is None and fact.items_total is None
            return is_public and order_key(fact.number) in principal.looked_up
        case ParcelFact() if not principal.verified:
            return order_key(fact.order) in principal.looked_up
    return principal.verified or isinstance(fact, Passages | ProductList)


def _changes(run: Run, principal: Principal) -> list[MemoryEntry]:
    """List the conversation's changes. This message closes any proposal that is still open."""
    if not (principal.customer_id and run.conversation_id):
        return []
    own = OrderChange.objects.filter(origin=run.conversation_id, customer=principal.customer_id)
    facts = map(change_fact, own.select_related("order").order_by("-expires_at")[:MOST_CHANGES])
    closed = (
        replace(fact, status=ChangeStatus.WITHDRAWN)
        if fact.status is ChangeStatus.PROPOSED
        else fact
        for fact in facts
    )
    return [MemoryEntry(change_summary(fact), fact) for fact in closed][::-1]
