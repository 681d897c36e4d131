"""Reads what a run is for from its conversation."""

from agent.core.codec import load
from agent.core.facts import OrderFact, ParcelFact, TicketFact
from agent.core.goal import Goal, Line, Principal
from agent.core.state import State
from agent.deciders.mentions import OwnNumbers
from agent.deciders.requests import read_requests
from agent.models import Run
from agent.tools.references import orders_of, shipments_of
from tickets.models import Message

EARLIER_MESSAGES = 6
EARLIER_CHARACTERS = 600  # of each
UNANSWERED_MESSAGES = 10


def read_goal(run: Run, principal: Principal) -> Goal:
    """A run answers every message since the last reply, so it inherits the requests of any run
    that it superseded."""
    assert run.message
    so_far = run.conversation.messages.filter(sequence__lte=run.message.sequence)
    recent = list(so_far.order_by("-sequence")[: EARLIER_MESSAGES + UNANSWERED_MESSAGES])[::-1]
    last_reply = next((m for m in recent[::-1] if m.author != Message.Author.CUSTOMER), None)
    answered = recent[: recent.index(last_reply) + 1] if last_reply else []
    texts = [message.text for message in recent[len(answered) :]]

    before = Run.objects.filter(reply=last_reply).first() if last_reply else None
    previous = stored_state(before) if before else None
    recalled = _orders_discussed(previous) if previous else ()
    waiting = previous.reply.waiting if previous and previous.reply else ()
    return Goal(
        text="\n".join(texts),
        requests=read_requests(texts, _own_numbers(principal), waiting, recalled),
        earlier=tuple(
            Line(message.author, message.plain_text[:EARLIER_CHARACTERS])
            for message in answered[-EARLIER_MESSAGES:]
        ),
        recalled_orders=recalled,
        inherited=_unreported_effects(run, last_reply) if len(texts) > 1 else (),
    )


def stored_state(run: Run) -> State | None:
    """None until the run has stored its first step."""
    if run.goal is None:
        return None
    return State(load(Goal, run.goal), load(Principal, run.principal), run.stored_steps())


def _own_numbers(principal: Principal) -> OwnNumbers:
    return OwnNumbers(
        dict(orders_of(principal).values_list("key", "number")),
        dict(shipments_of(principal).values_list("key", "tracking_number")),
    )


def _orders_discussed(state: State) -> tuple[str, ...]:
    numbers = [order.number for order in state.facts(OrderFact)]
    numbers += [parcel.order for parcel in state.facts(ParcelFact)]
    return tuple(dict.fromkeys(numbers)) or state.goal.recalled_orders


def _unreported_effects(run: Run, last_reply: Message | None) -> tuple[TicketFact, ...]:
    # A run passes on what it inherited, so the last one that stored a step has it all.
    since = last_reply.sequence if last_reply else 0
    superseded = run.conversation.runs.filter(steps__sequence__gt=since).exclude(pk=run.pk)
    latest = superseded.order_by("steps__sequence").last()
    state = stored_state(latest) if latest else None
    return tuple(state.effects) if state else ()
