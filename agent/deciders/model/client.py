"""Sends a request to the model's server, with retries, a deadline and errors that name a fix."""

import asyncio
import atexit
import json
import os
import threading
import time
from collections.abc import Callable, Mapping
from concurrent.futures import wait
from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING, Any

from django.conf import settings

from agent.deciders.model import errors
from agent.deciders.model.errors import ModelError as ModelError
from agent.deciders.model.output import parse_json
from config.lib import hosts
from config.lib.encryption import Unreadable, unreadable
from config.lib.model_address import OPENAI_URL, usual_protocol
from config.lib.site_settings import SiteSettings, Variable

if TYPE_CHECKING:
    from openai import AsyncOpenAI

NAME, PROTOCOL = Variable("DESKHAND_MODEL"), Variable("DESKHAND_PROTOCOL")
CLAIM_CHECK = Variable("DESKHAND_CLAIM_CHECK")
NO_KEY = "no-key-set"  # local servers need none, but the client does
PAUSES = (0.5, 1.5)  # seconds before each retry, unless the server names a time


@dataclass(frozen=True)
class Deadline:
    """When a call must end, and the hooks to run while it waits. A hook that raises ends it."""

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
    checks_claims: bool = field(default=True, repr=False)
    is_saved: bool = field(default=False, repr=False)  # on the Model page

    @property
    def wording(self) -> errors.Wording:
        return errors.ON_THE_PAGE if self.is_saved else errors.IN_THE_ENVIRONMENT

    @property
    def is_small(self) -> bool:
        """Whether this is a small model, which has to be told what to do next."""
        return self.protocol == "schema"

    def post(self, path: str, request: Mapping[str, Any], deadline: Deadline) -> dict[str, Any]:
        if isinstance(self.api_key, Unreadable):
            raise ModelError(unreadable("key", "Model"))
        merged = {"model": self.name, **request, **self.options}
        # The client would search each string of it for media, on the loop that all calls share.
        body = json.dumps({k: v for k, v in merged.items() if v is not None}).encode()
        with _SETUP:
            loop, client = _event_loop(), _client(self.base_url, self.api_key, self.is_saved)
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
            raise ModelError(self.wording.late) from None

    async def _send(self, client: "AsyncOpenAI", path: str, body: bytes) -> dict[str, Any]:
        import aiohttp
        import httpx2
        import openai

        host = client.base_url.raw_host.decode()
        if self.is_saved and await asyncio.to_thread(hosts.is_off_limits, host):
            raise ModelError(hosts.OFF_LIMITS)
        # The client's typed replies are not validated, so we read the bytes ourselves.
        try:
            base = httpx2.URL(self.base_url)  # the client's copy has a slash after its query
            url = str(base.copy_with(userinfo=b"", path=base.path.rstrip("/") + path))
            response = await client.post(url, content=body, cast_to=httpx2.Response)
        except openai.APIStatusError as error:
            response = error.response
        # The transport lets the last two through when a reply's status line or headers are broken.
        except (openai.APIConnectionError, aiohttp.ClientError, UnicodeEncodeError) as error:
            raise errors.connection_error(error, client.base_url.host, self.wording) from error
        reply = parse_json(response.content)
        if response.is_success and isinstance(reply, dict) and not reply.get("error"):
            return reply
        raise errors.response_error(
            response.status_code, response.headers, reply, self.api_key, self.wording
        )


def configured_model() -> Model | None:
    """Return the environment's model, or else the Model page's.

    A key and an address always come from the same one of the two.
    """
    if settings.OPENAI_API_KEY or settings.OPENAI_BASE_URL:
        return Model(
            settings.DESKHAND_MODEL,
            settings.DESKHAND_PROTOCOL,
            settings.OPENAI_BASE_URL or OPENAI_URL,
            settings.OPENAI_API_KEY or NO_KEY,
            settings.DESKHAND_MODEL_OPTIONS,
            settings.DESKHAND_CLAIM_CHECK,
        )
    if settings.HANDED_IN_MODEL:
        return Model(**settings.HANDED_IN_MODEL)
    return saved_model(SiteSettings.connections())


def saved_model(row: SiteSettings) -> Model | None:
    is_unreadable = isinstance(row.model_key, Unreadable)
    if not (row.model_address or row.model_key or is_unreadable):
        return None
    address = row.model_address or OPENAI_URL
    protocol = str(PROTOCOL.over(row.model_protocol or usual_protocol(address)))
    claim_check = protocol != "schema" if row.model_claim_check is None else row.model_claim_check
    return Model(
        str(NAME.over(row.model_name)),
        protocol,
        address,
        row.model_key if is_unreadable else row.model_key or NO_KEY,
        settings.DESKHAND_MODEL_OPTIONS,
        bool(CLAIM_CHECK.over(claim_check)),
        is_saved=True,
    )


def model_name() -> str:
    """Return the name of the model in use, or the default name if there is none."""
    model = configured_model()
    return model.name if model else str(NAME.value)


_SETUP = threading.Lock()


@cache
def _event_loop() -> asyncio.AbstractEventLoop:
    """Starts the one loop that a worker's threads share, so that they share connections too."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="model-calls", daemon=True).start()
    return loop


@cache
def _client(base_url: str, api_key: str, is_saved: bool) -> "AsyncOpenAI":
    import httpx2
    import openai  # slow to import, and a shop with no model never needs it

    url = httpx2.URL(base_url)
    login = (url.username, url.password) if url.userinfo else None
    url = url.copy_with(userinfo=b"")  # aiohttp refuses one there beside an Authorization header
    # With a hundred calls open, the default transport takes twice the CPU.
    http = openai.DefaultAioHttpClient(auth=login, follow_redirects=not is_saved)
    # Azure's older, versioned addresses take a key only in this header.
    headers: dict[str, Any] = {"api-key": api_key} if "api-version" in url.params else {}
    if is_saved:  # the library adds these from the environment, where they are for another server
        lines = os.environ.get("OPENAI_CUSTOM_HEADERS", "").split("\n")
        added = ["OpenAI-Organization", "OpenAI-Project"]
        added += [line.partition(":")[0].strip() for line in lines if ":" in line]
        omitted = {name: openai.omit for name in added if name.lower() != "authorization"}
        headers = omitted | headers | {"Authorization": f"Bearer {api_key}"}
    client = openai.AsyncOpenAI(
        base_url=url, api_key=api_key, max_retries=0, http_client=http, default_headers=headers
    )
    atexit.register(
        lambda: asyncio.run_coroutine_threadsafe(http.aclose(), _event_loop()).result(1)
    )
    return client
