"""Tells what is one person's alone from what is another customer's too."""

from collections.abc import Iterable
from typing import Any

from django.db.models import QuerySet

from agent.privacy.person import Person
from agent.tools.identity import EMAIL
from orders.models import Customer
from tickets.models import Conversation, Message


def are_named(person: Person, text: str) -> bool:
    addresses = {each.lower() for each in EMAIL.findall(text)} - {person.email}
    return Customer.objects.filter(email__in=addresses).exists()


def with_their_orders(person: Person, conversations: Iterable[Any]) -> set[Any]:
    """Those in which a guest opened an order of someone else's."""
    links: QuerySet[Any] = Conversation.looked_up.through.objects.all()
    links = links.filter(conversation__in=conversations)
    foreign = links.exclude(order__customer__in=person.customers)
    return set(foreign.values_list("conversation", flat=True))


def shared_with_them(person: Person, conversations: list[Any]) -> set[Any]:
    """The guests' chats that show another customer's order, or give their address."""
    typed = Message.objects.filter(conversation__in=conversations, text__contains="@")
    return with_their_orders(person, conversations) | {
        conversation
        for conversation, text in typed.values_list("conversation", "text")
        if are_named(person, text)
    }
