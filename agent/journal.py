"""Stores a run's steps, for as long as the run is this worker's."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import connection, transaction
from django.db.models import QuerySet
from django.utils import timezone

from agent import models
from agent.core.codec import dump
from agent.core.facts import HeldBack
from agent.core.state import State
from agent.core.steps import Outcome, Reply
from agent.replies.cards import cards
from agent.replies.receipts import receipts
from agent.runs import lease_end, leave_to_staff
from tickets import services
from tickets.models import DeskSettings, Message


class Fenced(Exception):
    """The run has passed to a newer message, to staff or to another worker."""


class Journal:
    def __init__(self, run: models.Run) -> None:
        self.run = run
        self.conversation = run.conversation

    @contextmanager
    def fenced(self) -> Iterator[None]:
        with transaction.atomic():
            self.conversation = services.lock(self.run.conversation_id)
            taken_over_since = self.conversation.taken_over_at > self.run.sequence
            is_with_staff = self.conversation.owner_id is not None or taken_over_since
            if not is_with_staff and not self._is_switched_off():
                # A newer message ends the run under the same lock, so this checks for one too.
                self._renew(attempts=0)
                yield
                return
            ended = self._held().update(outcome=Outcome.SUPERSEDED, finished_at=timezone.now())
            if ended and not is_with_staff:
                text = self.run.message.text if self.run.message else ""
                leave_to_staff(self.conversation, text, self.run.clock)
        raise Fenced

    def append(self, state: State) -> None:
        index = len(state.steps) - 1
        models.Step.store(self.run, index, self.conversation.advance(), state.steps[-1])
        if index == 0:
            self._held().update(goal=dump(state.goal), route=state.goal.route)
        if state.reply and state.goal.draft:
            self._propose(state.reply, state)
        elif state.reply:
            self._send(state.reply, state)

    def keep_waiting(self) -> None:
        """Called every so often during a model call, which may outlast a lease."""
        self._renew()
        release_connection()

    def _send(self, reply: Reply, state: State) -> None:
        message = services.add_message(
            self.conversation,
            Message.Author.AGENT,
            reply.whole_text,
            cards=[dump(card) for card in cards(state)],
            receipts=receipts(state),
            buttons=[dump(button) for button in reply.buttons],
        )
        services.keep_language(self.conversation, state.goal.language)
        self._held().update(outcome=reply.outcome, reply=message, finished_at=timezone.now())

    def _propose(self, reply: Reply, state: State) -> None:
        held = [f"The agent would have done this: {each.action}" for each in state.facts(HeldBack)]
        summary = "\n".join(held) or self.conversation.handoff_summary
        self.conversation.advance(draft=reply.whole_text, handoff_summary=summary)
        self._held().update(outcome=Outcome.HANDED_OFF, finished_at=timezone.now())

    def _is_switched_off(self) -> bool:
        """A draft changes nothing, and the news of staff's own decision is still owed."""
        is_exempt = self.run.toolset == "draft" or self.run.change_id
        return not is_exempt and DeskSettings.current().agent != DeskSettings.Mode.ON

    def _held(self) -> QuerySet[models.Run]:
        return models.Run.objects.filter(
            pk=self.run.pk, lease_token=self.run.lease_token, outcome=Outcome.RUNNING
        )

    def _renew(self, **fields: object) -> None:
        if not self._held().update(lease_until=lease_end(), **fields):
            raise Fenced


def release_connection() -> None:
    """A worker has many more threads than connections, and most of them wait on a model."""
    if not connection.in_atomic_block:
        connection.close()
