"""A model server with no script. It fetches the order and its parcel unless it was given them, and
then replies. It hands off when a person is asked for, and passes every claim check."""

import asyncio
import itertools
import json
import re
import sys
from asyncio import StreamReader, StreamWriter
from collections import Counter
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from typing import Any, Self
from uuid import uuid4

from benchmarks.stage.wire import BROKEN, read_message
from tests.support.model import is_claim_check

AILMENTS = ("hang", "drip", "throttle", "rubbish")
RUBBISH = (
    b"<html>Bad gateway</html>",
    b'{"choices": []}',
    b'{"choices": [{"message": {"content": "\\u0000\\ud800"}}]}',
    b'{"choices": [{"message": {"tool_calls": [{"function": {"name": 7, "arguments": "{"}}]}}]}',
)
ASKS_FOR_PERSON = "I want to talk to a person."
CHECKED = re.compile(rb"The reply to check:\W+n\W+Order (\d+) is on its way")
DRIPS, DRIP_SECONDS = 10, 0.3


def _completion(message: dict[str, Any], tokens: int) -> bytes:
    finish = "tool_calls" if "tool_calls" in message else "stop"
    choice = {"index": 0, "message": {"role": "assistant", **message}, "finish_reason": finish}
    usage = {"prompt_tokens": tokens, "completion_tokens": 20, "total_tokens": tokens + 20}
    head = {"id": "1", "object": "chat.completion", "created": 1, "model": "stand-in"}
    return json.dumps({**head, "choices": [choice], "usage": usage}).encode()


def _next_message(request: dict[str, Any]) -> dict[str, Any]:
    if is_claim_check(request):
        return {"content": "OK"}
    _instructions, opening, *later = request["messages"]
    asked = [opening["content"], *re.findall(r"^Customer: .*", opening["content"], re.M)][-1]
    used = re.findall(r"^Already done: (\w+)", opening["content"], re.M)
    used += [call["function"]["name"] for each in later for call in each.get("tool_calls", [])]
    if ASKS_FOR_PERSON in asked and "hand_off" not in used:
        return _call("hand_off", summary="They asked for a person.")
    order = [None, *re.findall(r"order (\d+)", asked, re.IGNORECASE)][-1]
    parcel = re.search(r"1Z\w{16}", json.dumps([opening, later])) if order else None
    if order and "get_order" not in used:
        return _call("get_order", order_id=order)
    if parcel and "track_shipping" not in used:
        return _call("track_shipping", tracking_number=parcel[0])
    return {"content": f"Order {order} is on its way." if parcel else "Thank you for writing."}


def _call(tool: str, **arguments: str) -> dict[str, Any]:
    return tool_calls((tool, arguments))


def tool_calls(*calls: tuple[str, dict[str, str]]) -> dict[str, Any]:
    functions = [{"name": tool, "arguments": json.dumps(arguments)} for tool, arguments in calls]
    return {
        "tool_calls": [{"id": uuid4().hex, "type": "function", "function": f} for f in functions]
    }


def _head(status: int, length: int, extra: str = "") -> bytes:
    kind = "Content-Type: application/json"
    return f"HTTP/1.1 {status} \r\n{kind}\r\nContent-Length: {length}\r\n{extra}\r\n".encode()


class Model:
    """Each call takes `seconds`, and suffers the next of `ailments`."""

    def __init__(self, respond: Callable[[Any], dict[str, Any]] = _next_message) -> None:
        self.respond, self.tokens = respond, 0
        self.seconds, self.ailments = 0, itertools.repeat(None)
        self.calls, self.rubbish = Counter(), itertools.cycle(RUBBISH)
        self.awaited = {}

    def reply_about(self, order: str) -> asyncio.Future:
        """Done when it next checks a reply about this order, which is a turn's last call."""
        self.awaited[order] = asyncio.get_running_loop().create_future()
        return self.awaited[order]

    @asynccontextmanager
    async def serving(self, port: int) -> AsyncIterator[Self]:
        callers = set()

        def accept(reader: StreamReader, writer: StreamWriter) -> None:
            callers.add(asyncio.create_task(self._serve(reader, writer)))

        server = await asyncio.start_server(accept, "127.0.0.1", port, backlog=512)
        try:
            yield self
        finally:
            server.close()
            for caller in callers:
                caller.cancel()
            await asyncio.gather(*callers, return_exceptions=True)

    async def _serve(self, reader: StreamReader, writer: StreamWriter) -> None:
        try:
            with suppress(*BROKEN):
                while True:
                    _, request = await read_message(reader)
                    tokens = len(request) // 4  # about what a tokenizer would count
                    self.tokens += tokens
                    body = _completion(self.respond(json.loads(request)), tokens)
                    await self._reply(body, reader, writer)
                    about = CHECKED.search(request)
                    if about and (awaited := self.awaited.pop(about[1].decode(), None)):
                        awaited.set_result(None)
        finally:
            writer.close()

    async def _reply(self, body: bytes, reader: StreamReader, writer: StreamWriter) -> None:
        ailment = next(self.ailments)
        self.calls[ailment] += 1
        await asyncio.sleep(self.seconds)
        match ailment:
            case "hang":
                await reader.read()  # until the caller gives up
            case "drip":
                writer.write(_head(200, DRIPS + len(body)))
                for _ in range(DRIPS):
                    writer.write(b"\n")
                    await writer.drain()
                    await asyncio.sleep(DRIP_SECONDS)
                writer.write(body)
            case "throttle":
                body = b'{"error": {"message": "Slow down."}}'
                writer.write(_head(429, len(body), "Retry-After: 1\r\n") + body)
            case _:
                body = next(self.rubbish) if ailment else body
                writer.write(_head(200, len(body)) + body)


async def _serve_at_once(port: int) -> None:
    async with Model().serving(port):
        await asyncio.Event().wait()


if __name__ == "__main__":
    asyncio.run(_serve_at_once(int(sys.argv[1])))
