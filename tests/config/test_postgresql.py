"""What happens to connections when PostgreSQL drops them, as it does when it restarts."""

import psycopg
import pytest
from django.db import connection

from agent import runner, runs
from tests.support.shop import NOW, Chat

pytestmark = [pytest.mark.both_databases, pytest.mark.django_db(transaction=True)]
DROP = """
    SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity
    WHERE datname = current_database() AND pid <> pg_backend_pid()"""


@pytest.fixture
def drop_connections():
    if connection.vendor != "postgresql":
        pytest.skip("SQLite has no server")

    def drop():
        with psycopg.connect(**connection.get_connection_params()) as other:
            other.execute(DROP)

    return drop


def test_a_pool_full_of_dead_connections_serves_the_next_query(drop_connections):
    connection.close()
    for taken in [connection.pool.getconn() for _ in range(connection.pool.max_size)]:
        connection.pool.putconn(taken)
    drop_connections()
    assert not runs.unheld().exists()


def test_a_run_that_lost_its_connection_is_free_at_once(drop_connections, interrupt, shop):
    run = runs.receive(Chat().id, "Where is order 124?", now=NOW)
    interrupt("before", 1, drop_connections)
    runner.work(run.pk)
    assert runs.unheld().get() == run
