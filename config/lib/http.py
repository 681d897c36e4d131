"""Makes one HTTP request to another service, within a deadline and a size limit.

No error names the URL, since a query can hold a key. Redirects are not followed.
Pass `public_only` for any address that someone typed in a browser.
"""

import json
import socket
import ssl
import threading
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from functools import cache
from ipaddress import ip_address
from typing import Any

import httpx2
from django.conf import settings

from config.lib.hosts import is_public
from config.lib.threads import call_within

MAX_BYTES = 20_000_000
BAD_CERTIFICATE = "its HTTPS certificate is not valid. It may have expired, or name another host."


class RemoteError(Exception):
    """A request failed, and may or may not have been acted on. The message is for staff."""


class Unreachable(RemoteError):
    """The request was never sent."""


class PrivateAddress(Unreachable):
    """The host is not on the public internet, so no connection was made."""


class TooLarge(RemoteError):
    def __init__(self, start: "Answer") -> None:
        super().__init__(f"The answer is over {len(start.body):,} bytes.")
        self.start = start  # the answer, cut off at the limit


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
    method: str,
    url: str,
    *,
    seconds: float,
    max_bytes: int = MAX_BYTES,
    public_only: bool = False,
    **options: Any,
) -> Answer:
    """Send the request and read its whole answer within `seconds`, or raise `RemoteError`.

    `max_bytes` counts the body after decompression. With `public_only`, no proxy is used, and a
    host with a private address is refused unless it is in `DESKHAND_PRIVATE_HOSTS`.
    """
    exchange = _exchange_in_public if public_only else _exchange
    held = _Socket()
    options |= {"timeout": seconds, "extensions": {"trace": held.notice}, "follow_redirects": False}
    try:
        return call_within(seconds, lambda: exchange(method, url, max_bytes, options))
    except (httpx2.ConnectError, httpx2.InvalidURL, httpx2.UnsupportedProtocol) as error:
        raise Unreachable(f"Cannot connect: {_connection_fault(error)}") from error
    except UnicodeError as error:
        raise Unreachable("The address or a key holds a character that cannot be sent.") from error
    except (TimeoutError, httpx2.TimeoutException) as error:
        if held.close():
            raise RemoteError(f"No full answer came within {seconds:g} s.") from error
        raise Unreachable(f"Cannot connect within {seconds:g} s.") from error
    except httpx2.HTTPError as error:
        raise RemoteError(f"The connection broke ({type(error).__name__}).") from error
    finally:
        held.close()


def check_public(url: str, *, seconds: float) -> None:
    """Raise `Unreachable` where `public_only` would, after a look-up and with no connection."""
    try:
        call_within(seconds, lambda: _checked_addresses(httpx2.URL(url)))
    except (TimeoutError, UnicodeError, httpx2.InvalidURL) as error:
        raise Unreachable("Its server's name could not be looked up. Check it.") from error


def _connection_fault(error: BaseException) -> str:
    """Say why no connection was made, from the system's error that lies under the library's."""
    cause: BaseException | None = error
    while cause and not isinstance(cause, OSError):
        cause = cause.__cause__ or cause.__context__
    match cause:
        case ssl.SSLCertVerificationError():
            return BAD_CERTIFICATE
        case ssl.SSLError() | ConnectionResetError():
            return "the server does not speak HTTPS there. Check the address and its port."
        case socket.gaierror():
            return "no server has this name. Check its spelling."
        case OSError():
            return "nothing answers at this address. Check it, and that the server is up."
    return f"{error}."


def _exchange(
    method: str, url: str, max_bytes: int, options: dict[str, Any], *, use_proxy: bool = True
) -> Answer:
    body = bytearray()
    client = httpx2.Client(verify=_tls(), trust_env=use_proxy)
    with client, client.stream(method, url, **options) as response:
        for chunk in response.iter_bytes():
            body += chunk
            if len(body) > max_bytes:
                start = bytes(body[:max_bytes])
                raise TooLarge(Answer(response.status_code, response.headers, start))
    return Answer(response.status_code, response.headers, bytes(body))


def _exchange_in_public(method: str, url: str, max_bytes: int, options: dict[str, Any]) -> Answer:
    """Connect to the very addresses that were checked, since a second look-up could differ."""
    target = httpx2.URL(url)
    headers = httpx2.Headers(options.get("headers"))
    headers["Host"] = target.netloc.decode()
    extensions = options["extensions"] | {"sni_hostname": target.raw_host.decode()}
    options = options | {"headers": headers, "extensions": extensions}

    def send(address: str) -> Answer:
        pinned = str(target.copy_with(host=address))
        return _exchange(method, pinned, max_bytes, options, use_proxy=False)

    *others, last = _checked_addresses(target)
    for address in others:
        with suppress(httpx2.ConnectError):
            return send(address)
    return send(last)


def _checked_addresses(url: httpx2.URL) -> list[str]:
    """Look the host up once, and return its addresses with IPv4 first."""
    host, port = url.raw_host.decode(), url.port or (443 if url.scheme == "https" else 80)
    if url.scheme not in ("http", "https") or not host or not 0 < port < 2**16:
        raise Unreachable("The address must be an http:// or https:// address.")
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
    except OSError as error:
        raise Unreachable("No server has this name. Check its spelling.") from error
    addresses = list(dict.fromkeys(ip_address(each[4][0]) for each in found))
    name = f"[{host}]" if ":" in host else host
    allowed = {each.lower() for each in settings.DESKHAND_PRIVATE_HOSTS}
    if not allowed & {host, name, f"{name}:{port}"} and not all(map(is_public, addresses)):
        raise PrivateAddress(
            "This address is on a private network. Whoever runs Deskhand can allow it "
            "in DESKHAND_PRIVATE_HOSTS."
        )
    return [str(each) for each in sorted(addresses, key=lambda each: each.version)]


@cache
def _tls() -> ssl.SSLContext:
    """Load the system's certificates once, since that takes longer than most requests do."""
    return httpx2.create_ssl_context()


class _Socket:
    """Holds a request's socket. Closing it ends the thread, and nothing is sent afterwards."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._socket: socket.socket | None = None
        self._is_closed = False

    def notice(self, event: str, details: dict[str, Any]) -> None:
        if not event.endswith("connect_tcp.complete"):
            return
        connection = details["return_value"].get_extra_info("socket")
        with self._lock:
            if self._is_closed:
                connection.close()
                raise TimeoutError
            self._socket = connection.dup()  # TLS takes the original away

    def close(self) -> bool:
        """Close the connection, and return whether there had been one."""
        with self._lock:
            self._is_closed = True
            if self._socket:
                with self._socket, suppress(OSError):
                    self._socket.shutdown(socket.SHUT_RDWR)
            return self._socket is not None
