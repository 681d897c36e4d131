"""Describes the page on which staff ask for help: a conversation's, or a ticket's."""

from dataclasses import dataclass
from typing import Self

from django.db.models import QuerySet

from agent.models import Run
from tickets import ticketing
from tickets.automation import notices
from tickets.conversations import services
from tickets.models import Conversation, Message, Ticket, Translation


@dataclass(frozen=True)
class Subject:
    conversation: Conversation | None  # the one that a reply would go to
    ticket: Ticket | None = None

    @classmethod
    def of_ticket(cls, ticket: Ticket) -> Self:
        return cls(notices.requester(ticket), ticket)

    @property
    def record(self) -> Conversation | Ticket:
        record = self.ticket or self.conversation
        assert record
        return record

    @property
    def messages(self) -> QuerySet[Message]:
        return self.conversation.messages.all() if self.conversation else Message.objects.none()

    @property
    def customer_messages(self) -> QuerySet[Message]:
        return self.messages.filter(author=Message.Author.CUSTOMER, is_aside=False)

    @property
    def suggestions(self) -> QuerySet[Run]:
        return self.record.suggestions.filter(
            suggested_in=self.conversation, suggested_on=self.ticket
        )

    @property
    def translations(self) -> QuerySet[Translation]:
        return (self.conversation or self.record).translations.all()

    def lock(self) -> None:
        """Takes the lock that makes two clicks at the same moment count as one."""
        if self.conversation:
            services.lock(self.conversation.pk)
        else:
            assert self.ticket
            ticketing.lock(self.ticket.pk)
