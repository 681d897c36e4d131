"""Gathers what staff see of a suggested reply: its progress, its text and its sources."""

from collections.abc import Iterator
from dataclasses import dataclass

from django.contrib.auth.models import User
from django.urls import reverse

from agent.assist.subjects import Subject
from agent.assist.suggesting import written_since
from agent.core.facts import OrderFact, ParcelFact
from agent.core.state import State
from agent.core.steps import Outcome
from agent.models import Run
from agent.replies.products import products_discussed
from agent.review.trace import TITLES
from agent.runtime import watchdog
from agent.runtime.goals import stored_state
from orders.models import Order
from orders.numbers import order_key
from tickets.models import Message


@dataclass(frozen=True)
class Source:
    label: str
    url: str = ""


@dataclass(frozen=True)
class Suggestion:
    run: Run
    is_outdated: bool
    is_running: bool
    has_no_worker: bool
    progress: str = ""
    text: str = ""
    why_nothing: str = ""
    is_by_model: bool = False
    sources: tuple[Source, ...] = ()


def to_show(subject: Subject, run: Run, staff: User) -> Suggestion | None:
    """Describes the run, or returns None once staff have replied or chosen another customer."""
    writers = written_since(subject, run)
    reader = (subject.conversation or subject.record).customer_id
    if Message.Author.STAFF in writers or run.principal["customer_id"] not in (None, reader):
        return None
    state, is_running = stored_state(run), run.outcome == Outcome.RUNNING
    is_waiting = is_running and (run.lease_until or run.created_at) < watchdog.cutoff()
    if state is None or state.reply is None:
        done = [step.action.tool for step in state.steps if step.action] if state else []
        progress = " · ".join(dict.fromkeys(TITLES.get(tool, tool) for tool in done))
        return Suggestion(run, bool(writers), is_running, is_waiting, progress)
    return Suggestion(
        run,
        bool(writers),
        is_running=False,
        has_no_worker=False,
        text=state.reply.text,
        why_nothing=state.steps[-1].decision.reasoning,
        is_by_model=state.is_worded_by_model,
        sources=tuple(dict.fromkeys(_sources(state, staff))),
    )


def _sources(state: State, staff: User) -> Iterator[Source]:
    """Yields the records that the run read, and those from earlier turns that its text names."""
    assert state.reply
    text, recalled = state.reply.text, [each.fact for each in state.goal.memory]
    named = [*state.listed_orders, *(each for each in recalled if isinstance(each, OrderFact))]
    numbers = [order.number for order in state.facts(OrderFact)]
    numbers += [order.number for order in named if order.number.lstrip("#") in text]
    parcels = state.facts(ParcelFact)
    parcels += [p for p in recalled if isinstance(p, ParcelFact) and p.tracking_number in text]

    keys = [order_key(each) for each in (*numbers, *(parcel.order for parcel in parcels))]
    found = Order.objects.filter(key__in=keys if staff.has_perm("orders.view_order") else [])
    urls = {
        key: reverse("admin:orders_order_change", args=[pk])
        for key, pk in found.values_list("key", "pk")
    }
    for number in numbers:
        yield Source(f"Order {number}", urls.get(order_key(number), ""))
    for parcel in parcels:
        yield Source(f"Parcel {parcel.tracking_number}", urls.get(order_key(parcel.order), ""))
    for chosen in products_discussed(state):
        yield Source(f"Product: {chosen.label}", _web_link(chosen.product.url))
    if passage := state.reply.source:
        url = _web_link(passage.url)
        if passage.article and not url and staff.has_perm("tickets.view_article"):
            url = reverse("admin:tickets_article_change", args=[passage.article])
        yield Source(f"Article: {passage.title}", url)


def _web_link(url: str) -> str:
    return url if url.startswith(("https://", "http://")) else ""
