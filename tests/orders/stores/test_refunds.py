"""A refund that staff issue is paid once or left to them, whatever goes wrong on the way."""

import itertools
from contextlib import suppress
from datetime import timedelta
from decimal import Decimal
from uuid import uuid4

import pytest
from django.db import connection
from django.utils import timezone

from config.lib import http, outages
from orders.changes import progress
from orders.models import Event, Order, OrderChange, Outage, StoreRefund
from orders.stores import refunds
from orders.stores.platform import Platform
from orders.stores.woocommerce.client import WooCommerce
from tests.orders.stores.acting import make_due, sync, woocommerce_only
from tests.support.races import together

pytestmark = woocommerce_only
ALL_ATTEMPTS = len(StoreRefund.RETRY_MINUTES) + 1


class Crash(BaseException):
    """No handler catches it, as when the process is killed."""


def returned(fake, number=1001):
    """Agree to the return of one of an order's two mugs."""
    if number not in fake.orders:
        fake.add(number)
        fake.ship(number)
        sync()
    order, now = Order.objects.get(key=number), timezone.now()
    return OrderChange.objects.create(
        order=order,
        customer=order.customer,
        origin=uuid4(),
        kind="return",
        resolution="refund",
        status="done",
        progress="approved",
        amount=20,
        items=[{"name": "Mug", "sku": "MUG", "quantity": 1, "unit_price": "20", "paid": "20"}],
        expires_at=now,
        confirmed_at=now - timedelta(hours=1),
    )


@pytest.fixture
def change(fake, store):
    store.set(writes_back=True)
    return returned(fake)


@pytest.fixture
def click(django_user_model):
    staff = django_user_model.objects.create(username="sam")
    return lambda change, amount="20": progress.issue_refund(change.pk, staff, Decimal(amount))


def work(times=1):
    for _ in range(times):
        make_due(StoreRefund)
        refunds.pay_due()


def outcome(change):
    """Return the change's progress, and how often the customer and staff were told."""
    change.refresh_from_db()
    events = Event.objects.filter(subject=str(change.pk))
    kinds = (Event.Kind.CHANGE_DECIDED, Event.Kind.CHANGE_NEEDS_STAFF)
    return change.progress, *(events.filter(kind=kind).count() for kind in kinds)


PAID, LEFT_TO_STAFF = ("refunded", 1, 0), ("approved", 0, 1)


def test_only_a_click_pays_and_the_order_then_shows_it(fake, change, click):
    work()
    assert fake.paid_out == []
    click(change)
    work(2)
    assert (fake.paid_out, outcome(change)) == (["20.00"], PAID)
    assert change.order.refunds.get().amount == 20


def test_a_crash_before_any_request_or_write_never_pays_twice(fake, change, click, monkeypatch):
    steps_left, request, endings = [-1], http.request, []

    def step():
        steps_left[0] -= 1
        if steps_left[0] == -1:
            raise Crash

    def query(execute, sql, *rest):
        if not sql.startswith("SELECT") and ("storerefund" in sql or "orderchange" in sql):
            step()
        return execute(sql, *rest)

    monkeypatch.setattr(http, "request", lambda *args, **kw: step() or request(*args, **kw))
    for point in itertools.count():
        change = returned(fake, 2000 + point)
        click(change)
        fake.paid_out.clear()
        steps_left[0] = point
        with suppress(Crash), connection.execute_wrapper(query):
            refunds.pay_due()
        has_crashed, steps_left[0] = steps_left[0] < 0, -1
        work()
        StoreRefund.objects.update(attempts=ALL_ATTEMPTS)  # the later attempts repeat that one
        work()
        endings.append((len(fake.paid_out), outcome(change)))
        assert not progress.may_issue_refund(change)
        fake.orders.clear()
        if not has_crashed:
            break
    # A crash between the mark and the request cannot be told from a lost request.
    assert set(endings) == {(1, PAID), (0, LEFT_TO_STAFF)}
    assert len(endings) > 15


@pytest.mark.parametrize(("fault", "writes"), [("hang up", 1), ("busy", 2)])
def test_it_is_sent_again_only_if_the_store_surely_did_nothing(fake, change, click, fault, writes):
    fake.write_faults.append(fault)
    click(change)
    work(3)
    assert (fake.writes, fake.paid_out, outcome(change)) == (writes, ["20.00"], PAID)


@pytest.mark.parametrize("answered", range(5))
def test_a_read_that_fails_is_tried_again(fake, change, click, answered):
    fake.faults.extend([None] * answered + ["broken"])
    click(change)
    work(2)
    assert (fake.paid_out, outcome(change)) == (["20.00"], PAID)


def test_an_unknown_outcome_is_never_sent_again(fake, change, click):
    fake.write_faults.append("broken")
    click(change)
    work()
    assert StoreRefund.objects.get().try_again()
    work(ALL_ATTEMPTS + 1)
    job = StoreRefund.objects.get()
    assert (fake.writes, outcome(change), job.try_again()) == (1, LEFT_TO_STAFF, False)
    assert "status 503" in job.error
    with pytest.raises(progress.NotPossible):
        click(change)


@pytest.mark.parametrize("is_clicked_again", [False, True])
def test_a_restored_backup_finds_the_refund_that_was_paid(fake, change, click, is_clicked_again):
    click(change)
    fake.refund(1001, "15.00", reason=f"Ref. {change.pk}")
    if is_clicked_again:
        StoreRefund.objects.all().delete()
        click(change, "18")
    Outage.report(outages.HOLD, outages.HOLD_CAUSE)
    work()
    assert StoreRefund.objects.get().attempts == 0
    Outage.clear(outages.HOLD)
    work()
    assert (fake.writes, outcome(change), StoreRefund.objects.get().amount) == (0, PAID, 15)


@pytest.mark.both_databases
@pytest.mark.django_db(transaction=True)
def test_workers_that_start_together_pay_once(fake, change, click):
    click(change)
    together(*[refunds.pay_due] * 3)
    assert (fake.writes, outcome(change)) == (1, PAID)


@pytest.mark.parametrize(
    ("may_write", "paid", "ending"), [(True, ["20.00"], PAID), (False, [], LEFT_TO_STAFF)]
)
def test_a_stalled_worker_sends_nothing(fake, change, click, monkeypatch, may_write, paid, ending):
    check = refunds._check

    def stall(*args):
        check(*args)
        monkeypatch.setattr(refunds, "_check", check)
        fake.may_write = may_write
        work()
        fake.may_write = True

    monkeypatch.setattr(refunds, "_check", stall)
    click(change)
    work()
    job = StoreRefund.objects.get()
    assert (fake.paid_out, outcome(change), bool(job.error)) == (paid, ending, not may_write)


def test_a_refund_that_staff_had_not_seen_stops_it_until_they_click_again(fake, change, click):
    click(change)
    fake.refund(1001, "5.00")
    work(2)
    assert (fake.writes, outcome(change)) == (0, LEFT_TO_STAFF)
    assert "another refund, of 5.00 USD" in StoreRefund.objects.get().error
    click(change)
    work()
    assert fake.paid_out == ["20.00"]


def test_an_older_refund_and_another_changes_do_not_stop_it(fake, change, click):
    other = returned(fake)
    click(change, "10")
    click(other, "12")
    fake.refund(1001, "5.00", "2026-03-02T09:00:00")
    work()
    assert (fake.paid_out, outcome(change), outcome(other)) == (["10.00", "12.00"], PAID, PAID)


@pytest.mark.parametrize("first", [0, 1])
def test_a_refund_settles_its_own_change_and_not_an_equal_one(fake, change, click, first):
    both = [change, returned(fake)]
    click(both[first])
    work()
    sync()
    assert (outcome(both[first]), outcome(both[1 - first])) == (PAID, ("approved", 0, 0))


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"total": "15.00"}, "only 15.00 USD left"),
        ({"date_paid_gmt": None}, "only 0.00 USD left"),
        ({"payment_method": "bacs"}, "cannot pay refunds"),
        ({"payment_method": "removed"}, "cannot pay refunds"),
        ({"payment_method": ""}, "cannot pay refunds"),
        ({"currency": "EUR"}, "in EUR, not USD"),
        ({"status": "processing", "total": "20.00", "meta_data": []}, "has not shipped"),
    ],
)
def test_what_the_store_cannot_pay_is_refused_unsent(fake, change, click, fields, reason):
    click(change)
    fake.edit(1001, **fields)
    work()
    job = StoreRefund.objects.get()
    assert (fake.writes, job.sent_at, outcome(change)) == (0, None, LEFT_TO_STAFF)
    assert reason in job.error


def test_a_gateways_error_reaches_staff_at_once_and_allows_no_second_click(fake, change, click):
    fake.gateway_error = "The request timed out."
    click(change)
    work()
    assert (outcome(change), progress.may_issue_refund(change)) == (LEFT_TO_STAFF, False)
    assert "It says: The request timed out." in StoreRefund.objects.get().error


def test_a_recorded_refund_that_moved_no_money_is_not_paid(fake, change, click):
    click(change)
    fake.refund(1001, "20.00", reason=f"Ref. {change.pk}", is_paid=False)
    work(ALL_ATTEMPTS)
    sync()
    assert (fake.writes, outcome(change)) == (0, LEFT_TO_STAFF)
    assert StoreRefund.objects.get().error == refunds.UNPAID


def test_switching_changes_off_stops_a_waiting_refund(fake, store, change, click):
    click(change)
    store.set(writes_back=False)
    work()
    assert (fake.writes, outcome(change)) == (0, LEFT_TO_STAFF)


def test_a_kind_of_store_with_no_refunds_leaves_them_to_staff(change, click, monkeypatch):
    monkeypatch.setattr(WooCommerce, "refunds", Platform.refunds)
    click(change)
    work()
    assert outcome(change) == LEFT_TO_STAFF
    assert "cannot issue a refund" in StoreRefund.objects.get().error
