"""Makes one HTTP request to another service, within a deadline and a size limit.

No error names the URL, since a query can hold a key. Redirects are not followed.
"""

import json
import socket
import ssl
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from functools import cache
from typing import Any

import httpx2

MAX_BYTES = 20_000_000


class RemoteError(Exception):
    """A request failed, and may or may not have been acted on. The message is for staff."""


class Unreachable(RemoteError):
    """The request was never sent."""


@dataclass(frozen=True)
class Answer:
    status: int
    headers: httpx2.Headers
    body: bytes

    @property
    def ok(self) -> bool:
        return 200 <= self.status < 300

    def json(self) -> Any:
        try:
            return json.loads(self.body, parse_float=Decimal)
        except (ValueError, RecursionError) as error:
            raise RemoteError(f"The answer, with status {self.status}, is not JSON.") from error


def request(
    method: str, url: str, *, seconds: float, max_bytes: int = MAX_BYTES, **options: Any
) -> Answer:
    """Send the request in a thread, since a socket's timeout covers one read and no DNS look-up."""
    line, thread = _Line(), ThreadPoolExecutor(1, "remote")
    options |= {"timeout": seconds, "extensions": {"trace": line.notice}}
    try:
        return thread.submit(_exchange, method, url, max_bytes, options).result(seconds)
    except (httpx2.ConnectError, httpx2.InvalidURL, httpx2.UnsupportedProtocol) as error:
        raise Unreachable(f"Cannot connect: {error}.") from error
    except UnicodeError as error:
        raise Unreachable("The address or a key holds a character that cannot be sent.") from error
    except (TimeoutError, httpx2.TimeoutException) as error:
        if line.cut():
            raise RemoteError(f"No full answer came within {seconds:g} s.") from error
        raise Unreachable(f"Cannot connect within {seconds:g} s.") from error
    except httpx2.HTTPError as error:
        raise RemoteError(f"The connection broke ({type(error).__name__}).") from error
    finally:
        line.cut()
        thread.shutdown(wait=False)


def _exchange(method: str, url: str, max_bytes: int, options: dict[str, Any]) -> Answer:
    body = bytearray()
    with httpx2.Client(verify=_tls()) as client, client.stream(method, url, **options) as response:
        for chunk in response.iter_bytes():
            body += chunk
            if len(body) > max_bytes:
                raise RemoteError(f"The answer is over {max_bytes:,} bytes.")
    return Answer(response.status_code, response.headers, bytes(body))


@cache
def _tls() -> ssl.SSLContext:
    """Load the system's certificates once, since that takes longer than most requests do."""
    return httpx2.create_ssl_context()


class _Line:
    """A request's connection. Cutting it ends the thread, and nothing is sent afterwards."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._socket: socket.socket | None = None
        self._is_cut = False

    def notice(self, event: str, details: dict[str, Any]) -> None:
        if not event.endswith("connect_tcp.complete"):
            return
        connection = details["return_value"].get_extra_info("socket")
        with self._lock:
            if self._is_cut:
                connection.close()
                raise TimeoutError
            self._socket = connection.dup()  # TLS takes the original away

    def cut(self) -> bool:
        """Close the connection, and return whether there had been one."""
        with self._lock:
            self._is_cut = True
            if self._socket:
                with self._socket, suppress(OSError):
                    self._socket.shutdown(socket.SHUT_RDWR)
            return self._socket is not None
