"""The background tasks, run by hand on a clock that a test moves."""

from datetime import timedelta

import pytest
import time_machine
from django.utils import timezone

from agent.runtime import events, runner, runs
from orders.models import Shipment
from orders.records import ShipmentRecord
from orders.records.saving import save_tracking
from tests.support.shop import NOW
from tickets.automation import reminders, watch
from tickets.mail import outbox


@pytest.fixture
def clock():
    with time_machine.travel(NOW, tick=False) as traveller:
        yield lambda **time: traveller.shift(timedelta(**time))


def work_off():
    """What the background worker's sweeps do about events, runs and mail."""
    events.consume(handlers=events.IN_THE_BACKGROUND)
    for run in runs.unheld():
        runner.work(run.pk)
    outbox.deliver_due()


def tick():
    watch.sweep()
    reminders.sweep()
    work_off()


def scan(number, status, location="Memphis"):
    event = {"at": timezone.now(), "status": status, "location": location}
    report = ShipmentRecord.model_validate({"status": status, "events": [event]})
    save_tracking(Shipment.objects.filter(order__number=number).last(), report)


def history(ticket):
    return [f"{event.staff or event.cause}: {event}" for event in ticket.history.all()]
