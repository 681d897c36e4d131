"""Works out how a conversation ended. docs/dashboard.md describes the rules."""

from bisect import bisect
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from enum import StrEnum, auto
from operator import itemgetter
from uuid import UUID

from agent.core.goal import Intent
from agent.core.steps import Outcome
from agent.models import Run
from agent.models.runs import COMES_BACK_WITHIN
from tickets.models import Conversation, Message

LEFT_AFTER = timedelta(hours=24)
SMALL_TALK, UNREAD = Intent.THANKS.route, "unread"
UNFINISHED = (Outcome.RUNNING, Outcome.SUPERSEDED)
FOR_STAFF = (Outcome.HANDED_OFF, Outcome.AWAITING_APPROVAL)


class Ending(StrEnum):
    CONFIRMED = auto()
    ASSUMED = auto()
    HANDED_OFF = auto()
    CAME_BACK = auto()
    UNSETTLED = auto()
    GOING = auto()


Mentions = Mapping[str, Sequence[tuple[datetime, UUID]]]  # when and where each order was raised


@dataclass
class ConversationRow:
    """What the dashboard reads of a conversation. Its runs and messages are only partly loaded."""

    id: UUID
    rating: str
    is_demo: bool
    last_message_at: datetime
    is_resolved: bool
    is_owned: bool
    awaits_person: bool
    awaits_answer: bool
    has_ticket: bool
    turns: list[Run] = field(default_factory=list)
    messages: list[Message] = field(default_factory=list)

    def has_message_from(self, author: Message.Author) -> bool:
        return any(message.author == author for message in self.messages)

    def ending(self, mentions: Mentions, now: datetime) -> Ending:
        if self.awaits_person or self.awaits_answer:
            return Ending.GOING
        if self._went_to_staff:
            return Ending.HANDED_OFF if self.is_resolved or self._has_left(now) else Ending.GOING
        if any(self._came_back_after(turn, mentions) for turn in self.turns):
            return Ending.CAME_BACK
        if self.rating == Conversation.Rating.GOOD:
            return Ending.CONFIRMED
        if self.rating == Conversation.Rating.BAD:
            return Ending.UNSETTLED
        if not (self.is_resolved or self._has_left(now)):
            return Ending.GOING
        was_answered = self._requests and self._requests[-1].outcome == Outcome.ANSWERED
        return Ending.ASSUMED if was_answered else Ending.UNSETTLED

    def settled_by(self, ending: Ending) -> str:
        if ending in (Ending.CONFIRMED, Ending.ASSUMED):
            return "model" if any(turn.model for turn in self.turns) else "playbook"
        staff_acted = self.is_resolved or self._staff_took_part
        return "staff" if ending is Ending.HANDED_OFF and staff_acted else ""

    @property
    def reason(self) -> str:
        if self._requests:
            return self._requests[0].route
        return SMALL_TALK if any(turn.route == SMALL_TALK for turn in self.turns) else UNREAD

    def waits(self) -> Iterator[tuple[str, timedelta]]:
        """Yields each reply's author, and the time since the oldest message that it answered."""
        asked_at = None
        handoffs = [turn.created_at for turn in self.turns if turn.outcome == Outcome.HANDED_OFF]
        for message in self.messages:
            if message.is_aside:
                continue
            if message.author == Message.Author.CUSTOMER:
                asked_at = asked_at or message.created_at
                continue
            if message.author == Message.Author.STAFF:
                # The agent's notice of a handoff does not end the wait for a person.
                earlier = [at for at in handoffs if at <= message.created_at]
                asked_at = min(filter(None, [asked_at, *earlier]), default=None)
                handoffs = handoffs[len(earlier) :]
            if asked_at:
                yield message.author, message.created_at - asked_at
            asked_at = None

    @property
    def _requests(self) -> list[Run]:
        read = (turn for turn in self.turns if turn.outcome not in UNFINISHED)
        return [turn for turn in read if turn.route != SMALL_TALK]

    @property
    def _staff_took_part(self) -> bool:
        decided = any(turn.trigger == "approval" for turn in self.turns)
        return decided or self.has_message_from(Message.Author.STAFF)

    @property
    def _went_to_staff(self) -> bool:
        if self.has_ticket or self.is_owned or self._staff_took_part or not self.turns:
            return True
        return any(turn.outcome in FOR_STAFF for turn in self.turns)

    def _has_left(self, now: datetime) -> bool:
        return self.last_message_at + LEFT_AFTER <= now

    def _came_back_after(self, turn: Run, mentions: Mentions) -> bool:
        """Returns whether the order came up again, in another conversation or a day later here."""
        raised = mentions.get(turn.order_key, ())
        first, last = (
            bisect(raised, at, key=itemgetter(0))
            for at in (turn.created_at, turn.created_at + COMES_BACK_WITHIN)
        )
        later = (raised[index] for index in range(first, last))
        return any(where != self.id or at - turn.created_at > LEFT_AFTER for at, where in later)
