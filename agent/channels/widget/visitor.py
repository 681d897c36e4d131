"""Who is chatting. A signed token stands for them, so the chat needs no cookie."""

import uuid
from dataclasses import dataclass
from datetime import timedelta
from typing import Self

from django.conf import settings
from django.core import signing
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils import timezone

from orders.models import Customer
from tickets.models import Conversation, ErasedChat

TOKEN_LIFE = timedelta(days=30)


@dataclass(frozen=True)
class Visitor:
    """Their conversation is not stored until they send a message."""

    conversation_id: uuid.UUID
    customer_id: int | None  # whom the shop vouched for; an emailed code does not change it

    @property
    def token(self) -> str:
        return signing.dumps([str(self.conversation_id), self.customer_id], salt=_salt())

    @property
    def conversations(self) -> QuerySet[Conversation]:
        """Theirs, unless a code opened it and they have left the browser to someone else."""
        own = Conversation.objects.filter(pk=self.conversation_id)
        return own.exclude(verified_until__lt=timezone.now())

    @property
    def has_lapsed(self) -> bool:
        own = Conversation.objects.filter(pk=self.conversation_id)
        return own.filter(verified_until__lt=timezone.now()).exists()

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
    """Leaving the demo, or replacing a leaked login secret, ends the chats that it let in."""
    return f"deskhand.chat:{settings.DESKHAND_DEMO}:{settings.DESKHAND_LOGIN_SECRET}"
