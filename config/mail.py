"""Reads the mail settings, and prints mail when no server is set."""

import sys
from importlib.util import find_spec
from typing import Any

from django.core.exceptions import ImproperlyConfigured
from django.core.mail import EmailMessage
from django.core.mail.backends import console

from config import environment as env

MICROSOFT_LOGIN = "https://login.microsoftonline.com"


def provider_backend(name: str) -> str:
    module = f"anymail.backends.{name.lower()}"
    if not name.isidentifier() or find_spec(module) is None:
        raise ImproperlyConfigured(
            f"DESKHAND_MAIL_PROVIDER is {name!r}; use one of Anymail's names, such as postmark."
        )
    return f"{module}.EmailBackend"


def webhook_secret(value: str) -> str:
    if value and ":" not in value:
        raise ImproperlyConfigured("DESKHAND_MAIL_WEBHOOK_SECRET must have the form user:password.")
    return value


def microsoft_app() -> dict[str, str]:
    """Return the app registration that signs in to Microsoft 365, or nothing if none is set."""
    names = [f"DESKHAND_MICROSOFT_{each}" for each in ("TENANT", "CLIENT_ID", "CLIENT_SECRET")]
    tenant, client_id, secret = values = [env.text(name) for name in names]
    if not any(values):
        return {}
    if not all(values):
        raise ImproperlyConfigured(f"Microsoft 365 also needs {names[values.index('')]}.")
    login = env.url("DESKHAND_MICROSOFT_LOGIN_URL", ["http", "https"]) or MICROSOFT_LOGIN
    url = f"{login.rstrip('/')}/{tenant}/oauth2/v2.0/token"
    return {"url": url, "client_id": client_id, "client_secret": secret}


class ConsoleBackend(console.EmailBackend):
    """Prints mail readably, and to standard error, since a command's output may be JSON."""

    def __init__(self, **options: Any) -> None:
        super().__init__(stream=sys.stderr, **options)

    def write_message(self, message: EmailMessage) -> None:
        head = f"To: {', '.join(message.to)}\nSubject: {message.subject}"
        head += "".join(f"\nAttached: {each[0]}" for each in message.attachments)
        self.stream.write(
            f"--- Mail (not sent: no mail server is set) ---\n{head}\n\n{message.body}\n---\n"
        )
