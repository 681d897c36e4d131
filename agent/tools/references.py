"""How a number becomes a record. A tool is handed the record, so it cannot reach anyone else's."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Annotated

from django.db.models import Model, QuerySet

from agent.core.facts import OrderFact, Principal
from agent.core.state import State
from orders.models import Order, Shipment
from orders.numbers import order_key, tracking_key, without_label
from orders.statements import statement


def orders_of(principal: Principal) -> QuerySet[Order]:
    """The one place that decides which orders a run can see."""
    if principal.customer_id is None:
        return Order.objects.filter(key__in=principal.looked_up)
    return Order.objects.filter(customer_id=principal.customer_id)


def find_order(state: State, number: str) -> Order | None:
    own = partial(_own_order, state.principal.customer_id, state.principal.looked_up)
    keys = dict.fromkeys([order_key(number), order_key(without_label(number))])
    return next((order for key in keys if (order := own(key).first())), None)


def find_shipment(state: State, number: str) -> Shipment | None:
    who = state.principal
    found = _own_shipments(who.customer_id, who.looked_up, tracking_key(number)).all()
    # Two orders can travel in one parcel: prefer the order that is being discussed.
    discussed = {order.number for order in state.facts(OrderFact)}
    return max(found, key=lambda shipment: shipment.order.number in discussed, default=None)


@statement
def _own_order(customer_id: int | None, looked_up: tuple[str, ...], key: str) -> QuerySet[Order]:
    return orders_of(Principal(customer_id=customer_id, looked_up=looked_up)).filter(key=key)


@statement
def _own_shipments(
    customer_id: int | None, looked_up: tuple[str, ...], key: str
) -> QuerySet[Shipment]:
    own = orders_of(Principal(customer_id=customer_id, looked_up=looked_up))
    tracked = Shipment.objects.filter(order__in=own, key=key).exclude(key="")
    return tracked.select_related("order__customer").order_by("-pk")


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
