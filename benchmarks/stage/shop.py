"""The deployment, with invented customers who each have orders of their own."""

import json
import secrets
import statistics
import tempfile
import time
from collections.abc import Container, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

import jwt
import psycopg
from psycopg.rows import namedtuple_row

from tests.support.deployment import Deployment, deployment
from tests.support.servers import free_port

Row = Any  # a named tuple of a query's columns

LOGIN_SECRET, STAFF_PASSWORD = secrets.token_hex(32), secrets.token_hex(16)
STOCK = """
from django.core.management import call_command
call_command("import_orders", {orders!r})
DeskSettings.objects.create(daily_token_budget=10**12)  # checked in each turn, but never spent
User.objects.create_superuser("staff", password={password!r})
"""


@dataclass(frozen=True)
class Customer:
    number: int

    @property
    def email(self) -> str:
        return f"customer{self.number}@shop.example"

    @property
    def login(self) -> str:
        return jwt.encode({"email": self.email, "exp": time.time() + 3600}, LOGIN_SECRET, "HS256")

    @property
    def moving(self) -> str:
        return str(100_000 + self.number)

    @property
    def stalled(self) -> str:
        return str(200_000 + self.number)

    @property
    def unshipped(self) -> str:
        return str(300_000 + self.number)

    @property
    def second_moving(self) -> str:
        return str(400_000 + self.number)

    def second_order(self) -> dict[str, Any]:
        clock = {"sku": "CLOCK", "name": "Wall clock", "quantity": 1, "unit_price": "59.90"}
        return {**self._order(self.second_moving, days=3, last_scan=1), "items": [clock]}

    def orders(self, troubled: bool) -> Iterator[dict[str, Any]]:
        yield self._order(self.moving, days=2, last_scan=1)
        yield self._order(self.unshipped, days=1)
        if troubled:
            yield self._order(self.stalled, days=14, last_scan=12)

    def _order(self, number: str, days: int, last_scan: int | None = None) -> dict[str, Any]:
        now = datetime.now(UTC)
        order = {
            "number": number,
            "placed_at": (now - timedelta(days)).isoformat(),
            "status": "shipped" if last_scan else "processing",
            "currency": "USD",
            "total": "59.90",
            "customer": {"email": self.email, "name": f"Customer {self.number}"},
            "items": [{"sku": "LAMP", "name": "Desk lamp", "quantity": 1, "unit_price": "59.90"}],
        }
        if last_scan:
            scan = {"at": (now - timedelta(last_scan)).isoformat(), "status": "in_transit"}
            parcel = {"carrier": "UPS", "tracking_number": f"1Z{number:0>16}", "events": [scan]}
            order["shipments"] = [{**parcel, "status": "in_transit"}]
        return order


@contextmanager
def open_shop(
    customers: int,
    troubled: Container[int] = (),
    durable: bool = True,
    folder: Path | None = None,
    **settings: str,
) -> Iterator[Deployment]:
    """Every service is up. `troubled` customers also have a parcel that has stalled."""
    model_port = free_port()
    settings = {
        "OPENAI_BASE_URL": f"http://127.0.0.1:{model_port}/v1",
        "DESKHAND_LOGIN_SECRET": LOGIN_SECRET,
        **settings,
    }
    with (
        tempfile.TemporaryDirectory() as scratch,
        deployment(folder := folder or Path(scratch), durable, **settings) as shop,
    ):
        shop.model_port, orders = model_port, folder / "orders.jsonl"
        theirs = (each for n in range(customers) for each in Customer(n).orders(n in troubled))
        orders.write_text("".join(f"{json.dumps(order)}\n" for order in theirs))
        shop.start("web", "chat", "background", "beat")
        script = STOCK.format(orders=str(orders), password=STAFF_PASSWORD)
        stocked = shop.run(["deskhand", "shell", "--command", script])
        assert stocked.returncode == 0, stocked.stderr
        shop.wait_until_healthy(*shop.containers)
        yield shop


def connect(shop: Deployment) -> psycopg.Connection:
    return psycopg.connect(shop.postgresql.url, row_factory=namedtuple_row, autocommit=True)


def rows(shop: Deployment, query: str, *parameters: object) -> list[Row]:
    with connect(shop) as database:
        return database.execute(query, parameters or None).fetchall()


def seconds_to_stored_reply(shop: Deployment, sent_at: dict[str, float]) -> list[float]:
    """From sending each message to the commit of its reply. `sent_at` is by client id."""
    query = """
        SELECT asked.client_id, pg_xact_commit_timestamp(reply.xmin) FROM agent_run
        JOIN tickets_message asked ON asked.id = message_id
        JOIN tickets_message reply ON reply.id = reply_id"""
    stored_at = dict(rows(shop, query))
    return [stored_at[client_id].timestamp() - at for client_id, at in sent_at.items()]


def percentile(values: list[float], rank: int) -> float:
    return statistics.quantiles(values, n=100, method="inclusive")[rank - 1]


def spread(seconds: list[float]) -> str:
    p50, p95 = (percentile(seconds, rank) * 1000 for rank in (50, 95))
    return f"p50 {p50:,.0f} ms, p95 {p95:,.0f} ms, of {len(seconds):,}"
