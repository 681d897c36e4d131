"""All that was observed of one order."""

from collections import Counter
from collections.abc import Container, Iterator
from dataclasses import dataclass, field, replace
from datetime import date
from decimal import Decimal
from typing import Self

from agent.core.check import truths
from agent.core.check.phrases.cues import Role
from agent.core.check.prose import key
from agent.core.check.truths import Truth
from agent.core.check.values import Money, Name
from agent.core.facts import ChangeFact, ItemFact, NotAllowed, OrderFact, ParcelFact, RefundFact
from orders.statuses import OrderStatus, Rule, ShipmentStatus


@dataclass
class Record:
    number: str
    order: OrderFact | None = None
    parcels: dict[str, ParcelFact] = field(default_factory=dict)
    changes: dict[str, ChangeFact] = field(default_factory=dict)
    refusals: list[NotAllowed] = field(default_factory=list)

    def only(self, parcel: Name) -> Self:
        """The record as far as it concerns one parcel."""
        own = {n: p for n, p in self.parcels.items() if key(n) == parcel.text}
        return replace(self, parcels=own)

    def without(self, parcels: Container[str]) -> Self:
        return replace(self, parcels={n: p for n, p in self.parcels.items() if n not in parcels})

    @property
    def items(self) -> list[ItemFact]:
        changed = [item for change in self.changes.values() for item in change.items]
        return [*(self.order.items if self.order else ()), *changed]

    @property
    def refunds(self) -> tuple[RefundFact, ...]:
        return self.order.refunds if self.order else ()

    @property
    def parcel_count(self) -> int:
        numbered = len(self.order.tracking_numbers) if self.order else 0
        return max([numbered, *(parcel.parcels_in_order for parcel in self.parcels.values())])

    def names(self) -> Iterator[Name]:
        yield Name("order", key(self.number).lstrip("#"))
        for number in (*self.parcels, *(self.order.tracking_numbers if self.order else ())):
            yield Name("parcel", key(number))
        for item in self.items:
            yield from (Name("item", key(text)) for text in (item.name, item.sku) if text)
        places = [self.order.address] if self.order else []
        places += [change.address for change in self.changes.values()]
        for parcel in self.parcels.values():
            places += [parcel.carrier, *(scan.location for scan in parcel.scans)]
        for place in places:
            parts = (part.strip() for part in key(place).split(","))
            yield from (Name("place", part) for part in parts if len(part) > 2)

    # Figures

    def dates(self) -> Iterator[tuple[Role | None, date]]:
        if self.order and self.order.placed_on:
            yield Role.PLACED, self.order.placed_on
        yield from ((Role.REFUND, refund.on) for refund in self.refunds if refund.on)
        yield from ((None, each.last_day) for each in self.refusals if each.last_day)
        for parcel in self.parcels.values():
            if expected := parcel.estimated_delivery:
                yield from ((Role.EXPECTED, expected), (Role.ARRIVAL, expected))
            if parcel.last_scan:
                yield Role.LAST_SCAN, parcel.last_scan.on
            for scan in parcel.scans:
                yield Role.SCAN, scan.on
                if scan.status is ShipmentStatus.DELIVERED:
                    yield from ((Role.DELIVERED, scan.on), (Role.ARRIVAL, scan.on))
                elif scan is parcel.last_scan and scan.status is not ShipmentStatus.IN_TRANSIT:
                    yield Role.ARRIVAL, scan.on  # at the pickup point, or with the driver

    def amounts(self) -> Iterator[tuple[Role | None, Money]]:
        currency = self.order.currency if self.order else ""
        refunded = [refund.amount for refund in self.refunds]
        if self.order and self.order.total is not None:
            yield Role.TOTAL, Money.of(self.order.total, currency)
            if not refunded:
                yield Role.REFUND, Money.of(self.order.total, currency)
        for amount in (*refunded, sum(refunded, Decimal(0))) if refunded else ():
            yield Role.REFUND, Money.of(amount, currency)
        for change in self.changes.values():
            currency = currency or change.currency
            if change.amount is not None:
                money = Money.of(change.amount, currency)
                yield from ((Role.REFUND, money), (Role.TOTAL, money))
        for item in self.items:
            if item.unit_price is not None:
                yield Role.PRICE, Money.of(item.unit_price, currency)

    def day_counts(self, today: date) -> Iterator[tuple[Role | None, int]]:
        yield from ((None, each.window_days) for each in self.refusals if each.window_days)
        for parcel in self.parcels.values():
            yield from ((Role.LATE, parcel.days_late), (Role.SILENCE, parcel.days_without_scan))
        for role, when in self.dates():
            if when < today:
                yield Role.AGO, (today - when).days
            elif role is Role.EXPECTED:
                yield Role.ARRIVAL, (when - today).days

    def counts(self, thing: str) -> set[int]:
        if thing == "parcel":
            alike = Counter(parcel.status for parcel in self.parcels.values())
            return {self.parcel_count, *alike.values()}
        lists = [change.items for change in self.changes.values()]
        lists += [self.order.items] if self.order else []
        totals = {n for items in lists for n in (len(items), sum(i.quantity for i in items))}
        return totals | {item.quantity for item in self.items}

    # Statuses

    def standings(self) -> list[set[Truth]]:
        """What is true of each tracked parcel or, with none, of the order. Empty if unobserved."""
        shared = {truth for change in self.changes.values() for truth in truths.of_change(change)}
        if self.refunds:
            shared |= {Truth.REFUNDED, Truth.REFUND_DUE}
        if self.order and self.order.trouble:
            shared |= truths.OF_TROUBLE[self.order.trouble]
        if any(each.rule is Rule.ALREADY_REQUESTED for each in self.refusals):
            shared.add(Truth.CHANGE_REQUESTED)
        if any(each.rule is Rule.SHIPPED for each in self.refusals):
            shared.add(Truth.SHIPPED)
        if all(each.rule is not Rule.WINDOW_CLOSED for each in self.refusals):
            shared.add(Truth.IN_WINDOW)
        status = self._status(cancelled=Truth.CANCELLED in shared)
        of_order = truths.OF_ORDER[status] if status else set()
        if self.parcels:
            shared |= of_order - {Truth.ON_ITS_WAY, Truth.PREPARING, Truth.DELIVERED}
            return [shared | set(truths.of_parcel(parcel)) for parcel in self.parcels.values()]
        return [shared | of_order] if status or self.changes else []

    def _status(self, cancelled: bool) -> OrderStatus | None:
        status = self.order.status if self.order else None
        status = self.refusals[-1].status if self.refusals else status
        return OrderStatus.CANCELLED if cancelled and not (status and status.closed) else status

    @property
    def wholly_delivered(self) -> bool:
        delivered = sum(p.status is ShipmentStatus.DELIVERED for p in self.parcels.values())
        recorded = self.order is not None and self.order.status is OrderStatus.DELIVERED
        return recorded or delivered >= self.parcel_count
