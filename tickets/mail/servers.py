"""Says which sender, mail server and mailbox are in use: the environment's, or the Mail page's.

A server's host and its sign-in always come from the same one of the two.
"""

from dataclasses import dataclass, field
from urllib.parse import unquote, urlsplit

from django.conf import settings
from django.core.mail import get_connection
from django.core.mail.backends import smtp
from django.core.mail.backends.base import BaseEmailBackend

from config.lib import hosts
from config.lib.encryption import Unreadable, unreadable
from config.lib.site_settings import Security, SiteSettings, Variable

SENDER = Variable("DESKHAND_FROM_EMAIL", "DEFAULT_FROM_EMAIL")
CONSOLE = "config.mail.ConsoleBackend"
NO_SERVER = "No mail server is set. Set one under Settings › Mail."
USUAL_PORTS: dict[str, dict[str, int]] = {
    "smtp": {Security.STARTTLS: 587, Security.TLS: 465, Security.NONE: 25},
    "imap": {Security.STARTTLS: 143, Security.TLS: 993, Security.NONE: 143},
}
IMAP_SCHEMES = {"imap": Security.NONE, "imap+tls": Security.STARTTLS, "imap+ssl": Security.TLS}


class Unusable(OSError):
    """Saved settings cannot be used. The message tells staff why."""


@dataclass(frozen=True)
class Server:
    host: str
    port: int
    security: str
    user: str
    password: str = field(repr=False)
    folder: str = "INBOX"
    is_saved: bool = True  # on the Mail page, and not in the environment

    def require_usable(self) -> None:
        if isinstance(self.password, Unreadable):
            raise Unusable(unreadable("password", "Mail"))
        if self.is_saved and hosts.is_off_limits(self.host):
            raise Unusable(hosts.OFF_LIMITS)


def sender() -> str:
    return str(SENDER.read(lambda: SiteSettings.connections().sender))


def environment_sends() -> bool:
    return bool(settings.EMAIL_BACKEND != CONSOLE)


def saved_smtp() -> Server | None:
    """Return the Mail page's outgoing server, unless the environment says how mail is sent."""
    return None if environment_sends() else _saved("smtp")


def backend() -> BaseEmailBackend:
    """Return the connection that outgoing mail takes."""
    if server := saved_smtp():
        return smtp_backend(server)
    if settings.DESKHAND_PRODUCTION and not environment_sends():
        raise Unusable(NO_SERVER)  # printing would put customers' codes in the log
    configured: BaseEmailBackend = get_connection()
    return configured


def smtp_backend(server: Server) -> smtp.EmailBackend:
    server.require_usable()
    return smtp.EmailBackend(
        server.host,
        server.port,
        server.user,
        server.password,
        use_tls=server.security == Security.STARTTLS,
        use_ssl=server.security == Security.TLS,
    )


def imap() -> Server | None:
    if not settings.IMAP_URL:
        return _saved("imap")
    url = urlsplit(settings.IMAP_URL)
    security = IMAP_SCHEMES[url.scheme]
    return Server(
        url.hostname or "",
        url.port or USUAL_PORTS["imap"][security],
        security,
        unquote(url.username or ""),
        unquote(url.password or ""),
        unquote(url.path.strip("/")) or "INBOX",
        is_saved=False,
    )


def _saved(kind: str) -> Server | None:
    row, parts = SiteSettings.connections(), ("host", "port", "security", "user", "password")
    host, port, security, user, password = (getattr(row, f"{kind}_{part}") for part in parts)
    if not host:
        return None
    return Server(host, port or USUAL_PORTS[kind][security], security, user, password)
