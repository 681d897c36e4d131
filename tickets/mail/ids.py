"""The marks on our mail by which an answer finds its way back."""

import re
from email.utils import parseaddr

from django.conf import settings

from tickets.models import Mail

TOKEN = re.compile(r"(?<![0-9a-f])[0-9a-f]{32}(?![0-9a-f])")


def header_id(mail: Mail) -> str:
    domain = _own_address().partition("@")[2].encode("idna").decode()
    return f"{mail.pk.hex}@{domain}"


def reply_address(mail: Mail) -> str:
    return _reply_pattern().replace("{token}", mail.pk.hex)


def tokens(text: str) -> list[str]:
    return TOKEN.findall(text.lower())


def is_our_address(address: str) -> bool:
    return TOKEN.sub("{token}", address) in (_own_address(), _reply_pattern().lower())


def _own_address() -> str:
    return parseaddr(settings.DEFAULT_FROM_EMAIL)[1].lower()


def _reply_pattern() -> str:
    return str(settings.DESKHAND_REPLY_TO or _own_address().replace("@", "+{token}@"))
