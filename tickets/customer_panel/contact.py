"""Works out who staff are dealing with on a conversation or a ticket, and what they have proved."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from django.db.models import Q, QuerySet

from orders.models import Customer, Order
from orders.numbers import order_key
from tickets.automation import notices
from tickets.models import Conversation, Ticket

MESSAGES_READ = 20
WORDS_READ = 900  # in all of those messages
WORD = re.compile(r"\w+(?:[-/.]\w+)*")


@dataclass
class Contact:
    """A conversation, or a ticket with the conversation that its replies go to, if it has one."""

    conversation: Conversation | None
    ticket: Ticket | None = None

    @classmethod
    def of_ticket(cls, ticket: Ticket) -> Self:
        """A merged ticket leads to the one that stays, which has its conversations."""
        standing = ticket.merged_into or ticket
        return cls(notices.requester(standing), standing)

    @property
    def record(self) -> Conversation | Ticket:
        record = self.ticket or self.conversation
        assert record
        return record

    @property
    def query(self) -> str:
        """The query string that names this page to the panel's views."""
        return f"{self.record._meta.model_name}={self.record.pk}"

    @property
    def is_guest(self) -> bool:
        return self.conversation is not None and self.conversation.customer_id is None

    @property
    def customer(self) -> Customer | None:
        """The customer who reads the replies. A guest is never taken for an order's customer."""
        return (self.conversation or self.record).customer

    @property
    def is_by_mail(self) -> bool:
        if self.conversation is None:
            return False
        channels = (self.conversation.origin_channel, self.conversation.reply_channel)
        return not all(channel.trusts_sender for channel in channels)

    @property
    def orders(self) -> QuerySet[Order]:
        """Orders are never found by `contact_email`, which anyone can type."""
        theirs = Q(pk__in=[])
        if self.customer:
            theirs = Q(customer=self.customer)
        elif self.conversation:
            theirs = Q(pk__in=self.conversation.looked_up.values("pk"))
        if self.ticket and self.ticket.order_id:
            theirs |= Q(pk=self.ticket.order_id)
        return Order.objects.filter(theirs).order_by("-placed_at", "-pk")

    @cached_property
    def discussed(self) -> int | None:
        """The id of the ticket's order, or else of the last order that a message named alone."""
        if self.ticket and self.ticket.order_id:
            return self.ticket.order_id
        texts = [self.ticket.issue] if self.ticket else []
        if self.conversation:
            newest = self.conversation.messages.reverse().values_list("text", flat=True)
            texts = [*newest[:MESSAGES_READ], self.conversation.subject, *texts]
        said = [WORD.findall(order_key(text)) for text in texts]
        words = list(dict.fromkeys(word for each in said for word in each))[:WORDS_READ]
        ids = dict(self.orders.filter(key__in=words).values_list("key", "pk"))
        named = ({ids[word] for word in each if word in ids} for each in said)
        return next((each.pop() for each in named if len(each) == 1), None)

    def may_hear_of(self, order: Order) -> bool:
        """Returns whether the conversation may be told of a change to this order."""
        if self.conversation is None:
            return False
        if self.is_guest:
            return self.conversation.looked_up.contains(order)
        return self.conversation.customer_id == order.customer_id

    def doubt_about(self, order: Order) -> str:
        """Warns staff unless the order's own customer has proved who they are here."""
        if self.conversation is None:
            return "This ticket has no conversation, so nothing here shows who asked for this."
        if self.is_guest and self.may_hear_of(order):
            why = "They only knew the order’s number and one of its details."
        elif self.is_guest:
            why = "They have not shown who they are."
        elif not self.may_hear_of(order):
            return f"{order} belongs to {order.customer}, and not to {self.conversation.customer}."
        elif self.is_by_mail:
            why = "They wrote by mail, and anyone can forge a sender."
        else:
            return ""
        return f"This customer is not verified. {why} Make sure that the order is theirs."
