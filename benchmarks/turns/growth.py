"""Whether a turn slows as the shop or the conversation grows.

python -m benchmarks.turns.growth
"""

from functools import partial
from statistics import median

from benchmarks.turns.bench import bench, deskhand, race, summary

FEW, MANY = 10_000, 1_000_000
TURNS, LONG_CONVERSATIONS = 300, 30

# Copies of demo order 124, each with an item, a parcel and a scan, three to a customer.
FILL = """
INSERT INTO orders_customer (id, email, name, is_demo)
SELECT 100 + n, n || '@example.com', '', false FROM generate_series({low} / 3, {high} / 3) n
ON CONFLICT DO NOTHING;
INSERT INTO orders_order SELECT copy.* FROM orders_order o, generate_series({low}, {high}) n,
  jsonb_populate_record(o, jsonb_build_object(
    'id', 100 + n, 'number', 'N' || n, 'key', 'N' || n, 'customer_id', 100 + n / 3)) copy
WHERE o.key = '124';
INSERT INTO orders_item (order_id, sku, name, quantity)
SELECT 100 + n, '', 'Lamp', 1 FROM generate_series({low}, {high}) n;
INSERT INTO orders_shipment SELECT copy.* FROM orders_shipment s, generate_series({low}, {high}) n,
  jsonb_populate_record(s, jsonb_build_object(
    'id', 100 + n, 'order_id', 100 + n, 'tracking_number', 'T' || n, 'key', 'T' || n)) copy
WHERE s.key LIKE '1ZDEMO124%';
INSERT INTO orders_trackingevent (shipment_id, at, status, location, description)
SELECT 100 + n, now(), 'in_transit', '', '' FROM generate_series({low}, {high}) n;
ANALYZE;
"""


def among_orders(low: int, high: int) -> float:
    from django.db import connection

    with connection.cursor() as cursor:
        cursor.execute(FILL.format(low=low + 1, high=high))
        cursor.execute("CHECKPOINT")  # or the disk would still be busy with the filling
    [times] = race({"Deskhand": deskhand}, TURNS).values()
    print(f"{high:>9,} orders: {summary(times)}")
    return median(times)


def prompt_tokens(turn: int) -> int:
    from agent.models import Step

    deskhand(turn - 1)()
    return Step.objects.latest("pk").input_tokens


with bench():
    few = among_orders(0, FEW)
    fifth, fiftieth = race(
        {n: partial(deskhand, n - 1) for n in (5, 50)}, LONG_CONVERSATIONS
    ).values()
    print(f"{among_orders(FEW, MANY) / few:.2f} times as long")
    print(f" 5th turn: {summary(fifth)}, last request {prompt_tokens(5):,} tokens")
    print(f"50th turn: {summary(fiftieth)}, last request {prompt_tokens(50):,} tokens")
    print(f"{median(fiftieth) / median(fifth):.2f} times as long")
