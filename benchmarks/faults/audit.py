"""What must be true of the records, whatever failed meanwhile."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import Self
from uuid import UUID

from benchmarks.faults.stories import ASKS_TO_CANCEL, REPORTS_A_STALL
from benchmarks.stage.model import ASKS_FOR_PERSON
from benchmarks.stage.shop import Row, rows
from tests.support.deployment import Deployment

RESUME_SECONDS = 30
LEAST_ANSWERED = 0.7  # of the conversations that were the agent's to answer
EARN_A_TICKET = (REPORTS_A_STALL, ASKS_TO_CANCEL)  # staff refund a cancelled order
QUERIES = {
    "conversations": """
        SELECT id, owner_id, taken_over_at, needs_person, (
            SELECT count(DISTINCT run_id) FROM agent_step JOIN agent_run run ON run.id = run_id
            WHERE conversation_id = chat.id AND action->>'tool' = 'hand_off'
        ) AS handoffs FROM tickets_conversation chat""",
    "messages": """
        SELECT id, conversation_id, sequence, author, client_id, text FROM tickets_message
        WHERE NOT is_aside ORDER BY conversation_id, sequence""",
    "runs": """
        SELECT id, conversation_id, message_id, reply_id, outcome, stop, goal->>'text' AS read
        FROM agent_run ORDER BY created_at""",
    # The parcel watch's tickets have no origin, but each customer has one conversation.
    "tickets": """
        SELECT coalesce(origin_id, (
            SELECT id FROM tickets_conversation WHERE customer_id = ticket.customer_id LIMIT 1
        )) AS conversation_id, array(
            SELECT conversation_id FROM tickets_ticket_conversations WHERE ticket_id = ticket.id
        ) AS linked FROM tickets_ticket ticket""",
    "changes": """
        SELECT origin, change.status, its_order.status AS order_status
        FROM orders_orderchange change JOIN orders_order its_order ON its_order.id = order_id
        WHERE confirmed_at IS NOT NULL""",
    "notices": "SELECT conversation_id, text FROM tickets_message WHERE is_aside",
    "mails": 'SELECT id, "to", subject, attempts, done_at FROM tickets_mail',
    "events": "SELECT kind, subject FROM orders_event",
}


@dataclass(frozen=True)
class Records:
    accepted: list  # the client ids of the messages that the server said it had
    resumed_after: list  # seconds, for each chat whose worker was killed
    copies: Counter  # how many the mail server got, by the mail's id
    conversations: list
    messages: list
    runs: list
    tickets: list
    changes: list
    notices: list
    mails: list
    events: list

    @classmethod
    def read(
        cls, shop: Deployment, accepted: Iterable[str], resumed_after: list[float], copies: Counter
    ) -> Self:
        tables = {name: rows(shop, query) for name, query in QUERIES.items()}
        return cls(list(accepted), resumed_after, copies, **tables)

    def saying(self, *phrases: str) -> set[UUID]:
        """The conversations in which the customer wrote one of these."""
        written = (each for each in self.messages if each.author == "customer")
        return {each.conversation_id for each in written if any(p in each.text for p in phrases)}

    def with_ticket(self) -> set[UUID]:
        return {conversation for ticket in self.tickets for conversation in ticket.linked}

    def endings(self) -> Counter[str]:
        """How many conversations ended in each way."""
        last = {run.conversation_id: run.outcome for run in self.runs}
        stops = {run.conversation_id: run.stop for run in self.runs if run.outcome == "handed_off"}
        asked = self.saying(ASKS_FOR_PERSON)

        def ending(conversation: Row) -> str:
            if conversation.owner_id:
                return "taken over"
            if conversation.id in asked:
                return "asked for a person"
            if conversation.needs_person:
                return f"handed off ({stops.get(conversation.id) or 'no stop'})"
            return last.get(conversation.id, "no run")

        return Counter(map(ending, self.conversations))


def audit(records: Records) -> list[str]:
    checks = (
        _stored_once,
        _covered_once,
        _ended,
        _not_lost,
        _not_doubled,
        _no_spare_ticket,
        _mailed,
        _resumed,
        _mostly_answered,
    )
    return [breach for check in checks for breach in check(records)]


def _stored_once(records: Records) -> Iterator[str]:
    stored = Counter(message.client_id for message in records.messages)
    for client_id in records.accepted:
        if stored[client_id] != 1:
            yield f"Accepted message {client_id} is stored {stored[client_id]} times."


def _covered_once(records: Records) -> Iterator[str]:
    conversations = {each.id: each for each in records.conversations}
    written_by = {run.reply_id: run for run in records.runs}
    for key, messages in groupby(records.messages, lambda message: message.conversation_id):
        conversation, waiting = conversations[key], []
        for message in messages:
            if message.author == "customer":
                waiting.append(message)
                continue
            if message.author == "agent":
                yield from _fit_reply(message, written_by.get(message.id), waiting, conversation)
            elif not waiting:
                yield f"Staff's reply {message.id} is a second one."
            waiting = []
        if waiting and not conversation.owner_id:
            yield f"Message {waiting[0].id} has no reply or handoff."


def _fit_reply(reply: Row, run: Row | None, waiting: list[Row], conversation: Row) -> Iterator[str]:
    if conversation.owner_id and reply.sequence > conversation.taken_over_at:
        yield f"Reply {reply.id} came after a takeover."
    if not waiting:
        yield f"Reply {reply.id} is a second one."
    elif run is None or run.message_id != waiting[-1].id:
        yield f"Reply {reply.id} is not from the run of the latest message."
    elif run.outcome != "handed_off" and any(each.text not in run.read for each in waiting):
        yield f"Reply {reply.id} passes over a message."


def _ended(records: Records) -> Iterator[str]:
    with_ticket = records.with_ticket()
    for run in records.runs:
        if run.outcome == "running":
            yield f"Run {run.id} never ended."
        elif (
            run.outcome == "handed_off" and run.reply_id and run.conversation_id not in with_ticket
        ):
            yield f"Run {run.id} handed off with no ticket."
    for event in records.events:
        yield f"The event {event.kind} {event.subject} was never dealt with."


def _not_lost(records: Records) -> Iterator[str]:
    """What a customer asked for was done, unless a person has their chat."""
    with_person = {each.id for each in records.conversations if each.needs_person}
    made = (each for each in records.changes if each.status == "done")
    cancelled = {each.origin for each in made if each.order_status == "cancelled"}
    for key in records.saying(ASKS_TO_CANCEL) - cancelled - with_person:
        yield f"Conversation {key} lost its cancellation."
    for key in records.saying(*EARN_A_TICKET) - records.with_ticket() - with_person:
        yield f"Conversation {key} lost its ticket."


def _not_doubled(records: Records) -> Iterator[str]:
    """No story asks for the same thing twice."""
    keys = {
        "change": [each.origin for each in records.changes],
        "notice": [(each.conversation_id, each.text) for each in records.notices],
        "mail": [(each.to, each.subject) for each in records.mails],
    }
    for kind, found in keys.items():
        yield from (f"The {kind} {key} is doubled." for key, n in Counter(found).items() if n > 1)


def _no_spare_ticket(records: Records) -> Iterator[str]:
    """Counted against their causes, since triage may change a ticket's order and category."""
    causes = Counter({each.id: each.handoffs for each in records.conversations})
    causes.update(records.saying(*EARN_A_TICKET))
    for key in Counter(ticket.conversation_id for ticket in records.tickets) - causes:
        yield f"Conversation {key} has a ticket too many."


def _mailed(records: Records) -> Iterator[str]:
    """A sender that dies after the mail server's yes tries again, so each attempt may arrive."""
    for mail in records.mails:
        if not records.copies[mail.id]:
            yield f"Mail {mail.id} never arrived."
        elif not mail.done_at:
            yield f"Mail {mail.id} is not recorded as sent."
    for key in records.copies - Counter({mail.id: mail.attempts for mail in records.mails}):
        yield f"Mail {key} arrived more often than it was tried."


def _resumed(records: Records) -> Iterator[str]:
    for seconds in records.resumed_after:
        if seconds > RESUME_SECONDS:
            yield f"A killed worker's chat waited {seconds:.0f} s."


def _mostly_answered(records: Records) -> Iterator[str]:
    """Handing everything to staff would keep every other promise."""
    endings = records.endings()
    ours = endings.total() - endings["taken over"] - endings["asked for a person"]
    if endings["answered"] < LEAST_ANSWERED * ours:
        yield f"Only {endings['answered']} of {ours} conversations were answered."
