"""Whether a turn slows as the shop or the conversation grows.

python -m benchmarks.turns.growth
"""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from multiprocessing import Pipe, Process
from multiprocessing.connection import Connection
from statistics import median

from benchmarks.turns.bench import Contender, Turn, bench, deskhand, race, summary

FEW, MANY = 10_000, 1_000_000
TURNS, LONG_CONVERSATIONS = 300, 30

# Copies of demo order 124, each with an item, a parcel and a scan, three to a customer.
FILL = """
INSERT INTO orders_customer (id, email, name, is_demo)
SELECT 100 + n, n || '@example.com', '', false FROM generate_series(0, {orders} / 3) n
ON CONFLICT DO NOTHING;
INSERT INTO orders_order SELECT copy.* FROM orders_order o, generate_series(1, {orders}) n,
  jsonb_populate_record(o, jsonb_build_object(
    'id', 100 + n, 'number', 'N' || n, 'key', 'N' || n, 'customer_id', 100 + n / 3)) copy
WHERE o.key = '124';
INSERT INTO orders_item (order_id, sku, name, quantity)
SELECT 100 + n, '', 'Lamp', 1 FROM generate_series(1, {orders}) n;
INSERT INTO orders_shipment SELECT copy.* FROM orders_shipment s, generate_series(1, {orders}) n,
  jsonb_populate_record(s, jsonb_build_object(
    'id', 100 + n, 'order_id', 100 + n, 'tracking_number', 'T' || n, 'key', 'T' || n)) copy
WHERE s.key LIKE '1ZDEMO124%';
INSERT INTO orders_trackingevent (shipment_id, at, status, location, description)
SELECT 100 + n, now(), 'in_transit', '', '' FROM generate_series(1, {orders}) n;
ANALYZE;
"""


@contextmanager
def shop_with(orders: int) -> Iterator[Contender]:
    """A process and a PostgreSQL of its own, so that two shops can take turns."""
    ours, theirs = Pipe()
    (shop := Process(target=_keep_shop, args=(orders, theirs))).start()
    theirs.close()

    def ask() -> str:
        ours.send(True)
        return ours.recv()

    def get_ready() -> Turn:
        ask()
        return ask

    try:
        yield get_ready
    finally:
        ours.send(False)
        shop.join()


def _keep_shop(orders: int, asker: Connection) -> None:
    with bench():
        from django.db import connection

        with connection.cursor() as cursor:
            cursor.execute(FILL.format(orders=orders))
            cursor.execute("VACUUM")
            cursor.execute("CHECKPOINT")  # or the disk would still be busy with the filling
        turn = None
        while asker.recv():  # by turns, to get a turn ready and to take it
            turn, reply = (None, turn()) if turn else (deskhand(), "")
            asker.send(reply)


def prompt_tokens(turn: int) -> int:
    from agent.models import Step

    deskhand(turn - 1)()
    return Step.objects.latest("pk").input_tokens


def main() -> None:
    with shop_with(FEW) as small, shop_with(MANY) as large:
        few, many = race({"few": small, "many": large}, TURNS).values()
    print(f"{FEW:>9,} orders: {summary(few)}\n{MANY:>9,} orders: {summary(many)}")
    print(f"{median(many) / median(few):.2f} times as long")
    with bench():
        lengths = {n: partial(deskhand, n - 1) for n in (5, 50)}
        fifth, fiftieth = race(lengths, LONG_CONVERSATIONS).values()
        print(f" 5th turn: {summary(fifth)}, {prompt_tokens(5):,} tokens sent")
        print(f"50th turn: {summary(fiftieth)}, {prompt_tokens(50):,} tokens sent")
        print(f"{median(fiftieth) / median(fifth):.2f} times as long")


if __name__ == "__main__":
    main()
