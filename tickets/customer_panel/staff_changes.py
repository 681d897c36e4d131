"""Shows staff exactly what a change will do, and then makes it under their name.

Staff may make an exception to one of the shop's rules, but not to a fact.
"""

from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from hashlib import sha256

from django.contrib.auth.models import User
from django.db.models import Q
from django.utils import timezone
from django.utils.formats import date_format

from orders import changes
from orders.addresses import country_code
from orders.changes.items import listing, sold_out
from orders.changes.kinds.base import ChangeKind
from orders.changes.kinds.returns import FEE, final_sale_items, last_return_day
from orders.delivery import current_status
from orders.models import Order, OrderChange, ShopPolicy, address_line
from orders.statuses import ChangeStatus, Rule
from tickets import approvals, ticketing
from tickets.automation import batches, notices
from tickets.conversations import services
from tickets.customer_panel.contact import Contact
from tickets.inbox.staff import record
from tickets.models import Ticket, TicketEvent

EXCEPTIONS = {
    Rule.STATUS: "the allowed statuses",
    Rule.WINDOW_CLOSED: "the return window",
    Rule.FINAL_SALE: "final sale",
    FEE: "the return fee",
}
RESULTS: dict[str, str] = {
    ChangeStatus.DONE: "made",
    ChangeStatus.SENDING: "being sent to the store",
    ChangeStatus.TO_MAKE: "waiting for you to make it in the store",
}


def version_of(order: Order) -> str:
    """Returns a text that differs once anything that a change depends on has changed."""
    confirmed = order.changes.exclude(confirmed_at=None).order_by("pk")
    return digest(
        *(order.customer_id, current_status(order), order.total, order.currency, order.address),
        list(order.items.values_list("sku", "name", "quantity", "unit_price", "paid")),
        list(order.shipments.values_list("key", flat=True)),
        list(order.refunds.values_list("amount", flat=True)),
        list(confirmed.values_list("pk", "status")),
    )


def obstacle(change: OrderChange) -> str:
    """Sets the shop's rules aside for the change, and returns any fact that forbids it, or ""."""
    if change.its_order.is_erased:
        return "This order’s customer was erased, so it cannot be changed."
    policy, now = ShopPolicy.current(), timezone.now()
    while rule := changes.forbidden_by(change, policy, now):
        if rule not in EXCEPTIONS or rule in change.exceptions:
            return _explain(rule, change, policy)
        change.exceptions.append(str(rule))
    return ""


def _explain(rule: str, change: OrderChange, policy: ShopPolicy) -> str:
    """Tells staff in one sentence how the change breaks a rule, or which fact forbids it."""
    order, noun = change.its_order, change.its_kind.noun_for(change.resolution)
    last_day = last_return_day(order, policy, change.items) if rule == Rule.WINDOW_CLOSED else None
    if last_day:
        return f"The return window closed on {date_format(last_day, 'j F Y')}."
    if rule == Rule.FINAL_SALE:
        return f"Final sale: {', '.join(final_sale_items(change.items, policy))}."
    if rule == Rule.OUT_OF_STOCK:
        return f"There is not enough in stock of {', '.join(sold_out(change.replacements))}."
    if rule == Rule.STATUS and current_status(order).closed:
        return f"{order} is {current_status(order)} already."
    fee = change.money(policy.return_fee or Decimal(0))
    sentences: dict[str, str] = {
        FEE: f"The shop takes a fee of {fee} off a refund.",
        Rule.STATUS: f"The shop allows no {noun} while an order is {current_status(order)}.",
        Rule.SHIPPED: f"{order} has shipped. Once it has arrived, it can be returned.",
        Rule.NOT_ARRIVED: "Those items have not been delivered yet.",
        Rule.ALREADY_REQUESTED: f"Another {noun} is waiting. Settle that one under Approvals.",
        Rule.NOTHING_TO_RETURN: "Those items are already in a return, or were refunded.",
    }
    return sentences[rule]


def describe_exception(change: OrderChange) -> str:
    """Says which rules staff set aside and why, or returns "". It is never for the customer."""
    rules = " and ".join(EXCEPTIONS[each] for each in change.exceptions)
    return rules and f"An exception to {rules}, because: {change.exception_reason}"


@dataclass
class Review:
    """What the confirmation says of an unsaved change."""

    contact: Contact
    change: OrderChange

    @property
    def kind(self) -> ChangeKind:
        return self.change.its_kind

    @property
    def noun(self) -> str:
        return self.kind.noun_for(self.change.resolution)

    @cached_property
    def facts(self) -> list[tuple[str, str]]:
        change, order, is_return = self.change, self.change.its_order, self.kind.is_after_delivery
        everything = ", ".join(map(str, order.items.all())) or "The whole order"
        facts = {
            "Customer": ", ".join(filter(None, [order.customer.name, order.customer.email])),
            "Cancelled": everything if self.kind.ends_order else "",
            "Old address": (order.address_line or "Not on record") if change.address else "",
            "New address": address_line(change.address),
            "Comes back": (listing(change.items) or everything) if is_return else "",
            "Taken off": "" if is_return else listing(change.items),
            "Sent instead" if is_return else "Added": listing(change.replacements) or change.wanted,
            "The goods are": change.problem.capitalize(),
            "Their reason": change.reason,
            **self._money(),
            "What happens": self._what_happens(),
            "Who is told": self._who_is_told(),
        }
        return [(name, text) for name, text in facts.items() if text]

    @cached_property
    def warnings(self) -> list[str]:
        change, order = self.change, self.change.its_order
        check = self.kind.to_check(change, ShopPolicy.current())
        if not check and self.kind.refund_due(change) != 0:
            check = self.kind.earlier_refund(change)
        warnings = [self.contact.doubt_about(order), check and f"{check}."]
        if change.address and change.address["country"] != country_code(order.ship_country):
            warnings.append("This may be another country. Shipping and tax stay as they are.")
        return list(filter(None, warnings))

    @cached_property
    def broken_rules(self) -> list[str]:
        policy = ShopPolicy.current()
        return [_explain(rule, self.change, policy) for rule in self.change.exceptions]

    @property
    def collection(self) -> str:
        """What staff must confirm about money that the customer owes, or ""."""
        owed = self.kind.to_collect(self.change)
        if owed is None:
            return "I have worked out the difference, and collected anything that they owe"
        return f"I have collected {self.change.money(owed)} from the customer" if owed else ""

    @property
    def version(self) -> str:
        """A text that differs if a price, a rule or a warning has changed since it was shown."""
        return digest(self.facts, self.warnings, self.broken_rules, self.collection)

    def _money(self) -> dict[str, str]:
        change, due = self.change, self.kind.refund_due(self.change)
        is_credit = change.resolution == "store_credit"
        amounts: dict[str, Decimal | None] = {}
        if self.kind.is_after_delivery:
            amounts["Paid for these"] = change.amount
        if change.fee:
            amounts["Return fee"] = change.fee
        if change.difference and change.difference > 0:
            amounts["They owe"] = change.difference
        elif change.wanted:
            amounts["Difference in price"] = None
        elif is_credit:
            amounts["Store credit"] = change.amount and change.amount + (change.bonus or 0)
        elif change.difference is None and change.replacements:
            amounts["Difference in price"] = None
        elif due != 0:
            amounts["To refund"] = due
        else:
            return {"Money": "Nothing to pay or refund"}
        tax = ", before tax" if change.is_before_tax else ""
        return {
            name: "Not on record" if amount is None else f"{change.money(amount)}{tax}"
            for name, amount in amounts.items()
        }

    def _what_happens(self) -> str:
        store, route = self.change.its_order.store, self.kind.route(self.change)
        if route is ChangeStatus.TO_MAKE:
            return f"Nothing changes yet. You make it in {store}, and mark it made on its ticket."
        if route is ChangeStatus.SENDING:
            refund = " A ticket will then ask for the refund."
            is_due = self.kind.refund_due(self.change) != 0
            return f"It is sent to {store}, and is made once the store shows it.{refund * is_due}"
        task = self.kind.task_for(self.change, ShopPolicy.current())
        return f"It is made here at once, and moves no money. A new ticket says: {task}"

    def _who_is_told(self) -> str:
        order = self.change.its_order
        ways = [f"by mail to {order.customer.email}"] if order.customer.email else []
        if self.contact.may_hear_of(order):
            brief = ", with no address or amount" if self.contact.is_guest else ""
            ways.append(f"in the conversation{brief}")
        if not ways:
            return "Nobody, since the order has no email address. Tell its customer yourself."
        is_at_once = self.kind.route(self.change) is ChangeStatus.DONE
        when = "" if is_at_once else ", once the store has it"
        return f"The customer{when}: {' and '.join(ways)}."


def lock(contact: Contact, order_id: int) -> Order:
    """Locks conversations first, then the order and last the ticket, as a run does."""
    if contact.conversation:
        contact.conversation = services.lock(contact.conversation.pk)
    elif contact.ticket:  # the change will look for its mail thread
        batches.lock_all([contact.ticket.pk], lambda: changes.lock_order(order_id))
    return changes.lock_order(order_id)


def make(contact: Contact, change: OrderChange, staff: User) -> None:
    """Makes and records a change that `obstacle` has passed, under the locks from `lock`."""
    order, ticket, conversation = change.its_order, contact.ticket, contact.conversation
    origin = conversation if contact.may_hear_of(order) else None
    if ticket and conversation is None and ticket.customer_id == order.customer_id:
        origin = notices.mail_thread(ticket)
    approvals.make_for_staff(origin, change, timezone.now())
    record(staff, change, result(change))
    if conversation:
        conversation.refresh_from_db()
        conversation.notes.create(sequence=conversation.advance(), staff=staff, text=result(change))
    # A ticket about some other order gets no details, which may be another customer's.
    for each in _tickets_concerned(contact, change):
        is_its_own = each.customer_id == order.customer_id
        details = [approvals.summary(change), describe_exception(change)] if is_its_own else []
        text = " ".join(filter(None, [result(change), *details]))
        ticketing.note(each, staff, TicketEvent.Kind.ACTED, text=text)


def result(change: OrderChange) -> str:
    standing = RESULTS.get(change.status) or change.get_status_display().lower()
    return f"{change}: {standing}{', as an exception' if change.exceptions else ''}."


def _tickets_concerned(contact: Contact, change: OrderChange) -> list[Ticket]:
    """Returns the change's task, the page's ticket, and the conversation's open ones about it."""
    found = [approvals.ticket_of(change), contact.ticket]
    if contact.conversation:
        open_ones = contact.conversation.tickets.unresolved().without_tasks()
        found += open_ones.filter(Q(order=change.its_order) | Q(order=None))
    return [ticket for ticket in dict.fromkeys(found) if ticket]


def digest(*values: object) -> str:
    return sha256(repr(values).encode()).hexdigest()[:16]
