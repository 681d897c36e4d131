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
    def check(reply, *facts, said="Where is my order?", orders=(), claims_checked=False, **goal):
        decision = Decision(DecidedBy.MODEL, "model", "", Action.of("get_order", order_id="777"))
        seen = (f if isinstance(f, Observation) else Observation(Kind.FOUND, "", f) for f in facts)
        goal = Goal(said, (Request(Intent.OPEN, said, orders=orders),), **goal)
        state = State(goal, Principal(customer_id=1), tuple(Step(decision, each) for each in seen))
        return check_reply(reply, state, TODAY, claims_checked=claims_checked)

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
def other():
    return OrderFact(
        number="456",
        status=OrderStatus.PROCESSING,
        placed_on=date(2026, 12, 23),
        currency="IDR",
        total=Decimal(150000),
        items=(ItemFact(name="Desk lamp"),),
    )
