"""Keeps runs going on a slow model while more chats are open and idle. Linux only.

python -m benchmarks.load [--runs 100] [--idle 1000] [--seconds 60]

Exits with 1 if a target is missed.
"""

import argparse
import asyncio
import itertools
import math
import random
import resource
import sys
import time
from collections import Counter

from benchmarks.stage import usage
from benchmarks.stage.model import Model
from benchmarks.stage.shop import (
    Customer,
    connect,
    open_shop,
    percentile,
    rows,
    seconds_to_stored_reply,
    spread,
)
from benchmarks.stage.widget import Chat, Traffic
from tests.support.deployment import SERVICES, Deployment

CALLS, CALL_SECONDS = 2, 1.5  # the reply and its check
MODEL_SECONDS = CALLS * CALL_SECONDS
SLOTS_A_RUN = 1.03  # a slot has no run while its next visitor opens the chat
WARM_UP_SECONDS = 15
QUIET_UP_TO = 300  # seconds since an idle chat's last message, which sets how often it polls
CUSTOMERS_A_SLOT = 10  # they take turns, which keeps each within the limit on messages
GAUGES = """SELECT
    (SELECT count(*) FROM agent_run WHERE outcome = 'running') AS runs,
    (SELECT count(*) - 1 FROM pg_stat_activity WHERE backend_type = 'client backend') AS connections
"""
UNANSWERED = """
    SELECT count(*) FROM agent_run WHERE outcome NOT IN ('running', 'answered')
    OR (outcome = 'answered' AND goal->>'text' <> 'Hello' AND 1 <> (
        SELECT count(*) FROM agent_step WHERE run_id = agent_run.id AND decided_by = 'model'))"""


class Load:
    def __init__(self, shop: Deployment, slots: int, idle: int) -> None:
        self.shop, self.slots, self.idle = shop, slots, idle
        self.random, self.traffic, self.model = random.Random(1), Traffic(), Model()
        self.addresses, self.is_over = itertools.count(), False
        self.shown, self.gauges, self.memory = {}, [], Counter()

    async def play(self, seconds: float) -> None:
        async with self.model.serving(self.shop.model_port), asyncio.TaskGroup() as group:
            few_at_once = asyncio.Semaphore(8)
            chats = await asyncio.gather(*(self._begin(few_at_once) for _ in range(self.idle)))
            self.model.seconds = CALL_SECONDS
            idlers = [group.create_task(self._idle(chat)) for chat in chats]
            for slot in range(self.slots):
                group.create_task(self._keep_asking(slot, group))
            await asyncio.sleep(WARM_UP_SECONDS)
            await self._measure(seconds)
            self.is_over = True
            for idler in idlers:
                idler.cancel()

    def _chat(self) -> Chat:
        return Chat(self.shop.port, next(self.addresses), self.traffic)

    async def _begin(self, turn: asyncio.Semaphore) -> Chat:
        async with turn:
            with self._chat() as chat:
                await chat.open()
                await chat.ask("Hello")
            return chat

    async def _idle(self, chat: Chat) -> None:
        with chat:
            pause = chat.pause(quiet_for=self.random.uniform(0, QUIET_UP_TO))
            await asyncio.sleep(self.random.uniform(0, pause))
            while True:
                await chat.poll()
                await asyncio.sleep(pause)

    async def _keep_asking(self, slot: int, group: asyncio.TaskGroup) -> None:
        """As the model checks one visitor's reply, the next one opens the chat."""
        await asyncio.sleep(self.random.uniform(0, MODEL_SECONDS))
        for turn in itertools.cycle(range(CUSTOMERS_A_SLOT)):
            if self.is_over:
                return
            customer = Customer(slot * CUSTOMERS_A_SLOT + turn)
            replied = self.model.reply_about(customer.moving)
            visit = group.create_task(asyncio.wait_for(self._visit(customer), 120))
            await asyncio.wait([replied, visit], return_when=asyncio.FIRST_COMPLETED)

    async def _visit(self, customer: Customer) -> None:
        with self._chat() as chat:
            await chat.open(customer.login)
            asked = await chat.ask(f"Where is order {customer.moving}?")
            self.shown[asked] = time.time() - self.traffic.accepted[asked]

    async def _measure(self, seconds: float) -> None:
        self.traffic.seconds.clear()
        began, used = time.time(), self._cpu_seconds()
        with connect(self.shop) as database:
            while time.time() < began + seconds:
                self.gauges += await asyncio.to_thread(database.execute, GAUGES)
                await asyncio.sleep(1)
        self.window = (began, time.time())
        self.cpu, self.requests = self._cpu_seconds() - used, dict(self.traffic.seconds)
        self.traffic.seconds.clear()
        for name, container in self.shop.containers.items():
            self.memory.update({(k, name): usage.megabytes(container, k) for k in ("Pss", "Rss")})

    def _cpu_seconds(self) -> Counter[str]:
        shop = self.shop
        services = {**shop.containers, "PostgreSQL": shop.postgresql, "Redis": shop.redis}
        theirs = {name: usage.cpu_seconds(service) for name, service in services.items()}
        return Counter({**theirs, "this benchmark": time.process_time()})


def report(load: Load, runs: int) -> list[str]:
    """Prints the figures, and returns the targets that were missed."""
    began, ended = load.window
    sent_at = {key: at for key, at in load.traffic.accepted.items() if began <= at <= ended}
    turns = seconds_to_stored_reply(load.shop, sent_at)
    ratio = percentile(turns, 95) / MODEL_SECONDS
    polls = [each for (kind, _), some in load.requests.items() if kind == "poll" for each in some]
    errors = load.traffic.errors + Counter(
        {
            "runs that went otherwise": rows(load.shop, UNANSWERED)[0][0],
            "logged errors": sum(line["level"] == "ERROR" for line in load.shop.logged),
        }
    )
    at_once = [gauge.runs for gauge in load.gauges]
    connections = max(gauge.connections for gauge in load.gauges)
    memory = {
        kind: {name: size for (each, name), size in load.memory.items() if each == kind}
        for kind in ("Pss", "Rss")
    }
    print(f"Runs at once: {sum(at_once) / len(at_once):.0f} on average, {max(at_once)} at most")
    print(f"Errors: {dict(errors) or 'none'}")
    print(f"Turn, until stored: {spread(turns)}; p95 is {ratio:.2f} times the model's own time")
    print(f"Turn, until polled: {spread([load.shown[key] for key in sent_at])}")
    print(f"Polls: {spread(polls)}, {len(polls) / (ended - began):.0f} a second")
    for (kind, status), seconds in sorted(load.requests.items()):
        print(f"  {kind} {status}: {spread(seconds) if seconds[1:] else 'one'}")
    print(f"PostgreSQL connections: {connections} at most")
    for kind, sizes in memory.items():
        parts = ", ".join(f"{name} {size:.0f}" for name, size in sizes.items())
        print(f"{kind.upper()}: {sum(sizes.values()):,.0f} MB ({parts})")
    shares = (f"{name} {used / (ended - began):.0%}" for name, used in load.cpu.items())
    print(f"CPU, of one core: {', '.join(shares)}")
    held = {
        f"{runs} runs at once, on average": sum(at_once) / len(at_once) >= runs,
        "no errors": not errors,
        "p95 turn within 1.25 times the model's time": ratio <= 1.25,
        "p95 poll under 100 ms": percentile(polls, 95) < 0.1,
        "under 1 GB": sum(memory["Pss"].values()) < 1000,
        "within PostgreSQL's 100 connections": connections < 100,
    }
    return [target for target, holds in held.items() if not holds]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=100)
    parser.add_argument("--idle", type=int, default=1000)
    parser.add_argument("--seconds", type=int, default=60)
    options = parser.parse_args()
    if options.runs < 1 or options.seconds < 10:
        parser.error("it takes 1 run or more, for 10 seconds or more")
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))  # a socket for each chat
    slots = math.ceil(options.runs * SLOTS_A_RUN)
    with open_shop(slots * CUSTOMERS_A_SLOT, DESKHAND_PLAYBOOKS="off") as shop:
        replicas = range(2, SERVICES["chat"]["deploy"]["replicas"] + 1)
        shop.start(*(f"chat-{number}" for number in replicas))
        shop.wait_until_healthy(*shop.containers)
        load = Load(shop, slots, options.idle)
        asyncio.run(load.play(options.seconds))
        missed = report(load, options.runs)
    print(f"Missed: {'; '.join(missed)}" if missed else "Every target holds.")
    sys.exit(bool(missed))


if __name__ == "__main__":
    main()
