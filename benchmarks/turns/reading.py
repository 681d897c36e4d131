"""Reads a reply as a poll does."""

from uuid import UUID

from django.db.models import QuerySet

from orders.statements import statement
from tickets.models import Message


@statement
def last_message(conversation_id: UUID) -> QuerySet[Message]:
    return Message.objects.filter(conversation=conversation_id).order_by("-sequence")[:1]
