"""Turns an order or tracking number into a record, so that a tool gets only the customer's own."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated

from django.db.models import Model, Q, QuerySet

from agent.core.facts import OrderFact, Principal
from agent.core.state import State
from orders.models import Order, Shipment
from orders.numbers import order_key, tracking_key, without_label


def orders_of(principal: Principal) -> QuerySet[Order]:
    return Order.objects.filter(_visible_to(principal))


def _visible_to(principal: Principal, through: str = "") -> Q:
    """Matches the orders that a run may see. Nothing else decides that."""
    if principal.customer_id is None:
        return Q((f"{through}key__in", principal.looked_up))
    return Q((f"{through}customer_id", principal.customer_id))


def find_order(state: State, number: str) -> Order | None:
    own = orders_of(state.principal)
    keys = dict.fromkeys([order_key(number), order_key(without_label(number))])
    return next((order for key in keys for order in own.filter(key=key)), None)


def find_shipment(state: State, number: str) -> Shipment | None:
    if not (key := tracking_key(number)):
        return None
    own = Shipment.objects.filter(_visible_to(state.principal, "order__"), key=key)
    found = own.select_related("order__customer").order_by("-pk")
    # Two orders can travel in one parcel: prefer the order that is being discussed.
    discussed = {order.number for order in state.facts(OrderFact)}
    return max(found, key=lambda shipment: shipment.order.number in discussed, default=None)


@dataclass(frozen=True)
class Reference:
    noun: str
    known: Callable[[State], list[str]]  # the numbers that the customer gave or a tool showed
    key: Callable[[str], str]
    find: Callable[[State, str], Model | None]


OwnOrder = Annotated[
    Order,
    Reference(
        "order number",
        known=lambda state: state.order_numbers,
        key=lambda number: order_key(without_label(number)),
        find=find_order,
    ),
]
OwnShipment = Annotated[
    Shipment,
    Reference(
        "tracking number",
        known=lambda state: state.tracking_numbers,
        key=tracking_key,
        find=find_shipment,
    ),
]
