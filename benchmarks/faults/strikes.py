"""What is done to the deployment. Each strike waits for runs to hit, and counts them."""

import asyncio
import json
import re
import signal
import time
import uuid
from collections import Counter
from collections.abc import Callable
from contextlib import closing, suppress
from random import Random

import psycopg
import redis
import redis.asyncio

from benchmarks.stage.shop import Row, rows
from benchmarks.stage.wire import BROKEN
from tests.support.deployment import Deployment
from tests.support.servers import Service

RUNNING = """
    SELECT id, lease_token, lease_until > now() AS is_held, conversation_id IS NOT NULL AS is_chat
    FROM agent_run WHERE outcome = 'running'"""
PUSHED = re.compile(rb'"LPUSH" "(\w+)" (".*")')
AIM_SECONDS = 4  # longer than from one sweep to the next


class Strikes:
    def __init__(self, shop: Deployment, random: Random, longest_outage: float) -> None:
        self.shop, self.random, self.longest_outage = shop, random, longest_outage
        self.times, self.runs_hit, self.repeated = Counter(), Counter(), 0
        self.orphans = {}  # for each chat whose worker was killed: its lease, and when
        self.resumed_after = []

    @property
    def kinds(self) -> list[Callable[[], None]]:
        return [
            self.kill_chat_worker,
            self.kill_background_worker,
            self.restart_redis,
            self.empty_redis,
            self.restart_postgresql,
        ]

    def kill_chat_worker(self) -> None:
        self._aim(is_chat=True)
        self.shop.containers["chat"].stop(signal.SIGKILL)
        killed_at, held = time.monotonic(), self._held(is_chat=True)
        self.orphans |= {(run.id, run.lease_token): killed_at for run in held}
        self._count("chat worker killed", held)
        self.shop.restart("chat")

    def kill_background_worker(self) -> None:
        self._aim(is_chat=False)
        self.shop.containers["background"].stop(signal.SIGKILL)
        self._count("background worker killed", self._held(is_chat=False))
        self.shop.restart("background")

    def restart_redis(self) -> None:
        self._count("Redis restarted", self._aim(is_chat=True))
        self._interrupt(self.shop.redis, signal.SIGKILL)

    def empty_redis(self) -> None:
        self._count("Redis emptied", self._aim(is_chat=True))
        with redis.Redis.from_url(self.shop.redis.url) as broker:
            for _ in range(100):  # a wake-up is there only for a moment
                broker.flushall()
                time.sleep(0.01)

    def restart_postgresql(self) -> None:
        self._count("PostgreSQL restarted", self._aim(is_chat=True))
        orderly, as_if_crashed = signal.SIGINT, signal.SIGQUIT
        self._interrupt(self.shop.postgresql, self.random.choice([orderly, as_if_crashed]))

    async def time_the_orphans(self) -> None:
        """A chat has gone on once another worker holds its run, or the run has ended."""
        while True:
            await asyncio.sleep(0.25)
            with suppress(psycopg.OperationalError):
                if orphans := set(self.orphans):
                    running = await asyncio.to_thread(rows, self.shop, RUNNING)
                    for gone in orphans - {(run.id, run.lease_token) for run in running}:
                        self.resumed_after.append(time.monotonic() - self.orphans.pop(gone))

    async def repeat_every_task(self) -> None:
        while True:
            with suppress(*BROKEN, redis.RedisError):
                await self._repeat_until_redis_stops()
            await asyncio.sleep(0.1)

    async def _repeat_until_redis_stops(self) -> None:
        async with redis.asyncio.Redis.from_url(self.shop.redis.url) as broker:
            port = broker.get_connection_kwargs()["port"]
            reader, writer = await asyncio.open_connection("127.0.0.1", port)
            with closing(writer):
                writer.write(b"MONITOR\r\n")
                async for line in reader:
                    if (pushed := PUSHED.search(line)) and b"is_repeat" not in line:
                        task = json.loads(json.loads(pushed[2]))
                        task["properties"] |= {"delivery_tag": str(uuid.uuid4()), "is_repeat": True}
                        await broker.lpush(pushed[1], json.dumps(task))
                        self.repeated += 1

    def _held(self, is_chat: bool) -> list[Row]:
        held = (run for run in rows(self.shop, RUNNING) if run.is_held and run.is_chat == is_chat)
        return [run for run in held if (run.id, run.lease_token) not in self.orphans]

    def _aim(self, is_chat: bool) -> list[Row]:
        until = time.monotonic() + AIM_SECONDS
        while not (held := self._held(is_chat)) and time.monotonic() < until:
            time.sleep(0.01)
        return held

    def _interrupt(self, server: Service, how: signal.Signals) -> None:
        server.stop(how)
        time.sleep(self.random.uniform(0, self.longest_outage))
        server.start()

    def _count(self, fault: str, runs: list[Row]) -> None:
        self.times[fault] += 1
        self.runs_hit[fault] += len(runs)
