"""Conversations begin in waves, and one strike falls in the middle of each wave."""

import asyncio
import itertools
import random
import time
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

import psycopg
from aiosmtpd.controller import Controller

from benchmarks.faults import stories
from benchmarks.faults.audit import Records, audit
from benchmarks.faults.strikes import Strikes
from benchmarks.stage.model import AILMENTS, Model
from benchmarks.stage.shop import Customer, open_shop, rows
from benchmarks.stage.widget import Chat, Traffic
from tests.support.deployment import Deployment
from tests.support.servers import free_port

CONVERSATIONS_A_ROUND = 200  # a round has one strike of each kind
MODEL_SECONDS = 0.3
WORK_LEFT = """
    SELECT 1 FROM agent_run WHERE outcome = 'running' UNION SELECT 1 FROM orders_event
    UNION SELECT 1 FROM tickets_mail WHERE due_at IS NOT NULL"""
HURRY_MAIL = """
    UPDATE tickets_mail SET due_at = now() + interval '3 s'
    WHERE attempts > 0 AND due_at > now() + interval '3 s' RETURNING id"""
CALM_SECONDS = 15  # less than the web process waits before it hands off


@dataclass(frozen=True)
class Pace:
    """By default with Deskhand's own lease, deadline and wait before a mail is tried again."""

    wave_seconds: float = 8
    longest_outage: float = 6
    sound_calls: int = 46  # of the model's, to one of each ailment
    hurries_mail: bool = False  # or a mail whose sender was killed waits for a minute
    last_seconds: float = 180  # for everything to end, after the last wave
    settings: dict = field(default_factory=dict)


@dataclass(frozen=True)
class Report:
    records: Records
    strikes: Strikes
    model_calls: Counter
    errors: Counter
    unfinished: list

    @property
    def breaches(self) -> list[str]:
        return self.unfinished + audit(self.records)

    @property
    def stored(self) -> dict[str, int]:
        kinds = ("tickets", "changes", "notices", "mails")
        return {kind: len(getattr(self.records, kind)) for kind in kinds}

    @property
    def ailments(self) -> dict[str, int]:
        return {ailment: self.model_calls[ailment] for ailment in AILMENTS}

    @property
    def untested(self) -> list[str]:
        """Faults that met nothing and work that never came up: the audit proves nothing of them."""
        met = {**self.strikes.runs_hit, "tasks delivered twice": self.strikes.repeated}
        return [name for name, count in (met | self.ailments | self.stored).items() if not count]

    def __str__(self) -> str:
        records, strikes, breaches = self.records, self.strikes, self.breaches
        lines = [
            f"{fault}: {times} times, with {strikes.runs_hit[fault]} runs in flight"
            for fault, times in sorted(strikes.times.items())
        ]
        copies, waits = records.copies.total(), records.resumed_after
        lines += [
            f"Tasks delivered twice: {strikes.repeated:,}",
            f"Model calls: {self.model_calls.total():,}, of which {_listed(self.ailments)}",
            f"Requests that failed and were made again: {_listed(self.errors)}",
            f"Accepted: {len(records.accepted):,} messages",
            f"Conversations: {_listed(records.endings())}",
            f"Stored: {_listed(self.stored)}",
            f"The mail server got {copies:,}, of which {copies - len(records.copies)} were repeats",
            f"{len(waits)} killed workers' chats went on within {max(waits):.1f} s"
            if waits
            else "No killed worker held a chat",
            f"Untested: {', '.join(self.untested) or 'nothing'}",
            f"Breaches: {len(breaches)}",
        ]
        return "\n".join([*lines, *breaches])


def _listed(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{count:,} {name}" for name, count in sorted(counts.items())) or "none"


class Trial:
    """The seed fixes the stories, the strikes and the ailments, but not what each one meets."""

    def __init__(self, conversations: int, seed: int, pace: Pace | None = None) -> None:
        self.pace, self.random = pace or Pace(), random.Random(seed)
        self.stories = list(itertools.islice(itertools.cycle(stories.MIX), conversations))
        self.random.shuffle(self.stories)
        self.traffic, self.model = Traffic(), Model()
        self.mailboxes = stories.Mailboxes()

    @contextmanager
    def shop(self, folder: Path | None = None, durable: bool = True) -> Iterator[Deployment]:
        smtp = Controller(self.mailboxes, "127.0.0.1", free_port(), server_hostname="localhost")
        troubled = {n for n, story in enumerate(self.stories) if story is stories.ticket}
        settings = {"EMAIL_URL": f"smtp://127.0.0.1:{smtp.port}", **self.pace.settings}
        smtp.start()
        try:
            with open_shop(len(self.stories) + 1, troubled, durable, folder, **settings) as shop:
                yield shop
        finally:
            smtp.stop()

    def run(self, shop: Deployment) -> Report:
        self.cast = stories.Cast(stories.Staff(shop), self.mailboxes)
        strikes = Strikes(shop, random.Random(self.random.random()), self.pace.longest_outage)
        unfinished = asyncio.run(self._play(shop, strikes))
        never_resumed = [time.monotonic() - killed_at for killed_at in strikes.orphans.values()]
        waits = strikes.resumed_after + never_resumed
        records = Records.read(shop, self.traffic.accepted, waits, self.mailboxes.copies())
        return Report(records, strikes, self.model.calls, self.traffic.errors, unfinished)

    async def _play(self, shop: Deployment, strikes: Strikes) -> list[str]:
        deck = [*AILMENTS, *[None] * self.pace.sound_calls]
        self.model.ailments = itertools.cycle(self.random.sample(deck, len(deck)))
        self.model.seconds = MODEL_SECONDS
        await self.cast.staff.log_in()
        await self.cast.staff.add_notice_rule()
        async with self.model.serving(shop.model_port), asyncio.TaskGroup() as group:
            watchers = [
                strikes.repeat_every_task(),
                strikes.time_the_orphans(),
                self._hurry_mail(shop),
            ]
            watchers = list(map(group.create_task, watchers))
            chats = await self._waves(shop, strikes, group)
            unfinished = await self._wind_down(shop, chats)
            for task in [*watchers, *chats]:
                task.cancel()
        return unfinished

    async def _hurry_mail(self, shop: Deployment) -> None:
        while self.pace.hurries_mail:
            await asyncio.sleep(2)
            with suppress(psycopg.OperationalError):
                await asyncio.to_thread(rows, shop, HURRY_MAIL)

    async def _waves(
        self, shop: Deployment, strikes: Strikes, group: asyncio.TaskGroup
    ) -> list[asyncio.Task[None]]:
        rounds = range(max(1, len(self.stories) // CONVERSATIONS_A_ROUND))
        kinds = strikes.kinds
        plan = [strike for _ in rounds for strike in self.random.sample(kinds, len(kinds))]
        chats, seconds = [], self.pace.wave_seconds
        for wave, strike in enumerate(plan):
            for number in range(wave, len(self.stories), len(plan)):
                delay = self.random.uniform(0, seconds)
                chats.append(
                    group.create_task(self._tell(shop, number, self.stories[number], delay))
                )
            await asyncio.sleep(seconds / 2)
            await asyncio.gather(asyncio.to_thread(strike), asyncio.sleep(seconds / 2))
        return chats

    async def _tell(
        self, shop: Deployment, number: int, story: stories.Story, delay: float = 0
    ) -> None:
        await asyncio.sleep(delay)
        with Chat(shop.port, number, self.traffic) as chat:
            await story(chat, Customer(number), self.cast)

    async def _wind_down(self, shop: Deployment, chats: list[asyncio.Task[None]]) -> list[str]:
        """The web process hands off what no worker takes, so a last customer proves the workers."""
        with suppress(TimeoutError):
            async with asyncio.timeout(self.pace.last_seconds):
                await asyncio.wait(chats)
                self.model.ailments = itertools.repeat(None)
                while await asyncio.to_thread(rows, shop, WORK_LEFT):
                    await asyncio.sleep(0.25)
        unfinished = []
        if waiting := sum(not chat.done() for chat in chats):
            unfinished.append(f"{waiting} customers are still waiting.")
        try:
            last = self._tell(shop, len(self.stories), stories.order_status)
            await asyncio.wait_for(last, CALM_SECONDS)
        except TimeoutError:
            unfinished.append("A customer who came after the faults was kept waiting.")
        return unfinished
