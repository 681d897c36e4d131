from dataclasses import replace
from datetime import date
from decimal import Decimal

import pytest

from agent.core.check import check_reply
from agent.core.facts import ItemFact, OrderFact, ParcelFact, Principal, Scan
from agent.core.goal import Goal, Intent, Request
from agent.core.state import State
from agent.core.steps import Action, DecidedBy, Decision, Kind, Observation, Step
from orders.statuses import OrderStatus, ShipmentStatus, Trouble

TODAY = date(2026, 12, 25)  # a Friday


@pytest.fixture
def check():
    def check(reply, *facts, said="Where is my order?", orders=(), summary="", answers=(), **goal):
        decision = Decision(DecidedBy.MODEL, "model", "", Action.of("get_order", order_id="777"))
        steps = tuple(Step(decision, Observation(Kind.FOUND, summary, fact)) for fact in facts)
        request = Request(Intent.OPEN, said, orders=orders, answers=answers)
        return check_reply(
            reply, State(Goal(said, (request,), **goal), Principal(customer_id=1), steps), TODAY
        )

    return check


@pytest.fixture
def order():
    return OrderFact(
        number="123",
        status=OrderStatus.SHIPPED,
        placed_on=date(2026, 12, 8),
        currency="USD",
        total=Decimal("59.90"),
        address="42 Elm Street, Springfield, 62704",
        items=(
            ItemFact(name="Blue mug", sku="MUG-01", quantity=2, unit_price=Decimal("4.95")),
            ItemFact(name="USB-C charger 65W", unit_price=Decimal(50)),
        ),
        tracking_numbers=("1Z999AA10123456784",),
    )


@pytest.fixture
def parcel():
    return ParcelFact(
        tracking_number="1Z999AA10123456784",
        order="123",
        carrier="UPS",
        status=ShipmentStatus.IN_TRANSIT,
        estimated_delivery=date(2026, 12, 22),
        scans=(
            Scan(on=date(2026, 12, 12), status=ShipmentStatus.IN_TRANSIT, location="Louisville"),
        ),
        days_late=3,
        days_without_scan=13,
        trouble=Trouble.STALLED,
    )


@pytest.fixture
def punctual(parcel):
    on_time = replace(parcel, days_late=0, days_without_scan=1, trouble=None)
    return replace(on_time, estimated_delivery=date(2026, 12, 26))


@pytest.fixture
def other():
    return OrderFact(
        number="456",
        status=OrderStatus.PROCESSING,
        placed_on=date(2026, 12, 23),
        currency="IDR",
        total=Decimal(150000),
        items=(ItemFact(name="Desk lamp"),),
    )
