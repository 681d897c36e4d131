import pytest

from orders.models import Order
from tests.support.shop import ask
from tests.support.staff import hire, logged_in, open_ticket_form
from tickets import ticketing
from tickets.models import Ticket

pytestmark = [pytest.mark.both_databases, pytest.mark.usefixtures("shop")]
LATE = "Order 123 hasn't arrived."
LIST = "/admin/tickets/ticket/"


@pytest.fixture
def staff():
    return hire("support")


@pytest.fixture
def desk(staff):
    return logged_in(staff)


@pytest.fixture
def ticket():
    ask(LATE)
    return Ticket.objects.get()


def history(ticket):
    return [f"{event.staff or 'agent'} {event}" for event in ticket.history.all()]


def test_the_history_says_who_changed_what(desk, staff, ticket):
    open_ticket_form(desk, ticket)(
        status="waiting", priority=4, owner=staff.pk, comment="Asked UPS"
    )
    ask(LATE)
    assert history(ticket) == [
        "agent opened the ticket",
        "support changed status from Open to Waiting for customer",
        "support changed priority from Normal to Urgent",
        "support changed owner from none to support",
        "support commented",
        "agent added another report of this problem",
        "agent changed status from Waiting for customer to Open",
    ]


def test_an_old_page_does_not_undo_a_colleagues_change(desk, ticket):
    submit = open_ticket_form(desk, ticket)
    ticketing.change(ticket, hire("colleague"), status="resolved")
    submit(priority=3)
    ticket.refresh_from_db()
    assert (ticket.status, ticket.priority) == ("resolved", 3)


def test_reopening_names_the_ticket_that_is_in_the_way(desk, staff, ticket):
    desk.post(LIST, {"action": "resolve", "_selected_action": ticket.pk})
    ask(LATE)
    refused = open_ticket_form(desk, ticket)(status="open", comment="Still missing").text
    assert f"open ticket in this category, {Ticket.objects.get(status='open')}" in refused
    assert "Still missing" in refused
    with pytest.raises(ticketing.AlreadyOpen, match="already has an open ticket"):
        ticketing.change(ticket, staff, status="open")
    assert history(ticket)[-1] == "support changed status from Open to Resolved"


def test_staff_can_open_a_ticket(desk):
    order = Order.objects.get(number="126")
    form = {"issue": "Chipped", "status": "open", "priority": 2, "category": "damage"}
    desk.post(f"{LIST}add/", {**form, "order": order.pk})
    ticket = Ticket.objects.get()
    assert (ticket.customer, history(ticket)) == (order.customer, ["support opened the ticket"])


def test_a_ticket_is_found_by_its_number(desk, ticket):
    Ticket.objects.create(issue="Another")
    for words in (ticket.number, ticket.number.lower(), ticket.number[2:]):
        assert list(desk.get(LIST, {"q": words}).context["cl"].result_list) == [ticket]
