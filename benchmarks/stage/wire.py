"""Just enough HTTP/1.1. A library's client costs more CPU than the poll that it would time."""

import asyncio
import gzip
from asyncio import StreamReader
from dataclasses import dataclass

BROKEN = (OSError, asyncio.IncompleteReadError)


@dataclass(frozen=True)
class Answer:
    status: int  # 0 if none came
    head: str = ""
    text: str = ""


async def read_message(reader: StreamReader) -> tuple[str, bytes]:
    """The head and the body of a request or a response."""
    head = (await reader.readuntil(b"\r\n\r\n")).decode("latin-1")
    length = head.lower().partition("\r\ncontent-length:")[2].partition("\r\n")[0]
    body = await reader.readexactly(int(length or 0))
    return head, gzip.decompress(body) if "Content-Encoding: gzip" in head else body


class Line:
    """One connection that is kept alive, as a reverse proxy would send on it."""

    def __init__(self, port: int, address: str) -> None:
        self.port, self.streams = port, None
        self.headers = {
            "Host": "help.shop.example",
            "X-Forwarded-Proto": "https",
            "X-Forwarded-For": address,
            "Accept-Encoding": "gzip",
            "Content-Type": "application/x-www-form-urlencoded",
        }

    async def request(self, method: str, path: str, body: str = "", seconds: float = 15) -> Answer:
        headers = {**self.headers, "Content-Length": len(body)}
        lines = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
        try:
            async with asyncio.timeout(seconds):
                if self.streams is None or self.streams[0].at_eof():
                    self.close()
                    self.streams = await asyncio.open_connection("127.0.0.1", self.port)
                self.streams[1].write(f"{method} {path} HTTP/1.1\r\n{lines}\r\n{body}".encode())
                head, content = await read_message(self.streams[0])
        except BROKEN:
            self.close()
            return Answer(0)
        if "Connection: close" in head:
            self.close()
        return Answer(int(head.split(maxsplit=2)[1]), head, content.decode())

    def close(self) -> None:
        if self.streams:
            self.streams[1].close()
        self.streams = None
