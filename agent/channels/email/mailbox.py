"""Fetches unread mail by IMAP. A mail is marked as read only once it is stored."""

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

from orders.models import Outage, hold
from tickets.mail import incoming

SOURCE = "Mailbox"
TIMEOUT_SECONDS = 20
AT_ONCE = 50
OLDEST = timedelta(days=14)  # so that connecting an old mailbox does not answer its past


def fetch() -> None:
    if not settings.IMAP_URL or hold.is_held():
        return
    url = urlsplit(settings.IMAP_URL)
    try:
        with _connect(url) as mailbox:
            folder = unquote(url.path.strip("/")) or "INBOX"
            mailbox.login(unquote(url.username or ""), unquote(url.password or ""), folder)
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


def _take(mailbox: BaseMailBox, uid: str) -> None:
    """The library's own fetch would parse the mail, and download one of any size."""
    _, parts = mailbox.client.uid("FETCH", uid, f"(BODY.PEEK[]<0.{incoming.MAX_BYTES + 1}>)")
    for part in parts:
        if isinstance(part, tuple):
            incoming.store(part[1], "IMAP")
            mailbox.client.uid("STORE", uid, "+FLAGS", f"({MailMessageFlags.SEEN})")
