"""Identifies a chat's visitor by signed tokens, with no cookie.

The shop signs a login token to say which customer is signed in. Deskhand signs a visitor token,
which names the conversation.
"""

import logging
import uuid
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import NamedTuple, Self

import jwt
from django.conf import settings
from django.core import signing
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext as _

from orders.models import Customer
from orders.records import is_email
from orders.records.saving import customer_with_email
from tickets.channels import Chat
from tickets.conversations import identity
from tickets.models import Conversation, ErasedChat

TOKEN_LIFE = timedelta(days=30)
RESUMED_WITHIN = timedelta(days=1)
log = logging.getLogger(__name__)


class ChatStatus(NamedTuple):
    """The three fields of a conversation that an idle poll needs."""

    sequence: int = 0
    unanswered_since: datetime | None = None
    verified_until: datetime | None = None

    @property
    def has_lapsed(self) -> bool:
        return identity.has_lapsed(self.verified_until)


STATUSES = Conversation.objects.values_list(*ChatStatus._fields)


@dataclass(frozen=True)
class Visitor:
    """The holder of a visitor token. Their conversation is not stored until they write."""

    conversation_id: uuid.UUID
    customer_id: int | None  # whom the shop vouched for; an emailed code does not change it

    @property
    def token(self) -> str:
        return signing.dumps([str(self.conversation_id), self.customer_id], salt=_salt())

    def chat_status(self) -> ChatStatus:
        return ChatStatus(*next(iter(STATUSES.filter(pk=self.conversation_id)), ()))

    @property
    def was_erased(self) -> bool:
        if ErasedChat.objects.filter(pk=self.conversation_id).exists():
            return True
        known = Customer.objects.filter(pk=self.customer_id or 0).exclude(email="")
        return self.customer_id is not None and not known.exists()

    @classmethod
    def of(cls, request: HttpRequest) -> Self:
        if visitor := cls.known(request):
            return visitor
        raise PermissionDenied

    @classmethod
    def known(cls, request: HttpRequest) -> Self | None:
        token = request.META.get("HTTP_X_DESKHAND_TOKEN", "")
        try:
            conversation_id, customer_id = signing.loads(token, salt=_salt(), max_age=TOKEN_LIFE)
        except signing.BadSignature:
            return None
        return cls(uuid.UUID(conversation_id), customer_id)


def _salt() -> str:
    """Leaving the demo, or replacing a leaked login secret, invalidates all visitor tokens."""
    return f"deskhand.chat:{settings.DESKHAND_DEMO}:{settings.DESKHAND_LOGIN_SECRET}"


@dataclass(frozen=True)
class Session:
    token: str
    resumed: bool
    name: str
    notice: str


def open_session(known: Visitor | None, login: str, *, resumes: bool = False) -> Session:
    """Resume the browser's conversation if the same customer or guest began it, or start anew.

    A new tab has no token, and asks to resume the signed-in customer's latest chat.
    """
    email = email_from_login_token(login) if login else None
    customer = customer_with_email(email) if email else None
    customer_id = customer.pk if customer else None
    same = known if known and known.customer_id == customer_id else None
    same = None if same and (same.chat_status().has_lapsed or same.was_erased) else same
    if same is None and resumes and customer_id:
        same = _latest_chat(customer_id)
    refused = _("We couldn't sign you in, so you are a guest here. Reloading the page may help.")
    return Session(
        token=(same or Visitor(uuid.uuid4(), customer_id)).token,
        resumed=same is not None,
        name=customer.name if customer else "",
        notice=refused if login and not customer else "",
    )


def _latest_chat(customer_id: int) -> Visitor | None:
    """Skip a chat that a guest verified with a code: that browser may still hold its token."""
    own = Conversation.objects.filter(customer=customer_id, channel=Chat.name, verified_until=None)
    if (last := own.order_by("last_message_at").last()) is None:
        return None
    is_recent = last.last_message_at > timezone.now() - RESUMED_WITHIN
    return (
        Visitor(last.pk, customer_id) if is_recent or last.needs_person or last.owner_id else None
    )


def email_from_login_token(token: str) -> str | None:
    """Return the customer's email address, or log why the token is refused and return None."""
    cause = "DESKHAND_LOGIN_SECRET is not set"
    for secret in filter(None, [demo_secret(), settings.DESKHAND_LOGIN_SECRET]):
        try:
            # An `iat` from a shop whose clock runs fast must not lock its customers out.
            claims = jwt.decode(
                token, secret, ["HS256"], {"require": ["exp", "email"], "verify_iat": False}
            )
        except jwt.PyJWTError as error:
            cause = str(error)
            continue
        if isinstance(email := claims["email"], str) and is_email(email.strip()):
            return email
        cause = "its email claim is not an address"
    log.warning("A login token was refused: %r.", cause)
    return None


def demo_secret() -> str:
    """The demo has its own secret, so that its login tokens stop working when the demo ends."""
    if not settings.DESKHAND_DEMO:
        return ""
    return salted_hmac("deskhand.demo", "login", algorithm="sha256").hexdigest()
