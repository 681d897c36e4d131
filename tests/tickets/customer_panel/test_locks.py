"""Staff's changes and replies at the same instant neither deadlock nor double anything."""

from concurrent.futures import ThreadPoolExecutor
from threading import current_thread, main_thread

import pytest
from django.db import connection, transaction

from orders import changes
from orders.models import Order, OrderChange
from tests.support.catalogue import (
    unshipped,
    vest,
)
from tests.support.change_dialog import Dialog
from tests.support.races import overlapping, together, wait_until_blocked
from tests.support.shop import NOW
from tests.support.staff import hire, logged_in, open_ticket_form
from tickets import ticketing
from tickets.conversations import services
from tickets.conversations.services import start_conversation
from tickets.customer_panel import staff_changes
from tickets.customer_panel.contact import Contact
from tickets.inbox import ticket_replies
from tickets.models import Ticket

pytestmark = [pytest.mark.django_db, pytest.mark.usefixtures("clock")]


@pytest.mark.both_databases
@pytest.mark.skipif(connection.vendor == "sqlite", reason="SQLite has one writer at a time.")
@pytest.mark.django_db(transaction=True)
def test_a_change_under_way_does_not_hold_up_its_orders_tickets():
    """The change will write to them, so a ticket that waited for it would be a deadlock."""
    unshipped(vest())
    order = Order.objects.get()
    change = order.changes.create(kind="cancellation", customer=order.customer, expires_at=NOW)

    def save_a_ticket():
        connection.cursor().execute("SET lock_timeout = '2s'")
        Ticket.objects.create(issue="Rang us", order=order)

    with transaction.atomic():
        staff_changes.lock(Contact(None), order.pk)
        changes.lock(change.pk)
        together(save_a_ticket)
    assert order.tickets.count() == 1


@pytest.mark.both_databases
@pytest.mark.skipif(connection.vendor == "sqlite", reason="SQLite has one writer at a time.")
@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("order", [("reply", "change"), ("change", "reply")], ids="-".join)
def test_a_reply_and_a_change_at_the_same_instant_share_one_mail_thread(desk, order):
    unshipped(vest())
    ticket = ticketing.create(Ticket(issue="Rang us", order=Order.objects.get()), "a test")
    submit, dialog = (
        open_ticket_form(logged_in(hire("lee")), ticket),
        Dialog(desk, ticket, "cancellation"),
    )
    acts = {
        "reply": lambda: submit(send="open", text="Hello"),
        "change": lambda: dialog.post("make"),
    }
    overlapping(*map(acts.get, order))
    thread = ticket.conversations.get()
    assert (thread.messages.get().text, OrderChange.objects.get().origin) == ("Hello", thread.pk)


@pytest.mark.both_databases
@pytest.mark.skipif(connection.vendor == "sqlite", reason="SQLite has one writer at a time.")
@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("second", ["reply", "change"])
def test_a_thread_that_starts_during_the_wait_for_its_ticket_causes_no_deadlock(
    desk, monkeypatch, second
):
    unshipped(vest())
    ticket = ticketing.create(Ticket(issue="Rang us", order=Order.objects.get()), "a test")
    dialog, (one, two, three) = Dialog(desk, ticket, "cancellation"), map(hire, "abc")
    lock, third = ticketing.lock, []

    def reply(staff):
        fields = {"status": "open", "client_id": staff.username, "seen": 10**9}
        ticket_replies.reply(ticket, staff, "Hello", **fields)

    def lock_and_let_a_third_reply_begin(pk):
        locked = lock(pk)
        if current_thread() is not main_thread() and not third:
            third.append(threads.submit(together, lambda: reply(three)))
            wait_until_blocked(third[0])
        return locked

    monkeypatch.setattr(ticketing, "lock", lock_and_let_a_third_reply_begin)
    acts = {"reply": lambda: reply(two), "change": lambda: dialog.post("make")}
    with ThreadPoolExecutor(1) as threads:
        overlapping(lambda: reply(one), acts[second])
        third[0].result()
    assert ticket.conversations.get().messages.count() + OrderChange.objects.count() == 3


@pytest.mark.both_databases
@pytest.mark.skipif(connection.vendor == "sqlite", reason="SQLite has one writer at a time.")
@pytest.mark.django_db(transaction=True)
def test_a_change_from_a_ticket_locks_its_conversations_before_the_order(desk):
    unshipped(vest())
    order, guests = Order.objects.get(), start_conversation("chat")
    ticket = ticketing.create(Ticket(issue="Rang us", order=order), "a test")
    ticket.conversations.add(guests)
    dialog = Dialog(desk, ticket, "cancellation")
    with ThreadPoolExecutor(1) as thread, transaction.atomic():  # as the guest's run does
        services.lock(guests.pk)
        change = thread.submit(together, lambda: dialog.post("make"))
        wait_until_blocked(change)
        changes.lock_order(order.pk)
    change.result()
    assert OrderChange.objects.get().status == "done"
