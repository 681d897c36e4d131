"""Who is chatting. A signed token stands for them, so the chat needs no cookie."""

import uuid
from dataclasses import dataclass
from datetime import timedelta

from django.conf import settings
from django.core import signing
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpRequest

from orders.models import Customer

SALT = "deskhand.chat"
TOKEN_LIFE = timedelta(days=30)


@dataclass(frozen=True)
class Visitor:
    """Their conversation is not stored until they send a message."""

    conversation_id: uuid.UUID
    demo_customer_id: int | None = None

    @property
    def token(self) -> str:
        return signing.dumps([str(self.conversation_id), self.demo_customer_id], salt=SALT)

    @classmethod
    def of(cls, request: HttpRequest) -> "Visitor":
        token = request.headers.get("X-Deskhand-Token", "")
        try:
            conversation_id, demo_customer_id = signing.loads(token, salt=SALT, max_age=TOKEN_LIFE)
        except signing.BadSignature as error:
            raise PermissionDenied from error
        if demo_customer_id and not settings.DESKHAND_DEMO:
            raise PermissionDenied
        return cls(uuid.UUID(conversation_id), demo_customer_id)


def demo_customers() -> QuerySet[Customer]:
    """Those whom a visitor may sign in as with no proof. Outside the demo, nobody."""
    if not settings.DESKHAND_DEMO:
        return Customer.objects.none()
    return Customer.objects.filter(is_demo=True).order_by("name")
