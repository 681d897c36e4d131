"""A visitor, who makes the requests that static/chat/ makes, at the same pauses."""

import asyncio
import ipaddress
import json
import re
import time
import uuid
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Self
from urllib.parse import urlencode

from benchmarks.stage.wire import Answer, Line
from tests.support.servers import ROOT

POLLING = (ROOT / "static/chat/polling.js").read_text()
BUSY, BUSY_MOST, LEAST, MOST, WITH_STAFF = (
    int(each) / 1000 for each in re.findall(r"(?:least|most|withStaff): ([\d_]+)", POLLING)
)
FIRST = int(re.search(r"FIRST_MS = (\d+)", POLLING)[1]) / 1000
MESSAGE = re.compile(r'class="message (\w+)[^>]*data-client-id="([^"]*)"')
CURSOR = re.compile(r'name="after" value="(\d+)"')
FIRST_ADDRESS = ipaddress.ip_address("198.18.0.0")  # set aside for benchmarks; only ever a header


@dataclass
class Traffic:
    """What all the visitors did."""

    accepted: dict = field(default_factory=dict)  # when each message was first sent, by client id
    seconds: dict = field(default_factory=lambda: defaultdict(list))  # by kind of request
    errors: Counter = field(default_factory=Counter)


class Chat:
    def __init__(self, port: int, number: int, traffic: Traffic) -> None:
        self.line, self.traffic = Line(port, str(FIRST_ADDRESS + number)), traffic
        self.cursor, self.log, self.news = 0, [], ""
        self.last_news, self.failures, self.busy_since = time.monotonic(), 0, 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.line.close()

    async def open(self, login: str = "") -> None:
        answer = await self._post("session", login=login)
        self.line.headers["X-Deskhand-Token"] = json.loads(answer.text)["token"]

    async def send(self, text: str) -> str:
        client_id, sent_at = uuid.uuid4().hex, time.time()
        await self._post("send", text=text, client_id=client_id)
        self.traffic.accepted[client_id] = sent_at
        return client_id

    async def ask(self, text: str) -> str:
        """Returns once the page shows an answer."""
        await self.wait_for_answer(client_id := await self.send(text))
        return client_id

    async def wait_for_answer(self, client_id: str) -> None:
        await asyncio.sleep(FIRST)
        await self.poll()
        while ("customer", client_id) not in self.log or self.log[-1][0] == "customer":
            await asyncio.sleep(self.pause())
            await self.poll()

    async def poll(self) -> None:
        answer = await self._request("poll", "GET", f"/chat/poll?after={self.cursor}", seconds=10)
        self.failures = 0 if answer.status in (200, 204) else self.failures + 1
        if answer.status == 200:
            self.news, self.last_news = answer.text, time.monotonic()
            self.cursor = int(CURSOR.search(self.news)[1])
            self.log += MESSAGE.findall(self.news)

    def pause(self, quiet_for: float = 0) -> float:
        if self.failures:
            return min(self.failures, MOST)
        quiet_for = quiet_for or time.monotonic() - self.last_news
        most = WITH_STAFF if "data-with-staff" in self.news else MOST
        now = time.monotonic()
        self.busy_since = (self.busy_since or now) if 'class="working"' in self.news else 0
        waited = BUSY_MOST if "data-awaits-model" in self.news else now - self.busy_since
        busy = max(BUSY, min(waited, BUSY_MOST))
        return max(busy if self.busy_since else LEAST, min(quiet_for / 5, most))

    async def _post(self, kind: str, **fields: str) -> Answer:
        """Again and again with the same fields, as the page's Retry button does."""
        while True:
            answer = await self._request(kind, "POST", f"/chat/{kind}", urlencode(fields))
            if answer.status in (200, 204):
                return answer
            assert answer.status == 0 or answer.status >= 500, f"{kind} was refused: {answer}"
            await asyncio.sleep(1)

    async def _request(self, kind: str, *request: str, **options: float) -> Answer:
        started = time.perf_counter()
        answer = await self.line.request(*request, **options)
        self.traffic.seconds[kind, answer.status].append(time.perf_counter() - started)
        if answer.status not in (200, 204):
            self.traffic.errors[f"{kind} {answer.status or 'unanswered'}"] += 1
        return answer
