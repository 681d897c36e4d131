"""What staff see of one conversation."""

from dataclasses import dataclass
from functools import cached_property

from django.db.models import QuerySet

from orders.models import Order, OrderChange
from tickets import approvals
from tickets.inbox.queues import needs_person
from tickets.models import Conversation, Mail, Message, Note, Ticket

RECENT_ORDERS = 6
RECENT_MAILS = 5


@dataclass(frozen=True)
class Case:
    conversation: Conversation
    after: int = 0

    @property
    def entries(self) -> list[Message | Note]:
        # Bounded above too: whatever is written while we read belongs to the next poll.
        new = {"sequence__gt": self.after, "sequence__lte": self.conversation.sequence}
        messages = self.conversation.messages.filter(**new)
        entries: list[Message | Note] = [
            *messages.select_related("staff", "written_by", "mail_in", "mail_out").prefetch_related(
                "photos"
            ),
            *self.conversation.notes.filter(**new).select_related("staff"),
        ]
        return sorted(entries, key=lambda entry: entry.sequence)

    @property
    def in_queue(self) -> bool:
        return Conversation.objects.filter(needs_person(), pk=self.conversation.pk).exists()

    @cached_property
    def open_tickets(self) -> list[Ticket]:
        tickets = self.conversation.tickets.unresolved().without_tasks()
        return list(tickets.select_related("order").order_by("pk"))

    @cached_property
    def identity(self) -> str:
        if self.conversation.customer_id:
            return "email" if self.conversation.channel == "email" else "verified"
        return "lookup" if self.conversation.looked_up.exists() else "anonymous"

    @property
    def orders(self) -> QuerySet[Order]:
        """Never found through `contact_email`, which anyone can type."""
        customer = self.conversation.customer
        orders = customer.orders.all() if customer else self.conversation.looked_up.all()
        recent = orders.order_by("-placed_at", "-pk").prefetch_related("items", "shipments__events")
        return recent[:RECENT_ORDERS]

    @property
    def mails_shown(self) -> QuerySet[Mail]:
        """The latest that the page has already. They may have been sent or refused since."""
        shown = self.conversation.mails.filter(message__sequence__lte=self.after)
        return shown.order_by("-created_at")[:RECENT_MAILS]

    @property
    def approvals(self) -> list[tuple[OrderChange, str]]:
        waiting = OrderChange.objects.filter(
            origin=self.conversation.pk, status__in=approvals.FOR_STAFF
        )
        return [(change, approvals.details(change)) for change in waiting.select_related("order")]
