"""Plays one conversation against the agent, and keeps its transcript and its cost."""

from dataclasses import dataclass, field
from typing import Any
from unittest import mock

from django.contrib.auth.models import User
from django.core import mail

from agent.channels.terminal import answer, finish
from agent.core.steps import Outcome
from agent.core.stops import Stop
from agent.deciders.model.client import Model, ModelError
from agent.models import Run
from agent.runtime import events
from agent.tools.identity import read_code
from benchmarks.conversations.customer import Customer
from orders.models import OrderChange
from orders.statuses import ChangeStatus
from tickets import approvals
from tickets.conversations.services import start_conversation
from tickets.models import Message, Ticket


@dataclass
class Played:
    transcript: list[str] = field(default_factory=list)
    calls: list[int] = field(default_factory=list)  # to the agent's model, in each turn
    tokens: int = 0
    rejected: int = 0  # replies that failed the check
    errors: list[str] = field(default_factory=list)


class Chat:
    """A conversation with a signed-in customer, or with a guest if `email` is empty."""

    def __init__(self, email: str, *, staff_approve: bool = False) -> None:
        self.conversation = start_conversation("terminal", email)
        self.staff_approve = staff_approve
        self.played = Played()
        self.seen: list[str] = []  # the part of the transcript that the customer can see
        self._buttons: dict[str, str] = {}
        mail.outbox = []

    def talk_to(self, customer: Customer, most_turns: int) -> None:
        """Lets a model write the customer's messages until it ends the conversation."""
        while True:
            text, is_last = customer.next_message(self.seen)
            if text and len(self.played.calls) >= most_turns:
                self.played.errors.append(f"The customer had not finished in {most_turns} turns.")
                return
            if text:
                self.say(text)
            if is_last:
                return

    def say(self, text: str) -> Run:
        """Takes one turn. A button's label presses it, and `{code}` is the last emailed code."""
        code = read_code(str(mail.outbox[-1].body)) if mail.outbox else None
        sent = self._buttons.get(text.casefold(), text).replace("{code}", code or "no code came")
        self._show(f"CUSTOMER: {text}")
        self.played.calls.append(0)
        post = Model.post

        def counted(*arguments: Any, **options: Any) -> dict[str, Any]:
            self.played.calls[-1] += 1
            try:
                return post(*arguments, **options)
            except ModelError as error:
                self.played.errors.append(f"The agent's model failed: {error}")
                raise

        with mock.patch.object(Model, "post", counted):
            run = answer(self.conversation, sent)
            assert run
            self._record(run)
            if self.staff_approve:
                self._approve()
        return run

    def close(self) -> Played:
        """Adds the confirmed changes, claims among them, and the tickets to the transcript."""
        for change in OrderChange.objects.exclude(confirmed_at=None):
            name = f"{change} ({change.problem})" if change.problem else str(change)
            self._note(f"RECORDED: {name}, {change.status}. {approvals.details(change)}")
        for ticket in Ticket.objects.all():
            issue = " ".join(ticket.issue.split())
            self._note(f"TICKET: {ticket} ({ticket.category}, {ticket.order}): {issue}")
        for error in self.played.errors:
            self._note(f"ERROR: {error}")
        return self.played

    def _approve(self) -> None:
        for change in OrderChange.objects.filter(status=ChangeStatus.REQUESTED):
            approvals.decide(change, User.objects.get_or_create(username="staff")[0], approved=True)
            self._note(f"STAFF APPROVE: {change}")
            events.consume()
            for run in self.conversation.runs.filter(outcome=Outcome.RUNNING):
                self._record(finish(run))

    def _record(self, run: Run) -> None:
        assert run.reply
        self._show(f"AGENT: {as_seen(run.reply)}")
        self._note(_trace(run, self.played.calls[-1]))
        self._buttons = {each["label"].casefold(): each["text"] for each in run.reply.buttons}
        self.played.tokens += run.input_tokens + run.output_tokens
        self.played.rejected += run.failed_checks
        if any(step.decision.name == Stop.CRASHES.name.lower() for step in run.stored_steps()):
            self.played.errors.append("The agent crashed.")

    def _show(self, line: str) -> None:
        self.seen.append(line)
        self._note(line)

    def _note(self, line: str) -> None:
        self.played.transcript.append(line)


def as_seen(reply: Message) -> str:
    """Returns all that the widget shows of a reply, as text."""
    lines = [*filter(None, reply.plain_text.splitlines())]
    for card in reply.cards:
        lines.append(f"[card] {_pair(card['title'], card['status'])}")
        rows = [_pair(row["label"], row["value"]) for row in [*card["rows"], *card["timeline"]]]
        lines += [f"  {line}" for line in [*rows, card["note"], card["link"]] if line]
    lines += [f"[button] {button['label']}" for button in reply.buttons]
    fields = reply.form["fields"] if reply.form else []
    lines += [f"[form] {each['label']}: {each['value']}" for each in fields]
    return "\n  ".join(lines)


def _pair(label: str, value: str) -> str:
    return ": ".join(filter(None, [label, value]))


def _trace(run: Run, calls: int) -> str:
    steps = [
        f"{step.decision.by}: {step.action.tool if step.action else 'reply'}"
        + (f" (refused: {step.observation.summary})" if step.failed and step.observation else "")
        for step in run.stored_steps()
    ]
    return f"  <{run.outcome}; {calls} model calls; {', '.join(steps)}>"
