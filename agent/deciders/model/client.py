"""One request to the model's server, with our own retries and a wall-clock deadline."""

import asyncio
import atexit
import json
import threading
import time
from collections.abc import Callable, Mapping
from concurrent.futures import wait
from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING, Any

from django.conf import settings

from agent.deciders.model.errors import ModelError, from_connection, from_response
from agent.deciders.model.wire import parse_json

if TYPE_CHECKING:
    from openai import AsyncOpenAI

OPENAI_URL = "https://api.openai.com/v1"
PAUSES = (0.5, 1.5)  # seconds before each retry, unless the server names a time


@dataclass(frozen=True)
class Deadline:
    """How long a caller waits, and what it does meanwhile. A hook that raises ends the call."""

    until: float  # on the monotonic clock
    on_start: Callable[[], None] = lambda: None
    heartbeat: Callable[[], None] = lambda: None
    heartbeat_seconds: float = 5


@dataclass(frozen=True)
class Model:
    name: str
    protocol: str
    base_url: str
    api_key: str = field(repr=False)
    options: Mapping[str, Any]

    @property
    def is_small(self) -> bool:
        """`schema` is the protocol for models that need to be told what to do next."""
        return self.protocol == "schema"

    def post(self, path: str, request: Mapping[str, Any], deadline: Deadline) -> dict[str, Any]:
        merged = {"model": self.name, **request, **self.options}
        # The client would search each string of it for media, on the loop that all calls share.
        body = json.dumps({k: v for k, v in merged.items() if v is not None}).encode()
        with _SETUP:
            loop, client = _event_loop(), _client(self.base_url, self.api_key)
        deadline.on_start()
        call = asyncio.run_coroutine_threadsafe(
            self._retry(client, path, body, deadline.until), loop
        )
        try:
            while not wait([call], timeout=deadline.heartbeat_seconds).done:
                deadline.heartbeat()
            return call.result()
        finally:
            call.cancel()

    async def _retry(
        self, client: "AsyncOpenAI", path: str, body: bytes, until: float
    ) -> dict[str, Any]:
        # The client's own timeout is per read, so a server that drips bytes would outlast it.
        try:
            async with asyncio.timeout(until - time.monotonic()):
                for pause in PAUSES:
                    try:
                        return await self._send(client, path, body)
                    except ModelError as error:
                        pause = error.retry_after or pause
                        if not error.transient or time.monotonic() + pause >= until:
                            raise
                        await asyncio.sleep(pause)
                return await self._send(client, path, body)
        except TimeoutError:
            raise ModelError(
                "The model did not answer before the deadline (DESKHAND_DEADLINE_SECONDS)."
            ) from None

    async def _send(self, client: "AsyncOpenAI", path: str, body: bytes) -> dict[str, Any]:
        import aiohttp
        import httpx2
        import openai

        # The client's typed replies are not validated, so we read the bytes ourselves.
        try:
            base = httpx2.URL(self.base_url)  # the client's copy has a slash after its query
            url = str(base.copy_with(userinfo=b"", path=base.path.rstrip("/") + path))
            response = await client.post(url, content=body, cast_to=httpx2.Response)
        except openai.APIStatusError as error:
            response = error.response
        # The transport lets the last two through when a reply's status line or headers are broken.
        except (openai.APIConnectionError, aiohttp.ClientError, UnicodeEncodeError) as error:
            raise from_connection(error, client.base_url.host) from error
        reply = parse_json(response.content)
        if response.is_success and isinstance(reply, dict) and not reply.get("error"):
            return reply
        raise from_response(response.status_code, response.headers, reply, secret=self.api_key)


def configured_model() -> Model | None:
    if not (settings.OPENAI_API_KEY or settings.OPENAI_BASE_URL):
        return None
    return Model(
        settings.DESKHAND_MODEL,
        settings.DESKHAND_PROTOCOL,
        settings.OPENAI_BASE_URL or OPENAI_URL,
        settings.OPENAI_API_KEY or "no-key-set",  # local servers need none, but the client does
        settings.DESKHAND_MODEL_OPTIONS,
    )


_SETUP = threading.Lock()


@cache
def _event_loop() -> asyncio.AbstractEventLoop:
    """All of a worker's threads share one loop, and so one pool of connections."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="model-calls", daemon=True).start()
    return loop


@cache
def _client(base_url: str, api_key: str) -> "AsyncOpenAI":
    import httpx2
    import openai  # slow to import, and a shop with no model never needs it

    url = httpx2.URL(base_url)
    login = (url.username, url.password) if url.userinfo else None
    url = url.copy_with(userinfo=b"")  # aiohttp refuses one there beside an Authorization header
    # With a hundred calls open, the default transport takes twice the CPU.
    http = openai.DefaultAioHttpClient(auth=login)
    # Azure's older, versioned addresses take a key only in this header.
    headers = {"api-key": api_key} if "api-version" in url.params else None
    client = openai.AsyncOpenAI(
        base_url=url, api_key=api_key, max_retries=0, http_client=http, default_headers=headers
    )
    atexit.register(
        lambda: asyncio.run_coroutine_threadsafe(http.aclose(), _event_loop()).result(1)
    )
    return client
