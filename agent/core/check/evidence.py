"""The sources of a reply: typed facts, sorted by order. And, apart, the customer's own words."""

from collections import Counter
from datetime import date
from functools import cached_property, lru_cache

from agent.core.check.prose import key
from agent.core.check.record import Record
from agent.core.check.scanner import Scanner
from agent.core.check.values import Money, Name, Value
from agent.core.facts import (
    ChangeFact,
    NotAllowed,
    OrderFact,
    OrderList,
    ParcelFact,
    Passages,
    Sum,
    TicketFact,
    Values,
)
from agent.core.goal import Question
from agent.core.state import State


class Evidence:
    def __init__(self, state: State, today: date) -> None:
        self.state = state
        self.today = today
        self.tickets = state.facts(TicketFact)
        self.openings = [at for each in self.tickets for at in (each.opens_at, each.due_at) if at]
        self.sums = [Money.of(each.value, each.currency) for each in state.facts(Sum)]
        self.records: dict[Name, Record] = {}
        for order in (*state.listed_orders, *state.facts(OrderFact)):
            self._record(order.number).order = order
            self._record(order.number).changes |= {each.key: each for each in order.changes}
        for parcel in state.facts(ParcelFact):
            self._record(parcel.order).parcels[parcel.tracking_number] = parcel
        for change in state.facts(ChangeFact):
            self._record(change.order).changes[change.key] = change
        for refusal in state.facts(NotAllowed):
            self._record(refusal.order).refusals.append(refusal)
        for number in (*state.goal.recalled_orders, *(t.order for t in self.tickets if t.order)):
            self._record(number)

    def _record(self, number: str) -> Record:
        return self.records.setdefault(order_name(number), Record(number))

    @cached_property
    def owners(self) -> dict[Name, list[Record]]:
        """Every observed name, and the orders that it belongs to."""
        owners: dict[Name, list[Record]] = {}
        for record in self.records.values():
            for name in dict.fromkeys(record.names()):
                owners.setdefault(name, []).append(record)
        for ticket in self.tickets:
            about = [self._record(ticket.order)] if ticket.order else []
            owners.setdefault(Name("ticket", key(ticket.number)), []).extend(about)
        return owners

    @cached_property
    def names(self) -> list[Name]:
        """The observed names, then those that only the customer gave."""
        requests = self.state.goal.requests
        orders = (order_name(number) for each in requests for number in each.orders)
        parcels = (Name("parcel", key(number)) for each in requests for number in each.parcels)
        return list(dict.fromkeys([*self.owners, *orders, *parcels]))

    @cached_property
    def order_counts(self) -> set[int]:
        orders = [record.order for record in self.records.values() if record.order]
        counts = {len(orders), *Counter(order.status for order in orders).values()}
        for listing in self.state.facts(OrderList):
            counts |= {len(listing.orders), listing.more, len(listing.orders) + listing.more}
        return counts

    @cached_property
    def texts(self) -> list[str]:
        """Help articles, the findings of a shop's own tools, and staff's notes on changes."""
        passages = [each for found in self.state.facts(Passages) for each in found.passages]
        texts = [text for each in passages for text in (each.title, each.text, each.url)]
        for found in self.state.facts(Values):
            texts += [f"{value} {name.replace('_', ' ')}" for name, value in found.values.items()]
        return texts + [c.note for r in self.records.values() for c in r.changes.values() if c.note]

    @cached_property
    def published(self) -> list[Value]:
        return [value for text in self.texts for value in self.values_in(text)]

    @cached_property
    def claimed(self) -> list[Value]:
        goal = self.state.goal
        texts = [goal.text, *(text for each in goal.requests for text in each.said(*Question))]
        return [value for text in texts for value in self.values_in(text)]

    def values_in(self, text: str) -> tuple[Value, ...]:
        return _values_in(text, self.today, self.state.goal.language)


@lru_cache(maxsize=256)  # the same few articles are behind most replies
def _values_in(text: str, today: date, language: str) -> tuple[Value, ...]:
    return tuple(figure.value for figure in Scanner(text, today, language).figures)


def order_name(number: str) -> Name:
    return Name("order", key(number).lstrip("#"))
