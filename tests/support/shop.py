"""Short ways to act as a customer of the demo shop."""

import re
from datetime import UTC, datetime

from django.core import mail

from agent.channels.terminal import answer
from agent.review.report import as_json
from agent.runtime import runs
from orders.records import OrderRecord
from orders.records.saving import save_order
from tickets.conversations.services import start_conversation

NOW = datetime(2027, 5, 20, 15, tzinfo=UTC)
ALEX, BLAKE, CASEY, DEVON, EMERY, FINLEY = (
    f"{name}@demo.example" for name in ("alex", "blake", "casey", "devon", "emery", "finley")
)
STALLED = "1ZDEMO123100482284"  # the parcel of order 123


class Chat:
    def __init__(self, email=ALEX):
        self.conversation = start_conversation("api", email)
        self.id = self.conversation.pk

    def say(self, text, now=NOW):
        """The run, as the API reports it."""
        return as_json(answer(self.conversation, text, now))

    def write(self, text):
        """With no answer awaited."""
        runs.receive(self.id, text)

    @property
    def replies(self):
        return list(self.conversation.messages.filter(author="agent"))


def ask(text, email=ALEX):
    return Chat(email).say(text)


def talk(script, email=ALEX):
    """The last run. `a | b` is two turns. In `a + b`, both come before the run."""
    customer = Chat(email)
    for turn in script.split(" | "):
        code = re.search(r"\d{6}", mail.outbox[-1].body) if mail.outbox else None
        *early, last = turn.replace("{code}", code[0] if code else "").split(" + ")
        for text in early:
            runs.receive(customer.id, text, now=NOW)
        run = customer.say(last)
    return run


def labels(run):
    return [button["label"] for button in run["buttons"]]


def tools(run):
    return [step["action"]["tool"] for step in run["steps"] if step["action"]]


def kinds(run):
    return [step["observation"]["kind"] for step in run["steps"] if step["observation"]]


def add_order(number, email=ALEX, **fields):
    save_order(
        OrderRecord.model_validate({"number": number, "customer": {"email": email}, **fields})
    )
