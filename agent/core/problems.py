"""Finds the problems that need a ticket, from a run's facts and the customer's claims."""

from collections.abc import Iterator
from dataclasses import dataclass

from agent.core.facts import NotAllowed, OrderFact, ParcelFact, TicketFact
from agent.core.formats import days, words
from agent.core.goal import CHANGES, Claim, Intent, traits_of
from agent.core.state import State
from orders.numbers import order_key
from orders.statuses import OrderStatus, ShipmentStatus, Trouble


@dataclass(frozen=True)
class Problem:
    order: str
    trouble: Trouble
    parcel: ParcelFact | None = None

    @property
    def category(self) -> str:
        if self.trouble in (Trouble.RETURN_REFUSED, Trouble.REFUND_MISSING):
            return "change"
        return "damage" if self.trouble is Trouble.DAMAGED else "delivery"


def problems(state: State) -> Iterator[Problem]:
    for order in state.facts(OrderFact):
        handed_over = order.status is OrderStatus.DELIVERED and not order.tracking_numbers
        if _awaits_refund(state, order):
            yield Problem(order.number, Trouble.REFUND_MISSING)
        elif order.trouble and not _only_about_changes(state):
            yield Problem(order.number, order.trouble)
        elif handed_over and claims_about(state, order.number):
            yield Problem(order.number, Trouble.NOT_RECEIVED)
    for parcel in state.facts(ParcelFact):
        if parcel.trouble:
            yield Problem(parcel.order, parcel.trouble, parcel)
        elif _disputed(state, parcel):
            yield Problem(parcel.order, Trouble.NOT_RECEIVED, parcel)
    for refusal in state.facts(NotAllowed):
        trouble = traits_of(refusal.kind).trouble_if_refused
        if trouble and refusal.may_be_excepted:
            yield Problem(refusal.order, trouble)


def unreported(state: State) -> list[Problem]:
    """Returns the problems that have no ticket yet."""
    if state.goal.draft:
        return []  # staff read every draft, so they need no ticket to hear of it
    reported = {(ticket.order, ticket.category) for ticket in state.facts(TicketFact)}
    return [each for each in problems(state) if (each.order, each.category) not in reported]


def claims_about(state: State, order: str) -> set[Claim]:
    return {
        claim
        for request in state.goal.requests
        if not request.orders or order_key(order) in map(order_key, request.orders)
        for claim in request.claims
    }


def describe(problem: Problem) -> str:
    match problem:
        case Problem(trouble=Trouble.STALLED, parcel=ParcelFact(carrier_silent=True) as parcel):
            return f"no known scan for {days(parcel.days_without_scan)}, and no carrier's answer"
        case Problem(trouble=Trouble.STALLED, parcel=ParcelFact(days_without_scan=count)):
            return f"no scan for {days(count)}"
        case Problem(trouble=Trouble.LATE, parcel=ParcelFact(days_late=count)):
            return f"late by {days(count)}"
        case Problem(trouble=Trouble.UNSHIPPED):
            return "overdue for shipping"
        case Problem(trouble=Trouble.NOT_RECEIVED):
            return "recorded as delivered, but the customer says that it has not come"
        case Problem(trouble=Trouble.RETURN_REFUSED):
            return "a return is wanted that the standard rules refuse: check for an exception"
        case Problem(trouble=Trouble.REFUND_MISSING):
            return "cancelled or returned, with no refund on record"
    return words(problem.trouble)


def _only_about_changes(state: State) -> bool:
    return all(request.intent in CHANGES for request in state.goal.requests)


def _awaits_refund(state: State, order: OrderFact) -> bool:
    asked = any(request.intent is Intent.REFUND_STATUS for request in state.goal.requests)
    ended = order.status in (OrderStatus.CANCELLED, OrderStatus.RETURNED)
    is_followed = any(change.progress for change in order.changes)  # its task is with staff
    return asked and ended and not order.refunds and not is_followed


def _disputed(state: State, parcel: ParcelFact) -> bool:
    """Returns whether the customer denies a delivery that the carrier reports."""
    delivered = [
        each
        for each in state.facts(ParcelFact)
        if each.order == parcel.order and each.status is ShipmentStatus.DELIVERED
    ]
    claims = claims_about(state, parcel.order)
    if parcel not in delivered or not claims:
        return False
    # "It hasn't arrived" may well mean the other half of a split order.
    asked_by_number = any(parcel.tracking_number in each.parcels for each in state.goal.requests)
    whole_order = len(delivered) == parcel.parcels_in_order
    return whole_order or asked_by_number or Claim.DISPUTES_DELIVERY in claims
