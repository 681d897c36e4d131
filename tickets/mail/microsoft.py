"""Signs in to Microsoft 365, whose IMAP and SMTP take an OAuth token in place of a password."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.core.mail.backends import smtp

from config.lib import http

SCOPE = "https://outlook.office365.com/.default"
TIMEOUT_SECONDS = 10
SPARE_SECONDS = 300

_tokens: dict[str, tuple[str, float]] = {}  # by client id, with the time to renew it


class SignInError(OSError):
    """Microsoft gave no token. The message tells staff why."""


@contextmanager
def access_token() -> Iterator[str]:
    """Yield a token, and keep it only if it works, since a new permission needs a new token."""
    app = settings.DESKHAND_MICROSOFT_APP
    token, renew_at = _tokens.pop(app["client_id"], ("", 0.0))
    if time.time() >= renew_at:
        token, renew_at = _request_token(**app)
    yield token
    _tokens[app["client_id"]] = token, renew_at


def _request_token(url: str, **credentials: str) -> tuple[str, float]:
    form = {"grant_type": "client_credentials", "scope": SCOPE, **credentials}
    try:
        said = http.request("POST", url, seconds=TIMEOUT_SECONDS, data=form).json()
    except http.RemoteError as error:
        raise SignInError(f"Microsoft's sign-in failed. {error}") from error
    match said:
        case {"access_token": str(token), "expires_in": seconds}:
            return token, time.time() + int(seconds) - SPARE_SECONDS
        case {"error_description": str(cause)}:
            first_line = cause.partition("\n")[0].strip()
            raise SignInError(f"Microsoft refused the app's sign-in. {first_line}")
    raise SignInError("Microsoft's sign-in gave no token.")


class EmailBackend(smtp.EmailBackend):
    def open(self) -> bool | None:
        if not (is_new := super().open()):
            return is_new
        assert self.connection
        try:
            with access_token() as token:
                proof = f"user={self.username}\1auth=Bearer {token}\1\1"
                self.connection.ehlo_or_helo_if_needed()
                # A challenge is the server's report of a failure, and takes an empty answer.
                self.connection.auth("XOAUTH2", lambda said=None: proof if said is None else "")
        except OSError:
            self.close()
            raise
        return True
