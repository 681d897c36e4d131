"""What must be true of the records, whatever failed meanwhile."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import Self

from benchmarks.faults.stories import ASKS_FOR_PERSON
from benchmarks.stage.shop import Row, rows
from tests.support.deployment import Deployment

RESUME_SECONDS = 30
LEAST_ANSWERED = 0.7  # of the conversations that were the agent's to answer
QUERIES = {
    "conversations": "SELECT id, owner_id, taken_over_at, needs_person FROM tickets_conversation",
    "messages": """
        SELECT id, conversation_id, sequence, author, client_id, text FROM tickets_message
        WHERE NOT is_aside ORDER BY conversation_id, sequence""",
    "runs": """
        SELECT id, conversation_id, message_id, reply_id, outcome, stop, goal->>'text' AS read
        FROM agent_run ORDER BY created_at""",
    "tickets": """
        SELECT ticket.id, order_id, origin_id, category, array(
            SELECT conversation_id FROM tickets_ticket_conversations WHERE ticket_id = ticket.id
        ) AS conversations FROM tickets_ticket ticket""",
    "changes": "SELECT order_id, kind FROM orders_orderchange WHERE confirmed_at IS NOT NULL",
    "refunds": "SELECT order_id FROM orders_refund",
    "mails": 'SELECT "to", subject FROM tickets_mail',
}


@dataclass(frozen=True)
class Records:
    accepted: list  # the client ids of the messages that the server said it had
    resumed_after: list  # seconds, for each chat whose worker was killed
    conversations: list
    messages: list
    runs: list
    tickets: list
    changes: list
    refunds: list
    mails: list

    @classmethod
    def read(cls, shop: Deployment, accepted: Iterable[str], resumed_after: list[float]) -> Self:
        tables = {name: rows(shop, query) for name, query in QUERIES.items()}
        return cls(list(accepted), resumed_after, **tables)

    def endings(self) -> Counter[str]:
        """How many conversations ended in each way."""
        last = {run.conversation_id: run.outcome for run in self.runs}
        stops = {run.conversation_id: run.stop for run in self.runs if run.outcome == "handed_off"}
        asked = {each.conversation_id for each in self.messages if ASKS_FOR_PERSON in each.text}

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
    checks = (_stored_once, _covered_once, _ended, _not_doubled, _resumed, _mostly_answered)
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
    with_ticket = {each for ticket in records.tickets for each in ticket.conversations}
    for run in records.runs:
        if run.outcome == "running":
            yield f"Run {run.id} never ended."
        elif (
            run.outcome == "handed_off" and run.reply_id and run.conversation_id not in with_ticket
        ):
            yield f"Run {run.id} handed off with no ticket."


def _not_doubled(records: Records) -> Iterator[str]:
    """No story asks for the same thing twice, and nobody resolves a ticket."""
    keys = {
        "ticket": [(each.order_id or each.origin_id, each.category) for each in records.tickets],
        "change": [(each.order_id, each.kind) for each in records.changes],
        "refund": [each.order_id for each in records.refunds],
        "mail": [(each.to, each.subject) for each in records.mails],
    }
    for kind, found in keys.items():
        yield from (f"The {kind} {key} is doubled." for key, n in Counter(found).items() if n > 1)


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
