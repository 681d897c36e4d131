"""Describes the page on which staff ask for help: a conversation's, or a ticket's."""

from django.db.models import QuerySet

from agent.models import Run
from tickets import ticketing
from tickets.conversations import services
from tickets.customer_panel.contact import Contact
from tickets.models import Message, Translation


class Subject(Contact):
    """The conversation or ticket that staff want help with."""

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
