"""One HTTP request to another service, within a deadline and a size.

No error names the URL, since a query can hold a key. Redirects are not followed.
"""

import json
import time
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import httpx2

MAX_BYTES = 20_000_000


class RemoteError(Exception):
    """Its text names the fault, for staff. The request may or may not have been acted on."""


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
    until = time.monotonic() + seconds  # the timeout is for each read, and a server can trickle
    body = bytearray()
    try:
        with httpx2.stream(method, url, timeout=seconds, **options) as response:
            for chunk in response.iter_bytes():
                body += chunk
                if len(body) > max_bytes:
                    raise RemoteError(f"The answer is over {max_bytes:,} bytes.")
                if time.monotonic() > until:
                    raise httpx2.ReadTimeout("")
    except (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.InvalidURL) as error:
        raise Unreachable(f"Cannot connect: {error}.") from error
    except httpx2.TimeoutException as error:
        raise RemoteError(f"No full answer came within {seconds:g} s.") from error
    except httpx2.HTTPError as error:
        raise RemoteError(f"The connection broke ({type(error).__name__}).") from error
    return Answer(response.status_code, response.headers, bytes(body))
