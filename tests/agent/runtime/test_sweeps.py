"""The sweeps, when what they do fails, and when there is much behind them."""

import pytest
from django.db import OperationalError, connection, transaction

from agent.review.dashboard import health
from agent.runtime import events, runs
from config.lib import jobs
from orders.models import Event, Outage
from tickets import ticketing
from tickets.automation import batches
from tickets.models import Ticket

pytestmark = pytest.mark.django_db
KIND = Event.Kind.HANDED_BACK


def keep_failing(clock):
    """The number of tries in the first minute, and in a day."""
    Event.objects.create(kind=KIND, subject="7")
    tries, counts = [], []

    def fail(subject, now):
        tries.append(subject)
        raise ValueError("alex@demo.example")

    for seconds in (3, 3600):
        for _sweep in range(20):
            events.consume(handlers={KIND: fail})
            clock(seconds=seconds)
        counts.append(len(tries))
    return counts


def test_a_failing_event_backs_off_gives_up_and_is_shown_to_staff(clock):
    assert (keep_failing(clock), Event.objects.get().state) == ([2, 6], "Given up")
    events.report_failures()
    [trouble] = health.check().problems
    assert "given up" in trouble.cause
    assert "handed back" in trouble.cause
    assert "alex" not in trouble.cause
    clock(days=7)
    jobs.delete_expired()
    events.report_failures()
    assert (Event.objects.count(), Outage.objects.count()) == (0, 0)


def test_an_event_that_was_given_up_is_tried_after_a_restart(clock):
    keep_failing(clock)
    events.report_failures()
    events.try_given_up_again()
    handled = []
    events.consume(handlers={KIND: lambda subject, now: handled.append(subject)})
    events.report_failures()
    assert (handled, Outage.objects.exists()) == (["7"], False)


def test_a_locked_database_skips_one_ticket_and_the_sweep_goes_on(monkeypatch):
    _, second = (ticketing.create(Ticket(issue=issue), "a test") for issue in "ab")
    atomic, seen = transaction.atomic, []

    def locked_once():
        monkeypatch.setattr(transaction, "atomic", atomic)
        raise OperationalError("database is locked")

    monkeypatch.setattr(transaction, "atomic", locked_once)
    batches.for_each(Ticket.objects.all(), seen.append)
    assert seen == [second]


@pytest.mark.skipif(connection.vendor != "sqlite", reason="It reads SQLite's plan.")
@pytest.mark.parametrize("choose", ["filter", "exclude"])
def test_a_sweep_reads_only_the_unfinished_runs(choose):
    unheld = getattr(runs.unheld(), choose)(conversation=None)
    assert "unfinished_runs" in unheld.order_by("created_at")[:9].explain()
