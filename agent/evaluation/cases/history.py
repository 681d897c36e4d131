"""A run, with the turns of its conversation that led to it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TypeVar

from agent.core.codec import load
from agent.core.facts import OrderList, Principal
from agent.core.state import State
from agent.core.steps import Outcome
from agent.models import Run
from agent.runtime.goals import stored_state
from tickets.models import Message

F = TypeVar("F")

MOST_TURNS = 40


class CannotSave(Exception):
    """Its text tells staff why."""


@dataclass(frozen=True)
class PastTurn:
    run: Run
    state: State
    messages: list[Message]  # since the turn before, apart from its reply

    def facts(self, kind: type[F]) -> Iterator[F]:
        """In the order in which they were observed, with a list's orders one by one."""
        for step in self.state.steps:
            fact = step.observation.fact if step.observation else None
            found = fact.orders if isinstance(fact, OrderList) else [fact]
            yield from (each for each in found if isinstance(each, kind))

    @property
    def principals(self) -> list[Principal]:
        """Who the run began with, then what each proof made of that."""
        return [load(Principal, self.run.principal), *self.facts(Principal)]


def turns_up_to(last: Run) -> list[PastTurn]:
    if last.conversation is None:
        raise CannotSave("Only a run from a conversation with a customer can be saved as a case.")
    if last.outcome in (Outcome.RUNNING, Outcome.SUPERSEDED):
        raise CannotSave("This run has given no answer, so there is nothing to test.")
    replied = last.conversation.runs.filter(sequence__lt=last.sequence).exclude(reply=None)
    runs = [*replied.order_by("sequence")[:MOST_TURNS], last]
    if len(runs) > MOST_TURNS:
        raise CannotSave(f"A case holds up to {MOST_TURNS} turns, and this run comes later.")

    replies = {run.reply_id for run in runs}
    spoken = last.conversation.messages.filter(sequence__lte=last.sequence, is_aside=False)
    messages = [
        message for message in spoken.select_related("mail_in") if message.pk not in replies
    ]
    turns, since = [], 0
    for run in runs:
        state = stored_state(run)
        assert state
        own = [message for message in messages if since < message.sequence <= run.sequence]
        if not (own or run.change_id):
            raise CannotSave("A run in this conversation answered no message of the customer's.")
        turns.append(PastTurn(run, state, own))
        since = run.sequence
    return turns
