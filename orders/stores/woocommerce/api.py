"""Calls WooCommerce's REST API v3: the login, the paging and the meaning of its errors."""

from datetime import UTC, datetime
from typing import Any

from config.lib.http import Answer, RemoteError
from orders.stores.fields import text
from orders.stores.platform import Payload, Platform, Refused

LARGEST_PAGE = 100  # that WordPress allows
MOST_PAGES = 100  # of one order's refunds, or one product's variations
NO_API = (
    "No WooCommerce API is at this address. Enter the shop's home page, and see that its "
    "permalinks are not set to Plain."
)


class Missing(Refused):
    """WooCommerce has nothing with this id."""


class Api:
    def __init__(self, platform: Platform) -> None:
        self.platform, self.store = platform, platform.store
        self.currency = ""  # the store's, once `products` has asked for it
        self._needs_query_login = False  # some hosts strip the Authorization header

    def get(self, path: str, **query: object) -> Payload:
        if not isinstance(found := self.call("GET", path, params=query).json(), dict):
            raise Refused(NO_API)
        return found

    def rows(self, path: str, **query: object) -> tuple[list[Payload], int]:
        """Return one page of a list, and the length of the whole list, or 0 if it is not given."""
        answer = self.call("GET", path, params=query)
        if not isinstance(rows := answer.json(), list):
            raise Refused(NO_API)
        return rows, int(answer.headers.get("X-WP-Total", 0))

    def page(
        self, path: str, since: datetime | None, cursor: str, size: int, **query: object
    ) -> tuple[list[Payload], str]:
        """Read a page in id order, so that a row that changes meanwhile moves no other.

        Also return the cursor of the next page, which is empty after the last.
        """
        number, last_total = map(int, (cursor or "1 0").split())
        query |= {"orderby": "id", "order": "asc", "per_page": size, "page": number}
        if since:
            after = f"{since.astimezone(UTC):%Y-%m-%dT%H:%M:%S}"
            query |= {"modified_after": after, "dates_are_gmt": "true"}
        rows, total = self.rows(path, **query)
        # Any page can be short, as WooCommerce counts rows that it then cannot show.
        is_last = total <= number * size if total else len(rows) < size
        if total < last_total:  # deleted rows did push some back
            number, is_last = max(0, number - 2 - (last_total - total - 1) // size), False
        return rows, "" if is_last else f"{number + 1} {total}"

    def all_rows(self, path: str, **query: object) -> list[Payload]:
        found: dict[object, Payload] = {}
        cursor = ""
        for _ in range(MOST_PAGES):
            rows, cursor = self.page(path, None, cursor, LARGEST_PAGE, **query)
            found |= {row["id"]: row for row in rows}
            if not cursor:
                return list(found.values())
        raise Refused(f"The list at {path} has over {MOST_PAGES * LARGEST_PAGE:,} rows.")

    def call(self, method: str, path: str, **options: Any) -> Answer:
        answer = self._send(method, path, **options)
        if not self._needs_query_login and _saw_no_login(answer):
            self._needs_query_login = True
            answer = self._send(method, path, **options)
        if answer.ok:
            return answer
        code, message = error_of(answer)
        if answer.status == 404 and code in ("", "rest_no_route"):
            raise Refused(NO_API)
        if not code:
            # A proxy that tires of waiting may say so with one of these, after the site has acted.
            fault = RemoteError if answer.status in (408, 499) else Refused
            raise fault(f"The site, or a firewall before it, refused with status {answer.status}.")
        if answer.status in (401, 403):
            raise Refused(
                "WooCommerce refused the consumer key or secret, or the key lacks a permission. "
                f"It says: {message}"
            )
        raise (Missing if answer.status == 404 else Refused)(f"WooCommerce says: {message}")

    def _send(self, method: str, path: str, **options: Any) -> Answer:
        key, secret = self.store.key, self.store.secret
        if self._needs_query_login:
            login = {"consumer_key": key, "consumer_secret": secret}
            options["params"] = options.get("params", {}) | login
        else:
            options["auth"] = key, secret
        return self.platform.request(method, f"/wp-json/wc/v3/{path}", **options)


def _saw_no_login(answer: Answer) -> bool:
    """Detect a stripped login header, the only reason to put the secret in a logged URL."""
    if answer.status != 401:
        return False
    code, message = error_of(answer)
    return code.startswith("woocommerce_rest_cannot_") or "key is missing" in message


def error_of(answer: Answer) -> tuple[str, str]:
    """Return the code and the message of WooCommerce's error, which are empty for any other."""
    try:
        return text(answer.json()["code"]), text(answer.json()["message"])
    except (RemoteError, LookupError, TypeError):
        return "", ""
