"""Times the parcel watch over open shipments, of which 100 are in trouble.

python -m benchmarks.parcel_watch [SHIPMENTS ...]    # 10,000 and 100,000 by default
"""

import sys
import time
from datetime import timedelta

from agent.evaluation.scratch import scratch_process

TROUBLED = 100
SCANS = 3  # of each parcel
BATCH = 2000


def fill(shipments: int) -> None:
    from django.utils import timezone

    from orders.models import Customer, Order, Shipment, TrackingEvent

    now, customer = timezone.now(), Customer.objects.create(email="a@example.com")
    seen = now - timedelta(12)
    for start in range(0, shipments, BATCH):
        numbers = range(start, min(start + BATCH, shipments))
        orders = Order.objects.bulk_create(
            Order(number=n, key=n, customer=customer, status="shipped", first_seen_at=seen)
            for n in map(str, numbers)
        )
        due = (now + timedelta(2)).date()
        parcels = Shipment.objects.bulk_create(
            Shipment(
                order=o,
                key=o.key,
                tracking_number=o.key,
                status="in_transit",
                estimated_delivery=due,
            )
            for o in orders
        )
        TrackingEvent.objects.bulk_create(
            TrackingEvent(shipment=parcel, status="in_transit", at=now - timedelta(quiet + scan))
            for number, parcel in zip(numbers, parcels, strict=True)
            for quiet in [9 if number % (shipments // TROUBLED) == 0 else 1]
            for scan in range(SCANS)
        )


def measure(shipments: int) -> str:
    from django.db import connection
    from django.test.utils import CaptureQueriesContext

    from tickets.automation import watch
    from tickets.models import Ticket

    fill(shipments)
    lines = [f"{shipments:,} open shipments"]
    for sweep in ("first", "next"):
        with CaptureQueriesContext(connection) as queries:
            started = time.perf_counter()
            watch.sweep()
            seconds = time.perf_counter() - started
        tickets = Ticket.objects.count()
        lines.append(f"{sweep} sweep: {seconds:.2f} s, {len(queries)} queries, {tickets} tickets")
    return "\n  ".join(lines)


if __name__ == "__main__":
    import config  # noqa: F401  (it names the settings)
    # by a name that the scratch process knows

    for size in map(int, sys.argv[1:] or ["10000", "100000"]):
        with scratch_process() as process:
            print(process.call(measure, size))
