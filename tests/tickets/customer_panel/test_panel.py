"""What staff see of a customer beside a conversation or a ticket."""

import re
from decimal import Decimal

import pytest
from django.contrib.auth.models import Permission
from django.db import connection
from django.test.utils import CaptureQueriesContext

from orders.models import Order, OrderChange
from tests.support.catalogue import delivered, order_fields, vest
from tests.support.shop import ALEX, NOW, Chat, add_order
from tests.support.staff import hire, inbox_url, logged_in
from tickets import ticketing
from tickets.customer_panel.panel import cards_of
from tickets.models import Ticket

pytestmark = [pytest.mark.django_db, pytest.mark.usefixtures("clock")]


@pytest.fixture
def desk(settings):
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
    return logged_in(hire("kim"))


def wrote(text, email=ALEX):
    chat = Chat(email)
    chat.write(text)
    return chat


def panel(desk, chat):
    return desk.get(inbox_url("customer"), {"conversation": chat.id}).text


def add_history(number):
    parcel = {"carrier": "UPS", "tracking_number": f"1Z{number}"}
    parcel["events"] = [{"at": NOW, "status": "in_transit", "location": "Reno"}]
    refunds = [{"at": NOW, "amount": "5.00"}]
    add_order(number, **order_fields(vest(), status="shipped", shipments=[parcel], refunds=refunds))
    order = Order.objects.get(number=number)
    when = {"confirmed_at": NOW, "expires_at": NOW, "status": "done", "progress": "received"}
    order.changes.create(customer=order.customer, kind="return", resolution="refund", **when)
    wrote(f"An earlier question, number{number}")
    return ticketing.create(Ticket(issue=f"Lost parcel{number}", order=order), "a test")


def test_the_order_under_discussion_is_first_and_open_on_both_pages(desk):
    delivered(vest(), days_ago=90)
    ticket = add_history("901")
    chat = wrote("What about #900?")
    pages = {
        "900": desk.get(inbox_url("change", chat.id)).text,
        "901": desk.get(f"/admin/tickets/ticket/{ticket.pk}/change/").text,
    }
    for number, page in pages.items():
        cards = re.findall(r'class="order-card"( open)?>.*?Order (\d+)', page, re.DOTALL)
        assert [cards[0], cards[1][0]] == [(" open", number), ""]
        parts = ["1 × Vest - Red / S", "40.00 USD", "Refunded on 20 May 2027", "5.00 USD", "Reno"]
        parts += ["https://www.ups.com/track?tracknum=1Z901", "Received", "marked: refunded"]
        assert [part for part in [*parts, "number901"] if part not in page] == []
    assert "Lost parcel901" in pages["900"]


def test_a_guest_shows_only_what_they_looked_up_on_their_ticket_too(desk):
    add_history("901")
    ticket, guest = add_history("902"), wrote("Where is 901?", "")
    assert "Order 90" not in panel(desk, guest)
    guest.conversation.looked_up.add(ticket.order)
    Ticket.objects.filter(pk=ticket.pk).update(origin=guest.conversation)
    ticket.conversations.add(guest.conversation)
    for query in ({"conversation": guest.id}, {"ticket": ticket.pk}):
        shown = desk.get(inbox_url("customer"), query).text
        assert all(part in shown for part in ("Order 902", "not verified"))
        assert not any(part in shown for part in ("Order 901", "parcel901", "number901"))
    lists = ["/admin/tickets/ticket/", f"{inbox_url('search')}?q=parcel902"]
    lists.append(f"{inbox_url('customer')}?conversation={wrote('Hello').id}")
    assert [desk.get(url).text.count("Not verified") for url in lists] == [1, 1, 1]


@pytest.mark.parametrize(("total", "tax_is_added"), [("45.00", True), ("41.00", False)])
def test_an_orders_amounts_add_up_to_its_total(total, tax_is_added):
    add_order("900", items=[{"name": "Vest", "quantity": 1, "unit_price": "40.00"}])
    Order.objects.update(total=total, discount_amount=4, shipping_cost=5, tax=4, currency="USD")
    [card] = cards_of(Order.objects.all())
    column = [Decimal(amount.split()[0]) for _name, amount in [*card.items, *card.charges]]
    assert sum(column) == Decimal(total)
    assert card.within_total[0] == "After a discount of 4.00 USD."
    assert ("Includes 4.00 USD tax." in card.within_total) != tax_is_added


def test_staff_look_up_any_order_and_are_told_whose_it_is(desk):
    add_order("900", "blake@demo.example")
    query = {"conversation": wrote("Hello").id}
    found = desk.get(inbox_url("find_order"), {**query, "number": "order #900"}).text
    assert f"belongs to blake@demo.example, and not to {ALEX}" in found
    assert "Cancel order" in found
    missing = desk.get(inbox_url("find_order"), {**query, "number": "<b>\0"}).text
    assert "No order has the number “&lt;b&gt;”" in missing


def test_queries_do_not_grow_and_a_poll_brings_only_a_version(desk):
    def queries():
        counts = []
        for url in (f"{inbox_url('customer')}?conversation={chat.id}", poll):
            with CaptureQueriesContext(connection) as captured:
                desk.get(url)
            counts.append(len(captured))
        return counts

    def version():
        polled = desk.get(poll).text
        assert "order-card" not in polled
        assert "change-dialog" not in polled
        return re.search(r'polled-version" data-version="(\w+)', polled)[1]

    add_history("901")
    chat = wrote("Hello")
    poll = f"{inbox_url('updates', chat.id)}?seen=0"
    queries()  # which fills the caches
    for_one = queries()
    for number in range(902, 909):
        add_history(str(number))
    assert queries() == for_one
    first = version()
    chat.write("Are you there?")
    assert version() == first
    OrderChange.objects.update(progress="refunded")
    assert version() != first


def test_each_view_checks_the_role(client, desk):
    add_order("900")
    query = f"?conversation={wrote('Hello').id}"
    change = inbox_url("change_order", Order.objects.get().pk, "cancellation")
    urls = [url + query for url in (inbox_url("customer"), inbox_url("find_order"), change)]
    assert {client.get(url).status_code for url in urls} == {302}
    client.force_login(user := hire("new", role=None))
    assert {client.get(url).status_code for url in urls} == {403}
    user.user_permissions.add(Permission.objects.get(codename="view_conversation"))
    assert "Order 900" not in client.get(urls[0]).text
    user.user_permissions.add(Permission.objects.get(codename="view_order"))
    shown = client.get(urls[0]).text
    assert ("Order 900" in shown, "Cancel order" in shown) == (True, False)
    assert client.post(urls[2], {"step": "make"}).status_code == 403
    assert desk.get(inbox_url("customer"), {"ticket": "x"}).status_code == 400
