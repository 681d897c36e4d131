"""Fetches unread mail by IMAP. A mail is marked as read only once it is stored."""

import hashlib
import logging
import ssl
from datetime import timedelta
from imaplib import IMAP4
from urllib.parse import SplitResult, unquote, urlsplit

from django.conf import settings
from django.utils import timezone
from imap_tools.consts import MailMessageFlags
from imap_tools.errors import ImapToolsError
from imap_tools.mailbox import BaseMailBox, MailBox, MailBoxStartTls, MailBoxUnencrypted
from imap_tools.query import AND

from config.lib import outages
from orders.models import Outage
from tickets.limits import Limit
from tickets.mail import incoming, microsoft

log = logging.getLogger(__name__)

SOURCE = "Mailbox"
TIMEOUT_SECONDS = 20
AT_ONCE = 50
OLDEST = timedelta(days=14)  # so that connecting an old mailbox does not answer its past
TRIES = Limit("tries at storing a mail", 3, timedelta(days=1))


def fetch() -> None:
    if not settings.IMAP_URL or outages.is_on_hold():
        return
    url = urlsplit(settings.IMAP_URL)
    try:
        with _connect(url) as mailbox:
            _sign_in(mailbox, url)
            unread = AND(seen=False, date_gte=timezone.localdate() - OLDEST)
            for uid in mailbox.uids(unread)[:AT_ONCE]:
                _take(mailbox, uid)
    except (OSError, ValueError, IMAP4.error, ImapToolsError) as error:
        Outage.report(SOURCE, f"{url.hostname}: {error}")
    else:
        Outage.clear(SOURCE)


def _connect(url: SplitResult) -> BaseMailBox:
    host = url.hostname or ""
    if url.scheme == "imap":
        return MailBoxUnencrypted(host, url.port or 143, TIMEOUT_SECONDS)
    checked = ssl.create_default_context()  # imaplib's own accepts any certificate
    if url.scheme == "imap+tls":
        return MailBoxStartTls(host, url.port or 143, TIMEOUT_SECONDS, ssl_context=checked)
    return MailBox(host, url.port or 993, TIMEOUT_SECONDS, ssl_context=checked)


def _sign_in(mailbox: BaseMailBox, url: SplitResult) -> None:
    user, folder = unquote(url.username or ""), unquote(url.path.strip("/")) or "INBOX"
    if settings.DESKHAND_MICROSOFT_APP and not url.password:
        with microsoft.access_token() as token:
            mailbox.xoauth2(user, token, folder)
    else:
        mailbox.login(user, unquote(url.password or ""), folder)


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
