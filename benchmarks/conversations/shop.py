"""Plays a shop's conversations, and writes transcripts for a judge who knows what is right.

The folder holds `orders.jsonl`, `articles/`, perhaps `products.jsonl`, and `conversations.jsonl`,
whose lines have `id`, `customer` (an email address, or null for a guest), `turns` and `right`.
"""

import json
import statistics
from datetime import datetime
from functools import partial
from io import StringIO
from pathlib import Path
from typing import Any

import time_machine
import yaml
from django.core.management import call_command

from benchmarks.conversations.chat import Chat, Played
from benchmarks.conversations.customer import Customer, Endpoint
from benchmarks.conversations.forks import Crash, in_forks
from orders.models import ShopPolicy

MOST_TURNS = 12
CUSTOMER = """You play a shop's customer in a chat. You are given the lines that you meant to \
type, which show what you want, and the chat so far. Write only your next message.
- If a button fits what you want, press it: send its label exactly.
- To fill in a form, send its lines with your values.
- Otherwise type your next line, skipping any that the chat has made pointless.
- Never agree to something that you do not want. Ask for a person only if nothing else helps.
- When you have nothing more to say, write DONE."""


def measure(
    folder: Path,
    out: Path,
    at_once: int,
    only: list[int] | None,
    endpoint: Endpoint | None,
    policy: Path | None,
    clock: datetime | None = None,
    with_langgraph: bool = False,
) -> list[str]:
    lines = (folder / "conversations.jsonl").read_text(encoding="utf-8").splitlines()
    scripts = [each for each in map(json.loads, lines) if not only or each["id"] in only]
    if not scripts:
        raise ValueError("There is no such conversation.")
    if clock:
        time_machine.travel(clock.timestamp()).start()  # the process ends with the benchmark
    _load(folder, policy)
    played = [Played(["Not finished."]) for _ in scripts]
    for index, result in in_forks(partial(play, endpoint=endpoint), scripts, at_once):
        if isinstance(result, Crash):
            result = Played([f"ERROR: {result.cause}"], errors=[result.cause])
        played[index] = result
        out.write_text("\n\n".join(map(_transcript, scripts, played)), encoding="utf-8")
    calls = [count for each in played for count in each.calls]
    report = [
        f"{len(played)} conversations, {len(calls)} turns, {sum(map(bool, calls))} with the model",
        f"Model calls in the median turn: {statistics.median(calls or [0]):g}",
        f"In the median turn with the model: {statistics.median([*filter(None, calls)] or [0]):g}",
        f"In all: {sum(calls)} calls, {sum(each.tokens for each in played):,} tokens",
        f"Replies that the check rejected: {sum(each.rejected for each in played)}",
        f"Conversations with an error: {sum(bool(each.errors) for each in played)}",
    ]
    if with_langgraph:
        from benchmarks.conversations.calls import beside_langgraph  # it needs the peers extra

        report += beside_langgraph(scripts, played, at_once)
    return report


def play(script: dict[str, Any], endpoint: Endpoint | None) -> Played:
    """Sends the script's lines. With an endpoint, a model writes those after the first."""
    chat, turns = Chat(script["customer"] or ""), script["turns"]
    try:
        for text in turns[:1] if endpoint else turns:
            chat.say(text)
        if endpoint:
            lines = f"Your lines: {json.dumps(turns, ensure_ascii=False)}"
            chat.talk_to(Customer(endpoint, CUSTOMER, lines), MOST_TURNS)
    except Exception as error:
        chat.played.errors.append(repr(error))
    return chat.close()


def _load(folder: Path, policy: Path | None) -> None:
    if policy:
        row = ShopPolicy(**yaml.safe_load(policy.read_text(encoding="utf-8")))
        row.full_clean()
        row.save()
    run = partial(call_command, stdout=StringIO(), stderr=StringIO())
    if (folder / "products.jsonl").exists():
        run("import_products", folder / "products.jsonl")
    run("import_orders", folder / "orders.jsonl")
    run("import_articles", folder / "articles")


def _transcript(script: dict[str, Any], played: Played) -> str:
    heading = f"## Conversation {script['id']}, {script['customer'] or 'a guest'}"
    return "\n".join([heading, f"Right: {script['right']}", *played.transcript])
