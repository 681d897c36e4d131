"""The demo shop on a PostgreSQL of its own, beside a model server that answers at once."""

import os
import statistics
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from tempfile import TemporaryDirectory

import django

from tests.support import servers

QUESTION = "Where is order 124?"
EMAIL = "alex@demo.example"
WARM_UP = 10

Turn = Callable[[], str]  # returns the reply
Contender = Callable[[], Turn]  # gets a turn ready, off the clock


@contextmanager
def bench() -> Iterator[None]:
    port = servers.free_port()
    model = [sys.executable, "-m", "benchmarks.stage.model", str(port)]
    with (
        TemporaryDirectory() as folder,
        servers.postgresql_server(durable=True) as postgresql,
        servers.Service(model, lambda: servers.listens(port)),
    ):
        os.environ.update(
            servers.environment(
                folder,
                DATABASE_URL=postgresql.url,
                OPENAI_BASE_URL=f"http://127.0.0.1:{port}/v1",
                DESKHAND_PROTOCOL="tools",
                DESKHAND_PLAYBOOKS="off",
            )
        )
        django.setup()
        from django.core.management import call_command
        from django.db import connection
        from django.utils import timezone

        from agent.demo.shop import load_demo_shop

        call_command("migrate", verbosity=0)
        load_demo_shop(timezone.now())
        try:
            yield
        finally:
            connection.close_pool()


def deskhand(earlier_turns: int = 0) -> Turn:
    """From storing the customer's message to reading the stored reply."""
    from agent.runtime import runner, runs
    from tickets.conversations.services import start_conversation

    conversation = start_conversation("api", EMAIL)

    def turn() -> str:
        runner.work(runs.receive(conversation.pk, QUESTION).pk)
        return conversation.messages.last().text

    for _ in range(earlier_turns):
        turn()
    return turn


def race(contenders: Mapping[str, Contender], turns: int) -> dict[str, list[float]]:
    """Milliseconds. They take turns, so that a slow moment of the machine's hits them all."""
    times: dict[str, list[float]] = {name: [] for name in contenders}
    for _ in range(WARM_UP + turns):
        for name, contender in contenders.items():
            turn, started = contender(), time.perf_counter()
            reply = turn()
            times[name].append((time.perf_counter() - started) * 1000)
            assert reply == "Order 124 is on its way.", f"{name} answered: {reply}"
    return {name: each[WARM_UP:] for name, each in times.items()}


def summary(times: list[float]) -> str:
    p95 = statistics.quantiles(times, n=20)[-1]
    return f"median {statistics.median(times):5.1f} ms, p95 {p95:5.1f} ms"
