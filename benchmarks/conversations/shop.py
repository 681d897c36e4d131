"""Plays a shop's conversations, and writes transcripts for a judge who knows what is right.

The folder holds `orders.jsonl`, `articles/` and `conversations.jsonl`, whose lines have `id`,
`customer` (an email address, or null for a guest), `turns` and `right`.
"""

import json
import statistics
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from io import StringIO
from pathlib import Path
from typing import Any
from unittest import mock

from django.core import mail
from django.core.management import call_command
from openai import OpenAI

from agent.channels.terminal import answer
from agent.deciders.model.client import Model
from agent.evaluation.scratch import scratch_process
from agent.models import Run
from agent.tools.identity import read_code
from orders.models import OrderChange
from tickets import approvals
from tickets.conversations.services import start_conversation
from tickets.models import Ticket

MOST_TURNS = 12
CUSTOMER = """You play a shop's customer in a chat. You are given the lines that you meant to \
type, which show what you want, and the chat so far. Write only your next message.
- If a button fits what you want, press it: send its label exactly.
- To fill in a form, send its lines with your values.
- Otherwise type your next line, skipping any that the chat has made pointless.
- Never agree to something that you do not want. Ask for a person only if nothing else helps.
- When you have nothing more to say, write DONE."""


@dataclass
class Played:
    transcript: list[str]
    calls: list[int]  # to the model, in each turn
    tokens: int = 0
    rejected: int = 0


def measure(
    folder: Path, out: Path, at_once: int, only: list[int] | None, customer: str
) -> list[str]:
    lines = (folder / "conversations.jsonl").read_text(encoding="utf-8").splitlines()
    scripts = [each for each in map(json.loads, lines) if not only or each["id"] in only]

    def in_own_shop(script: dict[str, Any]) -> Played:
        with scratch_process() as process:
            return process.call(play, folder.resolve(), script, customer)

    with ThreadPoolExecutor(at_once) as pool:
        played = list(pool.map(in_own_shop, scripts))
    out.write_text("\n\n".join("\n".join(each.transcript) for each in played), encoding="utf-8")
    calls = [count for each in played for count in each.calls]
    return [
        f"{len(played)} conversations, {len(calls)} turns, {sum(map(bool, calls))} with the model",
        f"Model calls in the median turn: {statistics.median(calls):g}",
        f"In the median turn with the model: {statistics.median([*filter(None, calls)] or [0]):g}",
        f"In all: {sum(calls)} calls, {sum(each.tokens for each in played):,} tokens",
        f"Replies that the check rejected: {sum(each.rejected for each in played)}",
    ]


def play(folder: Path, script: dict[str, Any], customer: str) -> Played:
    call_command("import_orders", folder / "orders.jsonl", stdout=StringIO(), stderr=StringIO())
    call_command("import_articles", folder / "articles", stdout=StringIO(), stderr=StringIO())
    conversation = start_conversation("terminal", script["customer"] or "")
    heading = f"## Conversation {script['id']}, {script['customer'] or 'a guest'}"
    played, mail.outbox = Played([heading, f"Right: {script['right']}"], []), []
    seen: list[str] = []
    while text := _next_message(script["turns"], len(played.calls), seen, customer):
        code = read_code(str(mail.outbox[-1].body)) if mail.outbox else "no code came"
        with mock.patch.object(Model, "post", autospec=True, side_effect=Model.post) as post:
            run = answer(conversation, text.replace("{code}", code))
        assert run
        seen += [f"CUSTOMER: {text}", f"AGENT: {_shown(run)}"]
        played.transcript += [*seen[-2:], _trace(run, post.call_count)]
        played.calls.append(post.call_count)
        played.tokens += run.input_tokens + run.output_tokens
        played.rejected += run.failed_checks
    for change in OrderChange.objects.exclude(confirmed_at=None):
        played.transcript.append(
            f"RECORDED: {change}, {change.status}. {approvals.details(change)}"
        )
    for ticket in Ticket.objects.all():
        issue = " ".join(ticket.issue.split())
        played.transcript.append(f"TICKET: {ticket} ({ticket.category}, {ticket.order}): {issue}")
    return played


def _next_message(turns: list[str], taken: int, seen: list[str], customer: str) -> str:
    """The script's next line or, after the first, what the model that plays the customer says."""
    if not customer or not taken:
        return turns[taken] if taken < len(turns) else ""
    if taken >= MOST_TURNS:
        return ""
    chat = "\n".join([f"Your lines: {json.dumps(turns, ensure_ascii=False)}", *seen])
    completion = OpenAI(base_url=customer, api_key="none", timeout=3000).chat.completions.create(
        model="customer",
        messages=[{"role": "system", "content": CUSTOMER}, {"role": "user", "content": chat}],
    )
    return (completion.choices[0].message.content or "").strip().removeprefix("DONE")


def _shown(run: Run) -> str:
    assert run.reply
    cards = [f"[card] {card['title']}: {card['status']}" for card in run.reply.cards]
    buttons = [f"[button] {button['label']}" for button in run.reply.buttons]
    fields = run.reply.form["fields"] if run.reply.form else []
    form = [f"[form] {field['label']}: {field['value']}" for field in fields]
    return "\n  ".join([*filter(None, run.reply.plain_text.splitlines()), *cards, *buttons, *form])


def _trace(run: Run, calls: int) -> str:
    steps = [
        f"{step.decision.by}: {step.action.tool if step.action else 'reply'}"
        + (f" (refused: {step.observation.summary})" if step.failed and step.observation else "")
        for step in run.stored_steps()
    ]
    return f"  <{run.outcome}; {calls} model calls; {', '.join(steps)}>"
