"""Talks to an MCP server with the official client. Import it late: the SDK takes a second to load.

The client's requests go through `config.lib.http`, so its limits and its guard hold here too.
"""

import asyncio
import json
import time
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar
from urllib.parse import urlsplit

import httpx2
from mcp import Client, InputRequiredRoundsExceededError, MCPError, types
from mcp.client.streamable_http import streamable_http_client

from config.lib import http
from config.lib.encryption import Unreadable, unreadable
from orders.models import McpServer
from orders.skills import answers, secrets

T = TypeVar("T")

MOST_TOOLS = 200
CLOSING_SECONDS = 1
KEY = "deskhand/idempotency-key"
# With these errors a server says that it did not run the tool.
NOT_RUN = (types.INVALID_PARAMS, types.METHOD_NOT_FOUND)
DENIED = (401, 403)
NO_KEY = (
    "The key in the server's address is not saved here, or cannot be read. On the MCP servers "
    "page, delete the server if it is listed, and add it with its whole address."
)


class Connection(httpx2.AsyncBaseTransport):
    """One session with a server. The time and the bytes are for all of its requests together."""

    def __init__(
        self, server: McpServer, *, seconds: float, max_bytes: int, public_only: bool
    ) -> None:
        url, token = server.secret_url or server.url, server.token
        if isinstance(token, Unreadable):
            raise http.Unreachable(unreadable("token", "MCP servers"))
        if secrets.MASK_IN_ADDRESS.search(url):
            raise http.Unreachable(NO_KEY)
        self.url, self.public_only = secrets.without_login(url), public_only
        self.headers = {"Authorization": f"Bearer {token}"} if token else secrets.login_header(url)
        self.secrets = [token, *secrets.keys_in(url)]
        self.seconds, self.deadline = seconds, time.monotonic() + seconds
        self.max_bytes = self.bytes_left = max_bytes
        self.fault: http.RemoteError | None = None
        self.status = 0  # of the last answer
        self.key = ""
        self.may_have_run = False

    def list_tools(self) -> list[types.Tool]:
        async def every_page(client: Client) -> list[types.Tool]:
            page = await client.list_tools()
            tools = [*page.tools]
            while page.next_cursor and len(tools) <= MOST_TOOLS:
                page = await client.list_tools(cursor=page.next_cursor)
                tools += page.tools
            return tools

        if len(tools := self._run(every_page)) > MOST_TOOLS:
            raise http.RemoteError(f"The server lists more than {MOST_TOOLS} tools.")
        return tools

    def call_tool(self, name: str, arguments: Mapping[str, Any], key: str) -> tuple[int, Any]:
        """Returns the outcome as an HTTP status and a masked answer, like any other action's."""
        self.key = key
        meta: Any = {KEY: key} if key else None

        async def once(client: Client) -> tuple[int, Any]:
            try:
                result = await client.call_tool(name, dict(arguments), meta=meta)
            except MCPError as error:
                if self.fault or not (error.code in NOT_RUN or 400 <= self.status < 500):
                    raise
                # Never 404, which an action reads as "there is no such record".
                return self.status if self.status in DENIED else 400, {"error": error.message}
            # A tool that fails may have done part of its work, like a server that answers 500.
            return 500 if result.is_error else 200, _content(result)

        status, content = self._run(once)
        return status, answers.masked(content, self.secrets)

    def _run(self, use: Callable[[Client], Awaitable[T]]) -> T:
        results: list[T] = []
        # The SDK logs its address, so it is not given the path or the query. `_send` has them.
        origin = urlsplit(self.url)._replace(path="/", query="").geturl()

        async def session() -> None:
            async with (
                httpx2.AsyncClient(transport=self, headers=self.headers, trust_env=False) as line,
                asyncio.timeout(self.seconds + CLOSING_SECONDS),
                Client(
                    streamable_http_client(origin, http_client=line),
                    client_info=types.Implementation(name="Deskhand", version="1"),
                    input_required_max_rounds=0,
                    validate_tool_results=False,  # it would run the server's regular expressions
                ) as client,
            ):
                results.append(await use(client))

        try:
            asyncio.run(session())
        except Exception as error:  # the SDK raises many kinds, some of them in groups
            if not results:  # a fault in closing the session does not undo its result
                unsent = type(self.fault) if isinstance(self.fault, http.Unreachable) else None
                kind = http.RemoteError if self.may_have_run else unsent or http.Unreachable
                raise kind(secrets.mask(self._explain(error), self.secrets)) from None
        return results[0]

    def _explain(self, error: BaseException) -> str:
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        if self.fault:
            return str(self.fault)
        if self.status in DENIED:
            return f"The server refused the token, or needs one (status {self.status})."
        if isinstance(error, TimeoutError):
            return self._too_slow
        if isinstance(error, InputRequiredRoundsExceededError):
            return "The tool asks questions of its own, which Deskhand does not answer."
        if isinstance(error, MCPError) and self.may_have_run:
            return f"The server failed, with MCP error {error.code} and status {self.status}."
        return f"It does not answer as an MCP server over streamable HTTP (status {self.status})."

    @property
    def _too_slow(self) -> str:
        return f"No full answer came within {self.seconds:g} s."

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        if request.method == "GET":  # a stream for the server's own messages, which are not wanted
            return httpx2.Response(405)
        send = partial(self._end if request.method == "DELETE" else self._post, request)
        try:
            answer = await asyncio.to_thread(send)
        except http.RemoteError as fault:
            self.fault = self.fault or fault
            # The SDK would log an exception. This fails the request, and nothing more is sent.
            return httpx2.Response(502)
        kept = {n: v for n, v in answer.headers.items() if n in ("content-type", "mcp-session-id")}
        return httpx2.Response(answer.status, headers=kept, content=answer.body)

    def _post(self, request: httpx2.Request) -> http.Answer:
        if self.fault or (seconds := self.deadline - time.monotonic()) <= 0:
            raise http.Unreachable(self._too_slow)
        is_call = json.loads(request.content).get("method") == "tools/call"
        if is_call and self.key:
            request.headers["Idempotency-Key"] = self.key
        had_run, self.may_have_run = self.may_have_run, self.may_have_run or is_call
        try:
            answer = self._send(request, seconds)
        except http.Unreachable:
            self.may_have_run = had_run
            raise
        except http.TooLarge:
            raise http.RemoteError(f"The answer is over {self.max_bytes:,} bytes.") from None
        except http.RemoteError:
            if time.monotonic() < self.deadline:
                raise
            raise http.RemoteError(self._too_slow) from None
        self.status, self.bytes_left = answer.status, self.bytes_left - len(answer.body)
        if 300 <= answer.status < 400:
            raise http.RemoteError(
                "The server redirects, which is not followed. Check the address and its last slash."
            )
        return answer

    def _end(self, request: httpx2.Request) -> http.Answer:
        with suppress(http.RemoteError):
            self._send(request, CLOSING_SECONDS)
        return http.Answer(204, httpx2.Headers(), b"")

    def _send(self, request: httpx2.Request, seconds: float) -> http.Answer:
        return http.request(
            request.method,
            self.url,
            seconds=seconds,
            max_bytes=self.bytes_left,
            public_only=self.public_only,
            headers=request.headers,
            content=request.content,
        )


def _content(result: types.CallToolResult) -> Any:
    """Returns the result's data, or its text. Images, sounds and resources are left out."""
    data = result.structured_content
    if data is None:
        data = "\n".join(each.text for each in result.content if each.type == "text")
    elif isinstance(data, dict) and [*data] == ["result"]:  # how the SDK wraps a plain value
        data = data["result"]
    if isinstance(data, str):
        with suppress(ValueError, RecursionError):
            data = parsed if isinstance(parsed := json.loads(data), dict | list) else data
    return data if isinstance(data, dict) else {"error" if result.is_error else "result": data}
