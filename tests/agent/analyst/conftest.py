from datetime import timedelta

import pytest

from agent.models import Run
from orders.models import Customer, Order, Product
from tests.support.shop import NOW, add_order
from tickets.models import Conversation, Ticket


def parcel(carrier, status, due, *delivered):
    events = [{"at": at, "status": "delivered"} for at in delivered]
    return {"carrier": carrier, "status": status, "estimated_delivery": due, "events": events}


ORDERS = [
    ("1", "2026-11-30T12:00Z", "USD", "999", parcel("Kite", "lost", "2026-12-03")),
    ("2", "2027-03-31T20:00Z", "USD", "10.10", parcel("Kite", "in_transit", "2027-05-17")),
    ("3", "2027-03-02T12:00Z", "USD", "20.20", parcel("Kite", "in_transit", "2027-05-25")),
    (
        "4",
        "2027-05-01T12:00Z",
        "USD",
        "1250",
        parcel("Owl", "unknown", "2027-05-04", "2027-05-04T20:00Z"),
    ),
    (
        "5",
        "2027-05-02T12:00Z",
        "JPY",
        "4000",
        parcel("Owl", "delivered", "2027-05-09", "2027-05-05T09:00Z"),
    ),
]
CHARGES = {
    "1": {"payment_method": "Visa ****1881", "discount_amount": "2.50"},
    "2": {"payment_method": "PayPal a@example.com", "tax": "0.10"},
}


def add_a_turn_and_a_ticket():
    Ticket.objects.create(issue="Secret", created_at=NOW)
    conversation = Conversation.objects.create(
        channel="chat", rating="bad", rating_comment="Secret", contact_email="a@example.com"
    )
    Run.objects.create(
        conversation=conversation,
        principal={},
        clock=NOW,
        playbooks=True,
        outcome="answered",
        missed_question="Secret",
        created_at=NOW,
        finished_at=NOW + timedelta(seconds=1.5),
    )


@pytest.fixture(scope="module")
def committed_orders(django_db_setup, django_db_blocker):
    """On SQLite a query has a connection of its own, which sees no test's open transaction."""
    with django_db_blocker.unblock():
        for number, at, currency, total, shipment in ORDERS:
            add_order(
                number,
                placed_at=at,
                status="shipped",
                currency=currency,
                total=total,
                shipments=[shipment],
                items=[{"name": "=Lamp <b>", "quantity": 2, "unit_price": "5"}],
                shipping_address={"line1": "1 Secret Street", "country": "ring 555 0100"},
            )
        add_order("6", placed_at="2027-05-03T12:00Z", status="cancelled", currency="USD", total="7")
        for number, charges in CHARGES.items():
            add_order(number, **charges)
        lamp = Product.objects.create(name="Lamp", currency="USD")
        for size, stock, available in [("S", 0, None), ("M", None, True), ("L", None, None)]:
            lamp.variants.create(options=[["Size", size]], stock=stock, available=available)
        add_a_turn_and_a_ticket()
    yield
    with django_db_blocker.unblock():
        for table in (Ticket, Conversation, Order, Customer, Product):
            table.objects.all().delete()


@pytest.fixture
def orders(committed_orders, db):
    pass
