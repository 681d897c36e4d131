"""Counts the model calls that a shop's follow-ups take, in Deskhand and in LangGraph's agent.

Both get the same lines, tools and instructions, each in a fresh copy of the shop. Only follow-ups
that reach Deskhand's model count. Guests are left out, since LangGraph cannot verify one.
"""

import threading
from collections import Counter
from statistics import median
from typing import Any

from django.db import connections
from langgraph.checkpoint.memory import InMemorySaver

from agent.core.steps import Action
from benchmarks.conversations.chat import Played
from benchmarks.conversations.forks import Crash, in_forks
from benchmarks.turns.peer import Agent
from tickets.conversations.services import start_conversation
from tickets.models import Conversation


def beside_langgraph(scripts: list[dict[str, Any]], ours: list[Played], at_once: int) -> list[str]:
    played = zip(scripts, ours, strict=True)
    wanted = [(script, own) for script, own in played if script["customer"] and any(own.calls[1:])]
    pairs = []
    for index, theirs in in_forks(_calls, [script for script, _ in wanted], at_once):
        if isinstance(theirs, Crash):
            raise RuntimeError(f"LangGraph failed: {theirs.cause}")
        turns = zip(wanted[index][1].calls[1:], theirs[1:], strict=True)
        pairs += [pair for pair in turns if pair[0]]
    lines = [f"Follow-ups that reach the model: {len(pairs)}"]
    for name, counts in zip(["Deskhand", "LangGraph"], zip(*pairs, strict=True), strict=True):
        spread = ", ".join(f"{n} took {calls}" for calls, n in sorted(Counter(counts).items()))
        lines.append(
            f"{name}: a median of {median(counts):g} calls, {sum(counts)} in all ({spread})"
        )
    return lines


class InMemoryAgent(Agent):
    """LangGraph runs each tool in a thread, and only one connection has the database in memory."""

    def __init__(self, subject: Conversation) -> None:
        super().__init__(InMemorySaver(), subject)
        self.connection, self.turn = connections["default"], threading.Lock()
        self.connection.inc_thread_sharing()

    def run_tool(self, action: Action) -> str:
        with self.turn:
            connections["default"] = self.connection
            return super().run_tool(action)


def _calls(script: dict[str, Any]) -> list[int]:
    agent = InMemoryAgent(start_conversation("terminal", script["customer"]))
    ask, counts = agent.conversation(script["customer"]), []
    for text in script["turns"]:
        ask(text)
        counts.append(agent.calls - sum(counts))
    return counts
