"""Runs each conversation in a fork of the scratch process.

The scratch database is in memory, so each fork has its own copy of a shop that was loaded once.
"""

import gc
import multiprocessing
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from importlib import import_module
from multiprocessing.connection import Connection, wait
from typing import Any, TypeVar

from django.db import transaction
from django.test import override_settings

from agent.deciders.router import warm_up
from benchmarks.conversations.chat import Chat
from orders.models import Order

Job = TypeVar("Job")
Result = TypeVar("Result")

SLOW_IMPORTS = ("aiohttp", "openai.resources.chat")


@dataclass(frozen=True)
class Crash:
    cause: str


def in_forks(
    play: Callable[[Job], Result], jobs: Sequence[Job], at_once: int
) -> Iterator[tuple[int, Result | Crash]]:
    """Yields each job's index and result as it ends. A fork that fails gives a `Crash`."""
    _load_what_forks_share()
    context, waiting = multiprocessing.get_context("fork"), deque(enumerate(jobs))
    running: dict[Any, tuple[int, Any]] = {}
    while waiting or running:
        while waiting and len(running) < at_once:
            index, job = waiting.popleft()
            ours, theirs = context.Pipe(duplex=False)
            with theirs:
                fork = context.Process(target=_play, args=[play, job, theirs], daemon=True)
                fork.start()
            running[ours] = index, fork
        for pipe in wait(list(running)):
            index, fork = running.pop(pipe)
            try:
                result = pipe.recv()
            except EOFError:
                result = Crash("Its process died. Is memory short?")
            pipe.close()
            fork.join()
            yield index, result


def _play(play: Callable[[Job], object], job: Job, pipe: Connection) -> None:
    try:
        pipe.send(play(job))
    except Exception as error:
        pipe.send(Crash(repr(error)))


# No model is called here, because the thread that calls it would not survive a fork.
@override_settings(OPENAI_API_KEY="", OPENAI_BASE_URL="", DESKHAND_SAVED_CONNECTIONS=False)
def _load_what_forks_share() -> None:
    """Plays a throwaway conversation, so that modules, patterns and indexes are loaded once."""
    for name in SLOW_IMPORTS:
        import_module(name)
    warm_up()
    if order := Order.objects.first():
        with transaction.atomic():
            chat = Chat(order.customer.email)
            chat.say(f"Where is order {order.number}?")
            chat.say("Hello, do you have it in another size, and how would I send mine back?")
            transaction.set_rollback(True)
    gc.freeze()  # or each fork's collector would copy every page
