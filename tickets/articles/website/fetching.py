"""Fetches addresses one at a time, keeping to one site, its robots.txt and the limits."""

import time
from collections.abc import Callable
from urllib.parse import urlsplit

from config.lib import http
from config.lib.text_files import MEGABYTE, Unreadable
from tickets.articles.website.addresses import absolute, site_of
from tickets.articles.website.robots import NAME, Robots, read_robots

HEADERS = {
    "User-Agent": f"{NAME} (reads this shop's help pages for its support desk)",
    "Accept": "text/html, application/xhtml+xml, application/xml;q=0.9, */*;q=0.1",
}
REQUEST_SECONDS = 15
MAX_MINUTES = 10
MAX_TOTAL_BYTES = 200 * MEGABYTE
MAX_ROBOTS_BYTES = 512 * 1024  # RFC 9309 asks for at least 500 KiB, and lets the rest be ignored
MAX_REDIRECTS = 5
MAX_PAUSE_SECONDS = 30
REDIRECTS = (301, 302, 303, 307, 308)
FORBIDDEN = "The site's robots.txt forbids reading it. Save the page in a browser and upload it."


class Gone(Unreadable):
    """The site says that there is no such page."""


class Down(Unreadable):
    """The site gave no usable answer, and may give one later."""


class OverLimit(Unreadable):
    """This reading has used up its time or its bytes."""


class Fetcher:
    def __init__(self, address: str, *, public_only: bool, on_request: Callable[[], None]) -> None:
        self.site, self._public_only, self._on_request = site_of(address), public_only, on_request
        self._deadline = time.monotonic() + MAX_MINUTES * 60
        self._bytes_left = MAX_TOTAL_BYTES
        self._robots: dict[str, Robots] = {}

    def get(self, url: str, max_bytes: int) -> tuple[str, http.Answer]:
        """Returns the address that the redirects end at, and its answer."""
        try:
            url, answer = self._follow(url, max_bytes, obey_robots=True)
        except http.TooLarge as error:
            raise Unreadable(f"It is larger than {max_bytes // MEGABYTE} MB.") from error
        if answer.status in (404, 410):
            raise Gone(f"The site has no such page (status {answer.status}).")
        if answer.status in (401, 403):
            raise Down(
                f"The site refuses Deskhand (status {answer.status}). "
                "It may need a login, or block robots."
            )
        if answer.status != 200:
            raise Down(f"The site answered with an error (status {answer.status}).")
        return url, answer

    def robots(self, url: str) -> Robots:
        """Returns the rules for this scheme and host, which `www.` does not share."""
        address = absolute("/robots.txt", url)
        if address not in self._robots:
            try:
                _, answer = self._follow(address, MAX_ROBOTS_BYTES, obey_robots=False)
                body = answer.body
            except http.TooLarge as error:
                answer, body = error.start, error.start.body.rpartition(b"\n")[0]
            if not answer.ok and (answer.status == 429 or not 400 <= answer.status < 500):
                raise Down(
                    f"The site's robots.txt answered with an error (status {answer.status}), "
                    "so nothing may be read for now."
                )
            text = body.decode("utf-8-sig", "replace") if answer.ok else ""
            self._robots[address] = read_robots(text)
        return self._robots[address]

    def _follow(self, url: str, max_bytes: int, *, obey_robots: bool) -> tuple[str, http.Answer]:
        for _ in range(MAX_REDIRECTS + 1):
            if site_of(url) != self.site:
                raise Unreadable(
                    f"It leads to another site, {urlsplit(url).netloc}. "
                    "If that is yours, add its address."
                )
            if obey_robots and not self.robots(url).allows(url):
                raise Unreadable(FORBIDDEN)
            answer = self._request(url, max_bytes)
            pause = answer.headers.get("Retry-After", "")
            if answer.status == 429 and pause.isdecimal() and float(pause) <= MAX_PAUSE_SECONDS:
                time.sleep(float(pause))
                answer = self._request(url, max_bytes)
            if answer.status not in REDIRECTS:
                return url, answer
            if not (url := absolute(answer.headers.get("Location", ""), url)):
                raise Unreadable("It redirects to something that is no web address.")
        raise Down(f"It redirects more than {MAX_REDIRECTS} times.")

    def _request(self, url: str, max_bytes: int) -> http.Answer:
        if time.monotonic() > self._deadline:
            raise OverLimit(f"Not reached within the limit of {MAX_MINUTES} minutes.")
        if self._bytes_left <= 0:
            raise OverLimit(f"Not reached within the limit of {MAX_TOTAL_BYTES // MEGABYTE} MB.")
        self._on_request()
        try:
            answer = http.request(
                "GET",
                url,
                seconds=REQUEST_SECONDS,
                max_bytes=max_bytes,
                public_only=self._public_only,
                headers=HEADERS,
            )
        except http.TooLarge:
            self._bytes_left -= max_bytes
            raise
        except http.RemoteError as error:
            raise Down(_in_plain_words(error)) from error
        self._bytes_left -= len(answer.body)
        return answer


BAD_CERTIFICATE = "The site's HTTPS certificate is not valid. It may have expired."


def _in_plain_words(error: http.RemoteError) -> str:
    if http.BAD_CERTIFICATE in str(error):
        return BAD_CERTIFICATE
    if str(error).startswith("Cannot connect:"):
        return "The site does not answer. Check the address, and that the site is up."
    return str(error)
