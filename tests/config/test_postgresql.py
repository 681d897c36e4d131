"""PgBouncer, and connections that the server drops, as it does when it restarts."""

import time
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest
from django.db import OperationalError, connection

from agent.runtime import runner, runs
from orders.models import Order, ShopPolicy
from tests.support.shop import NOW, Chat

pytestmark = [pytest.mark.both_databases, pytest.mark.django_db(transaction=True)]
DROP = "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = %s"


@pytest.fixture
def admin():
    if connection.vendor != "postgresql":
        pytest.skip("SQLite has no server")
    elsewhere = connection.get_connection_params() | {"dbname": "postgres", "autocommit": True}
    with psycopg.connect(**elsewhere) as other:
        yield other


@pytest.fixture
def drop_connections(admin):
    return lambda: admin.execute(DROP, [connection.settings_dict["NAME"]])


def test_a_pool_full_of_dead_connections_serves_the_next_query(drop_connections):
    connection.close()
    for taken in [connection.pool.getconn() for _ in range(connection.pool.max_size)]:
        connection.pool.putconn(taken)
    drop_connections()
    assert not runs.unheld().exists()


def test_connections_are_tested_once_a_second_while_the_server_is_silent(admin, monkeypatch):
    tests = []
    monkeypatch.setattr(connection, "is_usable", lambda: tests.append(None) or True)
    for seconds, expected in [(3600, 0), (0, 3)]:
        monkeypatch.setattr("config.apps._tested_at", time.monotonic())
        monkeypatch.setattr("config.apps.TEST_SECONDS", seconds)
        for _request in range(3):
            connection.close()
            connection.ensure_connection()
        assert len(tests) == expected


def test_a_query_that_waits_out_an_outage_is_served(admin, drop_connections):
    allow = f"ALTER DATABASE {connection.settings_dict['NAME']} ALLOW_CONNECTIONS "
    with ThreadPoolExecutor() as later:
        connection.close()
        admin.execute(allow + "false")
        drop_connections()
        later.submit(lambda: time.sleep(2.5) or admin.execute(allow + "true"))
        assert not runs.unheld().exists()


def test_a_run_that_lost_its_connection_is_free_at_once(drop_connections, interrupt, shop):
    run = runs.receive(Chat().id, "Where is order 124?", now=NOW)
    interrupt("before", 0, drop_connections)
    runner.work(run.pk)
    assert runs.unheld().get() == run


def test_a_statement_that_loses_its_connection_says_so(drop_connections):
    ShopPolicy.current()
    drop_connections()
    for _attempt in range(2):
        with pytest.raises(OperationalError):
            ShopPolicy.current()
    connection.close()
    assert ShopPolicy.current().pk is None


@pytest.mark.usefixtures("admin", "shop")
def test_behind_a_pooler_nothing_is_left_on_a_connection_between_transactions():
    """PgBouncer gives each transaction any connection."""

    def left():
        kept = "SELECT name FROM pg_prepared_statements UNION SELECT name FROM pg_cursors"
        with connection.cursor() as cursor:
            return cursor.execute(kept).fetchall()

    Chat().say("Where is order 124?")
    assert left() == []
    assert [left() for _ in Order.objects.iterator()] == [[]] * Order.objects.count()
