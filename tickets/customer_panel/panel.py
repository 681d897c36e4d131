"""Reads what the panel shows: orders with their parcels and changes, and the customer's history.

Every list is cut to a fixed length and read by a foreign key's index.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

from django.db.models import Exists, OuterRef, Prefetch, QuerySet, Subquery
from django.db.models.functions import Left

from orders.carriers.known import tracking_link
from orders.changes import progress
from orders.delivery import current_status
from orders.models import Order, OrderChange, Shipment, ShopPolicy, TrackingEvent, address_line
from orders.payments import added_tax, paid_by_item
from orders.statuses import ChangeStatus, OrderStatus
from tickets import approvals
from tickets.customer_panel.contact import Contact
from tickets.customer_panel.forms import FORMS
from tickets.customer_panel.staff_changes import digest
from tickets.models import Conversation, Message, Ticket

RECENT_ORDERS = 6
HISTORY = 5  # conversations, and as many tickets
FIRST_WORDS = 100  # characters
WATCHED = 40  # rows of orders and their changes, in the panel's version
STANDING: dict[str, str] = {
    ChangeStatus.REQUESTED: "Awaiting approval",
    ChangeStatus.SENDING: "Going to the store",
    ChangeStatus.TO_MAKE: "To make in the store",
    ChangeStatus.DONE: "Made",
}


@dataclass
class ChangeLine:
    change: OrderChange

    @property
    def standing(self) -> str:
        names = {**STANDING, **self.change.its_kind.staff_wording.statuses}
        status = names.get(self.change.status) or self.change.get_status_display()
        return self.change.get_progress_display() or status

    @property
    def summary(self) -> str:
        if self.change.address:  # its amount is only the order's total
            return f"To {address_line(self.change.address)}."
        return approvals.summary(self.change)

    @property
    def to_come(self) -> str:
        return ", ".join(stage.label.lower() for stage in progress.next_stages(self.change))


@dataclass
class OrderCard:
    order: Order
    policy: ShopPolicy

    @property
    def status(self) -> OrderStatus:
        return current_status(self.order)

    @property
    def total(self) -> str:
        return self._money(self.order.total)

    @property
    def items(self) -> Iterator[tuple[str, str]]:
        """Yields each item with what was paid for it, or else with its list price."""
        for item, paid in paid_by_item(self.order):
            price = self._money(item.unit_price)
            each = " each" if price and item.quantity != 1 else ""
            yield str(item), self._money(paid) or f"{price}{each}"

    @property
    def charges(self) -> list[tuple[str, str]]:
        """What came on top of the items, so that the column adds up to the total."""
        amounts = {"Shipping": self.order.shipping_cost, "Tax": added_tax(self.order)}
        return [(name, self._money(amount)) for name, amount in amounts.items() if amount]

    @property
    def within_total(self) -> list[str]:
        """The discount, and any tax that `charges` leaves out."""
        order, parts = self.order, []
        if order.discount_amount:
            code = f" ({order.discount_code})" if order.discount_code else ""
            parts.append(f"After a discount of {self._money(order.discount_amount)}{code}.")
        if order.tax and not added_tax(order):
            parts.append(f"Includes {self._money(order.tax)} tax.")
        return parts

    @property
    def refunds(self) -> list[tuple[object, str]]:
        return [(each.at, self._money(each.amount)) for each in self.order.refunds.all()]

    @property
    def parcels(self) -> Iterator[tuple[Shipment, TrackingEvent | None, str]]:
        """Yields each parcel with its last scan and its tracking link."""
        for parcel in self.order.shipments.all():
            yield parcel, [None, *parcel.events.all()][-1], tracking_link(parcel)

    @property
    def changes(self) -> list[ChangeLine]:
        return [ChangeLine(each) for each in self.order.changes.all()]

    @property
    def actions(self) -> list[tuple[str, str]]:
        offered = (form for form in FORMS.values() if form.suits(self.order, self.policy))
        return [(form.kind.name, form.button) for form in offered]

    def _money(self, amount: Decimal | None) -> str:
        return "" if amount is None else f"{self.order.money(amount)} {self.order.currency}".strip()


def cards_of(orders: QuerySet[Order]) -> list[OrderCard]:
    confirmed = OrderChange.objects.exclude(confirmed_at=None).select_related("made_by")
    parts = orders.select_related("customer").prefetch_related(
        "items", "refunds", "shipments__events", Prefetch("changes", confirmed)
    )
    policy = ShopPolicy.current()
    return [OrderCard(order, policy) for order in parts]


@dataclass
class CustomerPanel:
    """Each part is read only when a template asks for it, so a poll pays for `version` alone."""

    contact: Contact

    @cached_property
    def version(self) -> str:
        """A text that differs once the panel needs drawing again."""
        watched = ("pk", "status", "as_of", "changes__status", "changes__progress")
        rows = list(self.contact.orders.values_list(*watched)[:WATCHED])
        discussed = self.contact.discussed if rows else None
        return digest(self.contact.is_guest, discussed, sorted(map(str, rows)))

    @cached_property
    def cards(self) -> list[OrderCard]:
        """The order under discussion, and then the latest."""
        latest = self.contact.orders.values_list("pk", flat=True)[:RECENT_ORDERS]
        ids = [pk for pk in dict.fromkeys([self.contact.discussed, *latest]) if pk]
        cards = cards_of(Order.objects.filter(pk__in=ids))
        return sorted(cards, key=lambda card: ids.index(card.order.pk))

    @cached_property
    def conversations(self) -> list[Conversation]:
        if self.contact.customer is None:
            return []
        messages = Message.objects.filter(conversation=OuterRef("pk"))
        asked = messages.filter(author=Message.Author.CUSTOMER, is_aside=False)
        first = asked.values(start=Left("text", FIRST_WORDS))[:1]
        theirs = self.contact.customer.conversations.filter(Exists(messages))
        if self.contact.conversation and not self.contact.ticket:
            theirs = theirs.exclude(pk=self.contact.conversation.pk)
        return list(theirs.annotate(asked=Subquery(first)).order_by("-last_message_at")[:HISTORY])

    @cached_property
    def shop_actions(self) -> list[ChangeLine]:
        """The actions that they confirmed. One that is about an order is on that order's card."""
        if self.contact.customer is None:
            return []
        theirs = OrderChange.objects.filter(customer=self.contact.customer, order=None)
        newest = theirs.exclude(confirmed_at=None).order_by("-confirmed_at")[:HISTORY]
        return [ChangeLine(each) for each in newest]

    @cached_property
    def tickets(self) -> list[Ticket]:
        """The customer's tickets, other than those that the page shows already."""
        if self.contact.customer is None:
            return []
        theirs = self.contact.customer.tickets.filter(merged_into=None)
        theirs = theirs.select_related("origin").order_by("-pk")
        if self.contact.ticket:
            return list(theirs.exclude(pk=self.contact.ticket.pk)[:HISTORY])
        return list(theirs.exclude(conversations=self.contact.conversation)[:HISTORY])
