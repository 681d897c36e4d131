from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from orders.models import Order
from tests.support.automation import history, scan, tick
from tests.support.races import together
from tests.support.shop import ALEX, NOW, Chat, add_order
from tests.support.staff import hire
from tickets import ticketing
from tickets.automation import batches, reminders, watch
from tickets.inbox import actions
from tickets.models import Ticket, TicketRule, TicketSettings

pytestmark = pytest.mark.usefixtures("db", "clock")


def ship(number, email=ALEX, days_ago=0, status="in_transit"):
    at = timezone.now() - timedelta(days_ago)
    events = [{"at": at, "status": status, "location": "Louisville"}]
    parcel = {"tracking_number": f"TRACK{number}", "status": status, "events": events}
    add_order(number, email, placed_at=at, shipments=[parcel])


def write(text, chat=None):
    return (chat or Chat()).say(text, timezone.now())


@pytest.mark.both_databases
@pytest.mark.parametrize("schedulers", [1, 2])
def test_a_parcels_life_is_one_ticket_and_two_mails(
    transactional_db, clock, mailoutbox, schedulers
):
    def pass_days(days):
        clock(days=days)
        for _twice in range(schedulers):
            together(*[tick] * schedulers)

    TicketSettings.objects.create(tell_customers_first=True, normal_hours=1000)
    ship("700")
    pass_days(6)
    assert not Ticket.objects.exists()

    pass_days(1)
    ticket = Ticket.objects.get()
    assert (ticket.trouble, ticket.parcel.tracking_number) == ("stalled", "TRACK700")
    [stalled] = mailoutbox
    assert stalled.to == [ALEX]
    assert "no scan for 7 days" in stalled.body
    assert ticket.number in stalled.body

    assert f"Added to ticket {ticket.number}" in write("Where is order 700?")["reply"]
    pass_days(1)
    scan("700", "in_transit")
    pass_days(1)
    ticket.refresh_from_db()
    assert (ticket.status, len(mailoutbox)) == ("open", 1)
    assert "on its way" in ticket.draft

    scan("700", "delivered")
    pass_days(1)
    pass_days(30)
    assert history(Ticket.objects.get()) == [
        "the parcel watch: opened the ticket",
        "triage: summed it up",
        "customers are told first: wrote to the customer",
        "the customer wrote: added another report of this problem",
        "the parcel watch: saw a change",
        "the parcel watch: saw a change",
        "delivered: wrote to the customer",
        "delivered: changed status from Open to Resolved",
    ]
    assert [mail.to for mail in mailoutbox] == [[ALEX], [ALEX]]
    assert "now recorded as delivered" in mailoutbox[1].body


@pytest.mark.both_databases
def test_each_kind_of_trouble_in_the_demo_shop_gets_a_ticket_and_a_draft(shop, mailoutbox):
    TicketSettings.objects.create(tell_customers_first=True)
    Order.objects.update(first_seen_at=NOW)
    tick()
    tick()
    assert {
        t.order.number: (t.trouble, t.get_priority_display()) for t in Ticket.objects.all()
    } == {
        "123": ("stalled", "Normal"),
        "130": ("late", "Normal"),
        "131": ("lost", "High"),
        "132": ("delivery_failed", "Normal"),
        "133": ("uncollected", "Low"),
        "136": ("returned_to_sender", "High"),
        "137": ("damaged", "High"),
        "142": ("unshipped", "High"),
    }
    assert [t.draft for t in Ticket.objects.all() if t.order.number not in t.draft] == []
    assert not mailoutbox  # all of it began before the import


def test_a_first_import_sets_off_no_flood(clock):
    for number in range(25):
        ship(f"RECENT{number}", days_ago=10)
        ship(f"OLD{number}", days_ago=22 + number, status=["in_transit", "lost"][number % 2])
    watch.sweep(NOW)
    watch.sweep(NOW)
    assert Ticket.objects.count() == 20
    clock(days=1)
    watch.sweep(timezone.now())
    assert (
        Ticket.objects.count() == Ticket.objects.filter(order__key__contains="RECENT").count() == 25
    )


def test_the_daily_limit_and_the_switch_hold(clock):
    desk = TicketSettings.objects.create(watch_parcels=False, watch_daily_limit=2)
    for number in "123":
        ship(number)
    clock(days=8)
    tick()
    assert not Ticket.objects.exists()
    desk.watch_parcels = True
    desk.save()
    tick()
    assert Ticket.objects.count() == 2


def test_healthy_parcels_cost_no_queries():
    def queries():
        with CaptureQueriesContext(connection) as captured:
            watch.sweep(NOW)
        return len(captured)

    ship("1")
    few = queries()
    for number in range(2, 30):
        ship(str(number))
    assert queries() == few


def test_what_staff_resolved_stays_so_until_something_new_goes_wrong(clock):
    ship("700")
    clock(days=8)
    tick()
    ticketing.change(Ticket.objects.get(), hire("support"), status="resolved")
    clock(days=1)
    tick()
    assert Ticket.objects.get().status == "resolved"
    scan("700", "lost")
    tick()
    assert (Ticket.objects.get().status, Ticket.objects.get().trouble) == ("open", "lost")


@pytest.mark.parametrize("the_watch_was_first", [True, False])
def test_a_disputed_delivery_keeps_its_one_ticket_open(clock, the_watch_was_first):
    ship("700")
    clock(days=8)
    tick()
    scan("700", "delivered")
    if the_watch_was_first:
        tick()
        assert Ticket.objects.get().status == "resolved"
    write("Order 700 says delivered but I never got it")
    tick()
    assert (Ticket.objects.get().status, Ticket.objects.get().is_disputed) == ("open", True)


def test_thanks_for_a_delivery_reopens_nothing(clock):
    ship("700", days_ago=8)
    write("Where is order 700?", chat := Chat())
    scan("700", "delivered")
    tick()
    assert "now recorded as delivered" in chat.replies[-1].text
    write("Thanks!", chat)
    assert Ticket.objects.get().status == "resolved"


def test_after_a_takeover_the_watch_says_nothing(clock):
    ship("700", days_ago=8)
    write("Where is order 700?", chat := Chat())
    actions.take_over(chat.conversation, hire("support"))
    scan("700", "delivered")
    tick()
    assert (Ticket.objects.get().status, len(chat.replies)) == ("resolved", 1)


def test_a_split_order_is_resolved_by_its_last_parcel_only():
    events = [{"at": NOW - timedelta(8), "status": "in_transit"}]
    parcels = [{"tracking_number": n, "status": "in_transit", "events": events} for n in "AB"]
    add_order("700", shipments=parcels)
    tick()
    scan("700", "delivered")
    tick()
    assert Ticket.objects.get().status == "open"


def test_a_question_about_a_waiting_parcel_joins_its_ticket():
    ship("700", days_ago=3, status="ready_for_pickup")
    tick()
    write("Where is order 700?", chat := Chat())
    assert list(Ticket.objects.get().conversations.all()) == [chat.conversation]


def test_a_cancelled_order_closes_a_ticket_that_nobody_asked_about():
    add_order("700", status="processing", placed_at=NOW - timedelta(16))
    tick()
    Order.objects.update(status="cancelled")
    tick()
    assert history(Ticket.objects.get())[-1].startswith("the order was cancelled: changed status")


def test_a_stalled_parcel_that_is_then_lost_is_treated_as_lost():
    TicketRule.objects.create(name="Claim", when="parcel_changed", if_trouble="lost", notify=ALEX)
    ship("700", days_ago=8)
    tick()
    scan("700", "lost")
    tick()
    ticket = Ticket.objects.get()
    assert (ticket.trouble, ticket.priority) == ("lost", Ticket.Priority.HIGH)
    assert "rule “Claim”: notified" in history(ticket)


def test_a_parcel_that_is_damaged_and_then_delivered_keeps_its_ticket():
    ship("700", days_ago=8)
    for status in ("in_transit", "damaged", "delivered"):
        tick()
        scan("700", status)
    tick()
    assert Ticket.objects.get().status == "open"


def test_one_order_or_ticket_that_fails_holds_up_no_other(clock, monkeypatch):
    def announce(event, news):
        assert news["order"] not in failing

    monkeypatch.setattr(ticketing, "announce", announce)
    monkeypatch.setattr(batches, "BATCH", 2)
    for days_ago, number in enumerate("1234", 8):
        ship(number, days_ago=days_ago)
    failing = "1"
    watch.sweep(NOW)
    assert Ticket.objects.count() == 3
    failing = "2"
    clock(days=1)
    reminders.escalate_overdue(timezone.now())
    assert Ticket.objects.get(is_escalated=True).order.number == "3"
    failing = "23"
    for number in "234":
        scan(number, "delivered")
    watch.follow_parcels(timezone.now())
    assert Ticket.objects.get(status="resolved").order.number == "4"


def test_a_rule_writes_first_only_when_meant_to_and_never_after_an_import(clock, mailoutbox):
    TicketRule.objects.create(name="Any", reply="We have your message.")
    TicketRule.objects.create(name="Watch", if_source="watch", reply="We are on it.")
    ship("OLD", "old@example.com", days_ago=9)
    ship("NEW")
    clock(days=8)
    tick()
    assert Ticket.objects.count() == 2
    assert [(mail.to, "on it" in mail.body) for mail in mailoutbox] == [([ALEX], True)]
