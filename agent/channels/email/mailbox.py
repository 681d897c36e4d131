"""Fetches unread mail by IMAP. A mail is marked as read only once it is stored."""

import hashlib
import logging
import ssl
from datetime import timedelta
from imaplib import IMAP4

from django.conf import settings
from django.utils import timezone
from imap_tools.consts import MailMessageFlags
from imap_tools.errors import ImapToolsError
from imap_tools.mailbox import BaseMailBox, MailBox, MailBoxStartTls, MailBoxUnencrypted
from imap_tools.query import AND

from config.lib import outages
from config.lib.site_settings import Security
from orders.models import Outage
from tickets.limits import Limit
from tickets.mail import incoming, microsoft, servers
from tickets.mail.advice import explain
from tickets.mail.servers import Server

log = logging.getLogger(__name__)

SOURCE = "Mailbox"
TIMEOUT_SECONDS = 20
AT_ONCE = 50
OLDEST = timedelta(days=14)  # so that connecting an old mailbox does not answer its past
TRIES = Limit("tries at storing a mail", 3, timedelta(days=1))
FAILURES = (OSError, ValueError, IMAP4.error, ImapToolsError)


def fetch() -> None:
    if (server := servers.imap()) is None or outages.is_on_hold():
        return
    try:
        with connect(server) as mailbox:
            sign_in(mailbox, server)
            unread = AND(seen=False, date_gte=timezone.localdate() - OLDEST)
            for uid in mailbox.uids(unread)[:AT_ONCE]:
                _take(mailbox, uid)
    except FAILURES as error:
        Outage.report(SOURCE, cause_of(error, server))
    else:
        Outage.clear(SOURCE)


def cause_of(error: Exception, server: Server) -> str:
    return explain(error, server) if server.is_saved else f"{server.host}: {error}"


def connect(server: Server, seconds: float = TIMEOUT_SECONDS) -> BaseMailBox:
    server.require_usable()
    if server.security == Security.NONE:
        return MailBoxUnencrypted(server.host, server.port, seconds)
    checked = ssl.create_default_context()  # imaplib's own accepts any certificate
    kind = MailBoxStartTls if server.security == Security.STARTTLS else MailBox
    return kind(server.host, server.port, seconds, ssl_context=checked)


def sign_in(mailbox: BaseMailBox, server: Server) -> None:
    # The environment's Microsoft token goes to no host that was typed on a page.
    if settings.DESKHAND_MICROSOFT_APP and not (server.password or server.is_saved):
        with microsoft.access_token() as token:
            mailbox.xoauth2(server.user, token, server.folder)
    else:
        mailbox.login(server.user, server.password, server.folder)


def _take(mailbox: BaseMailBox, uid: str) -> None:
    """Fetch one mail's raw bytes. The library's own fetch would parse it and has no size limit."""
    _, parts = mailbox.client.uid("FETCH", uid, f"(BODY.PEEK[]<0.{incoming.MAX_BYTES + 1}>)")
    for part in parts:
        if isinstance(part, tuple) and _store(part[1]):
            mailbox.client.uid("STORE", uid, "+FLAGS", f"({MailMessageFlags.SEEN})")


def _store(raw: bytes) -> bool:
    """Store a mail. Counting the try first stops one that kills the worker from recurring."""
    is_spent = not TRIES.take(hashlib.sha256(raw).hexdigest(), timezone.now())
    try:
        incoming.store(raw, "IMAP", headers_only=is_spent)
    except Exception:
        log.exception("A mail was not stored. It will be fetched again.")
        return False
    return True
