"""Reconstructs a conversation's turns, and the customer's orders as they were at each turn.

Anything that a step observed comes from its observation. The rest comes from today's records,
without whatever is dated later.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from datetime import date, datetime, time, timedelta
from typing import TypeVar

from django.db.models import F, Q
from django.utils.timezone import make_aware

from agent.core.codec import load
from agent.core.facts import (
    ChangeFact,
    OrderFact,
    OrderList,
    ParcelFact,
    Principal,
    TicketFact,
    TicketList,
    TicketStatus,
)
from agent.core.state import State
from agent.core.steps import Outcome
from agent.evaluation.scenarios import EarlierChange, OpenTicket
from agent.languages.addresses import split_address
from agent.models import Run
from agent.runtime.goals import stored_state
from orders.models import Order, address_line
from orders.numbers import order_key, tracking_key
from orders.records import (
    AddressRecord,
    EventRecord,
    ItemRecord,
    OrderRecord,
    PackedRecord,
    RefundRecord,
    ShipmentRecord,
)
from orders.statuses import ChangeStatus, OrderStatus, ShipmentStatus
from tickets.models import Message, Ticket

T = TypeVar("T")

MOST_TURNS = 40


class CannotSave(Exception):
    """The run cannot be saved as a case. The message is shown to staff."""


@dataclass(frozen=True)
class PastTurn:
    run: Run
    state: State
    messages: list[Message]  # those since the previous turn, except its reply

    def facts(self, kind: type[T]) -> Iterator[T]:
        """Yields the facts of one type in the order observed, including each order in a list."""
        for step in self.state.steps:
            fact = step.observation.fact if step.observation else None
            found = fact.orders if isinstance(fact, OrderList) else [fact]
            yield from (each for each in found if isinstance(each, kind))

    @property
    def principals(self) -> list[Principal]:
        """The run's initial principal, then the one after each proof of identity."""
        return [load(Principal, self.run.principal), *self.facts(Principal)]


def turns_up_to(last: Run) -> list[PastTurn]:
    if last.conversation is None:
        raise CannotSave("Only a run from a conversation with a customer can be saved as a case.")
    if last.outcome in (Outcome.RUNNING, Outcome.SUPERSEDED):
        raise CannotSave("This run has given no answer, so there is nothing to test.")
    replied = last.conversation.runs.filter(sequence__lt=last.sequence).exclude(reply=None)
    runs = [*replied.order_by("sequence")[:MOST_TURNS], last]
    if len(runs) > MOST_TURNS:
        raise CannotSave(f"A case holds up to {MOST_TURNS} turns, and this run comes later.")

    replies = {run.reply_id for run in runs}
    spoken = last.conversation.messages.filter(sequence__lte=last.sequence, is_aside=False)
    messages = [
        message for message in spoken.select_related("mail_in") if message.pk not in replies
    ]
    turns, since = [], 0
    for run in runs:
        state = stored_state(run)
        assert state
        own = [message for message in messages if since < message.sequence <= run.sequence]
        if not (own or run.change_id):
            raise CannotSave("A run in this conversation answered no message of the customer's.")
        turns.append(PastTurn(run, state, own))
        since = run.sequence
    return turns


MOST_UNSEEN_ORDERS = 50


def relevant_orders(turns: Sequence[PastTurn]) -> list[Order]:
    """Returns the orders that a replay may need, including some that the runs did not look at."""
    principals = [principal for turn in turns for principal in turn.principals]
    own = Q(customer__in={principal.customer_id for principal in principals} - {None})
    existing = Order.objects.filter(first_seen_at__lte=turns[-1].run.finished_at)
    newest = existing.filter(own).order_by(F("placed_at").desc(nulls_last=True), "-pk")
    keys = {*newest.values_list("key", flat=True)[:MOST_UNSEEN_ORDERS]}
    keys |= {key for principal in principals for key in principal.looked_up}
    keys |= {order_key(ticket.order) for ticket in _listed_tickets(turns) if ticket.order}
    for turn in turns:
        keys |= {order_key(fact.number) for fact in turn.facts(OrderFact)}
        keys |= {order_key(fact.order) for fact in turn.facts(ParcelFact)}
        named = {order_key(n) for request in turn.state.goal.requests for n in request.orders}
        within = own if turn.principals[0].verified else Q()  # a guest may prove any of them
        keys |= {*existing.filter(within, key__in=named).values_list("key", flat=True)}
    found = Order.objects.filter(key__in=keys).select_related("customer").order_by("pk")
    return list(found.prefetch_related("items", "refunds", "changes", "shipments__events"))


def at_each_turn(order: Order, turns: Sequence[PastTurn]) -> Iterator[OrderRecord]:
    """Yields the order's state at each turn. Earlier turns get its first observed state."""
    observed = [_observed_facts(order, turn) for turn in turns]
    known = {key: fact for seen in reversed(observed) for key, fact in seen.items()}
    start = turns[0].run.clock
    for turn, seen in zip(turns, observed, strict=True):
        stopped = (each for each in turn.facts(ChangeFact) if each.status is ChangeStatus.STOPPED)
        if any(order_key(change.order) == order.key for change in stopped):
            known, start = {}, turn.run.clock  # the order changed, but no step saw how
        known |= seen
        yield _apply_facts(_as_of(order, start), order, known)


def earlier_changes(turns: Sequence[PastTurn]) -> list[EarlierChange]:
    own = {change.key for turn in turns for change in turn.facts(ChangeFact)}
    orders = [order for turn in reversed(turns) for order in turn.facts(OrderFact)]
    found = {change.key: change for order in orders for change in order.changes}
    return [
        EarlierChange(**{name: getattr(change, name) for name in EarlierChange.model_fields})
        for key, change in found.items()
        if key not in own
    ]


def earlier_tickets(turns: Sequence[PastTurn], orders: Sequence[str]) -> list[OpenTicket]:
    seen = [ticket for turn in turns for ticket in turn.facts(TicketFact)]
    first = {ticket.number: ticket for ticket in reversed(seen)}
    joined = [
        OpenTicket(order=ticket.order, category=ticket.category)
        for ticket in first.values()
        if ticket.order and not ticket.is_new
    ]
    # A list of tickets does not hold their categories.
    listed = {ticket.number for ticket in _listed_tickets(turns)}
    older = Ticket.objects.filter(order__number__in=orders).exclude(
        origin=turns[0].run.conversation
    )
    return joined + [
        OpenTicket(order=ticket.order.number, category=ticket.category)
        for ticket in older.select_related("order").order_by("pk")
        if ticket.order and ticket.number in listed - first.keys()
    ]


def _listed_tickets(turns: Sequence[PastTurn]) -> list[TicketStatus]:
    """Returns the unresolved tickets that a step looked up, or that a model was told about."""
    lists = [found for turn in turns for found in turn.facts(TicketList)]
    told = (each.fact for turn in turns for each in turn.state.goal.memory)
    lists += [fact for fact in told if isinstance(fact, TicketList)]
    return [ticket for found in lists for ticket in found.tickets if ticket.status != "resolved"]


def _observed_facts(order: Order, turn: PastTurn) -> dict[str, OrderFact | ParcelFact]:
    """Returns the turn's first fact about the order (key "") and about each of its parcels."""
    seen: dict[str, OrderFact | ParcelFact] = {}
    for fact in turn.facts(OrderFact):
        if order_key(fact.number) == order.key:
            seen.setdefault("", fact)
    for parcel in turn.facts(ParcelFact):
        if order_key(parcel.order) == order.key:
            seen.setdefault(tracking_key(parcel.tracking_number), parcel)
    return seen


def _as_of(order: Order, then: datetime) -> OrderRecord:
    record = OrderRecord.of(order)
    record.external_id, record.updated_at = "", None
    record.refunds = [refund for refund in record.refunds if (refund.at or then) <= then]
    for parcel in record.shipments:
        parcel.tracking_url = ""  # some carriers put the postcode in it
        scans = [event for event in parcel.events if event.at <= then]
        if scans != parcel.events:
            parcel.events = scans
            parcel.status = scans[-1].status if scans else ShipmentStatus.UNKNOWN
            if record.status is OrderStatus.DELIVERED:
                record.status = OrderStatus.SHIPPED
    for change in reversed(order.changes.all()):
        if change.status == ChangeStatus.DONE and (change.confirmed_at or then) >= then:
            change.its_kind.undo(change, record)
    return record


def _apply_facts(
    record: OrderRecord, order: Order, known: Mapping[str, OrderFact | ParcelFact]
) -> OrderRecord:
    parcels = {tracking_key(each.tracking_number): each for each in record.shipments}
    if isinstance(fact := known.get(""), OrderFact):
        _restore(record, order, fact)
        untracked = [each for each in record.shipments if not each.tracking_number]
        record.shipments = [
            parcels.get(tracking_key(number), ShipmentRecord(tracking_number=number))
            for number in fact.tracking_numbers
        ] + untracked * (not fact.status.unshipped)
    tracked = {key: _parcel(each) for key, each in known.items() if isinstance(each, ParcelFact)}
    kept = [tracked.pop(tracking_key(each.tracking_number), each) for each in record.shipments]
    record.shipments = kept if fact else [*kept, *tracked.values()]
    return record


def _restore(record: OrderRecord, order: Order, fact: OrderFact) -> None:
    record.status = fact.status
    record.placed_at = _noon(fact.placed_on) if fact.placed_on else None
    prices = {(item.sku, item.name or item.sku): item.unit_price for item in record.items}
    record.items = [
        ItemRecord(
            sku=item.sku,
            name=item.name,
            quantity=item.quantity,
            unit_price=item.unit_price or prices.get((item.sku, item.name)),
            paid=item.paid,
        )
        for item in fact.items
    ]
    if fact.total is not None or fact.address:  # a look-up shows neither these nor the refunds
        record.total, record.currency = fact.total, fact.currency
        record.payment_method, record.note = fact.payment_method, fact.order_note
        record.refunds = [
            RefundRecord(at=r.on and _noon(r.on), amount=r.amount) for r in fact.refunds
        ]
        parts = fact.address_parts
        record.shipping_address = (
            AddressRecord(**asdict(parts)) if parts else _address(fact.address, order)
        )


def _address(line: str, order: Order) -> AddressRecord:
    """Rebuilds an address from a fact that holds it only as a single line."""
    changed = (each for c in order.changes.all() for each in (c.former_address, c.address))
    for address in (order.address, *changed):
        if address_line(address) == line:
            return AddressRecord(**address)
    parts = line.split(", ")
    name = parts.pop(0) if parts[1:] and not any(map(str.isdigit, parts[0])) else ""
    country = parts.pop() if parts[-1] == order.ship_country else ""
    fields = split_address(", ".join(parts)) or {"line1": ", ".join(parts)}
    known = {field: value[:200] for field, value in fields.items() if value}
    return AddressRecord(**{"name": name, "country": country} | known)


def _parcel(fact: ParcelFact) -> ShipmentRecord:
    scans = fact.scans[::-1]
    return ShipmentRecord(
        carrier=fact.carrier,
        tracking_number=fact.tracking_number,
        status=fact.status,
        estimated_delivery=fact.estimated_delivery,
        items=[PackedRecord(sku=i.sku, name=i.name, quantity=i.quantity) for i in fact.items],
        events=[
            EventRecord(
                at=_noon(scan.on) + timedelta(minutes=sum(s.on == scan.on for s in scans[:place])),
                status=scan.status,
                location=scan.location,
                description=scan.description,
            )
            for place, scan in enumerate(scans)
        ],
    )


def _noon(day: date) -> datetime:
    """Returns noon on that day. Observations and rules use only dates, so the time is arbitrary."""
    return make_aware(datetime.combine(day, time(12)))
