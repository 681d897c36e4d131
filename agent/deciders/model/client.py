"""Sends a request to the model's server, with retries, a deadline and errors that name a fix."""

import asyncio
import atexit
import json
import re
import ssl
import threading
import time
from collections.abc import Callable, Mapping
from concurrent.futures import wait
from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING, Any

from django.conf import settings

from agent.deciders.model.output import dig, parse_json

if TYPE_CHECKING:
    from openai import AsyncOpenAI

BILLING_CODES = {
    "insufficient_quota",
    "credit_balance_exhausted",
    "organization_spend_limit_exceeded",
    "project_spend_limit_exceeded",
    "organization_usage_limit_exceeded",
}
# llama.cpp answers 500 to a request that it cannot serve, as it does to a garbled generation.
UNSUPPORTED = re.compile(r"--jinja|unsupported|not support", re.IGNORECASE)

OPENAI_URL = "https://api.openai.com/v1"
PAUSES = (0.5, 1.5)  # seconds before each retry, unless the server names a time


class ModelError(Exception):
    def __init__(
        self,
        message: str,
        *,
        transient: bool = False,
        retry_after: float = 0,
        wrong_protocol: bool = False,
    ) -> None:
        super().__init__(message)
        self.transient = transient
        self.retry_after = retry_after
        self.wrong_protocol = wrong_protocol  # another protocol might work


def _response_error(
    status: int, headers: Mapping[str, str], body: object, secret: str
) -> ModelError:
    error = dig(body, "error") or dig(body, 0, "error") or body  # Gemini wraps it in a list
    if status == 200 and isinstance(inner := dig(error, "code"), int):
        status = inner  # OpenRouter sends its errors as 200
    codes = {str(dig(error, "code")), str(dig(error, "type"))}
    message = error if isinstance(error, str) else str(dig(error, "message") or "")
    said = f"HTTP {status}: {message.replace(secret, '[key]')[:300] or 'no readable body'}"

    if status == 402 or codes & BILLING_CODES:
        return ModelError(f"The provider refused for billing reasons ({said}).")
    if status == 403 and not re.search(r"\bkey\b", message, re.I):
        advice = "Check that the account may use this model, from this country and network."
        return ModelError(f"The server denied access ({said}). {advice}")
    if status in (401, 403):
        return ModelError(f"The key was refused ({said}). Check OPENAI_API_KEY.")
    if "content_filter" in codes:
        return ModelError(f"The provider's content filter refused the prompt ({said}).")
    if "DeploymentNotFound" in codes:
        advice = "Set DESKHAND_MODEL to the deployment's name in Azure."
        return ModelError(f"The server has no such deployment ({said}). {advice}")
    if "model_not_found" in codes or (status == 404 and "model" in message.lower()):
        return ModelError(f"The server has no such model ({said}). Check DESKHAND_MODEL.")
    if status in (404, 405):
        advice = "Check DESKHAND_PROTOCOL, and OPENAI_BASE_URL, which usually ends in /v1."
        return ModelError(f"The server has no such route ({said}). {advice}", wrong_protocol=True)
    is_refusal = status in (400, 422) or (status == 500 and UNSUPPORTED.search(message))
    if is_refusal and re.search(r"tool|response_format|schema", message, re.I):
        wanted = "responses" if re.search("reasoning|responses", message) else "another protocol"
        advice = f"Set DESKHAND_PROTOCOL to {wanted}; check_model finds one that works."
        return ModelError(
            f"The server refused the protocol ({said}). {advice}", wrong_protocol=True
        )
    if status in (200, 408, 409, 429) or status >= 500:
        return ModelError(
            f"The server failed ({said}).", transient=True, retry_after=_retry_after(headers)
        )
    return ModelError(f"The server refused the request ({said}).", wrong_protocol=True)


def _connection_error(error: BaseException, host: str) -> ModelError:
    cause: BaseException | None = error
    while cause and not isinstance(cause, ssl.SSLError):
        cause = cause.__cause__ or cause.__context__
    while cause and isinstance(cause.__cause__, ssl.SSLError):  # aiohttp wraps it in one of its own
        cause = cause.__cause__
    if isinstance(cause, ssl.SSLCertVerificationError):
        return ModelError(
            f"The TLS certificate of {host} was not accepted ({cause.verify_message}). "
            "If your own authority issued it, name that authority's file in SSL_CERT_FILE."
        )
    if isinstance(cause, ssl.SSLError):
        advice = "Check whether OPENAI_BASE_URL should start with http://."
        return ModelError(f"TLS with {host} failed ({cause.reason}). {advice}", transient=True)
    message = f"Cannot reach the model's server at {host}. Check OPENAI_BASE_URL."
    return ModelError(message, transient=True)


def _retry_after(headers: Mapping[str, str]) -> float:
    for name, per_second in (("retry-after-ms", 1000), ("retry-after", 1)):
        if re.fullmatch(r"\d{1,9}(\.\d+)?", value := headers.get(name, "")):
            return float(value) / per_second
    return 0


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

    @property
    def is_small(self) -> bool:
        """Whether this is a small model, which has to be told what to do next."""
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
            raise _connection_error(error, client.base_url.host) from error
        reply = parse_json(response.content)
        if response.is_success and isinstance(reply, dict) and not reply.get("error"):
            return reply
        raise _response_error(response.status_code, response.headers, reply, secret=self.api_key)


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
    """Starts the one loop that a worker's threads share, so that they share connections too."""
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
