"""Builds our mail's Message-ID and Reply-To, and recognises the shop's own addresses."""

import re
from email.utils import parseaddr

from django.conf import settings

from tickets.mail import servers
from tickets.models import Mail

TOKEN = re.compile(r"(?<![0-9a-f])[0-9a-f]{32}(?![0-9a-f])")
# A shop with such an address shares its domain with its customers.
PUBLIC_DOMAIN = re.compile(
    r"\.(?:gmail|googlemail|outlook|hotmail|live|msn|yahoo|ymail|aol|icloud|me|proton|protonmail"
    r"|gmx|web|t-online|orange|free|mail|yandex|zoho|qq|163|126|naver|uol)(?:\.\w{2,3}){1,2}"
)


def header_id(mail: Mail) -> str:
    domain = _own_address().partition("@")[2].encode("idna").decode()
    return f"{mail.pk.hex}@{domain}"


def reply_address(mail: Mail) -> str:
    return _reply_pattern().replace("{token}", mail.pk.hex)


def tokens(text: str) -> list[str]:
    return TOKEN.findall(text.lower())


def is_our_address(address: str) -> bool:
    return TOKEN.sub("{token}", address) in (_own_address(), _reply_pattern().lower())


def is_the_shops(address: str) -> bool:
    """Tell whether this is our own address, or another at the shop's domain."""
    ours, theirs = (f".{each.partition('@')[2]}" for each in (_own_address(), address))
    is_related = theirs.count(".") > 1 and (ours.endswith(theirs) or theirs.endswith(ours))
    return is_our_address(address) or (is_related and not PUBLIC_DOMAIN.fullmatch(ours))


def _own_address() -> str:
    return parseaddr(servers.sender())[1].lower()


def _reply_pattern() -> str:
    return str(settings.DESKHAND_REPLY_TO or _own_address().replace("@", "+{token}@"))
