import time
from multiprocessing.connection import wait
from typing import Any

from django.apps import AppConfig
from django.db.backends.signals import connection_created
from django.db.models import CharField, TextField

from config.lib.querysets import ContainsInAnyCase, EqualInAnyCase

TEST_SECONDS = 1

_tested_at = 0.0


class ProjectConfig(AppConfig):
    name = "config"

    def ready(self) -> None:
        connection_created.connect(replace_dead_connections)
        for field in (CharField, TextField):
            field.register_lookup(ContainsInAnyCase)
            field.register_lookup(EqualInAnyCase)


def replace_dead_connections(connection: Any, **_: object) -> None:
    """After PostgreSQL restarts, replace all of the pool's connections when the first is met.

    CONN_HEALTH_CHECKS pauses ever longer after each dead one, and times out on a full pool. It also
    costs every request a query. A server that hangs up makes the socket readable, so only that
    calls for a test at once. A network that drops connections silently is noticed within a second.
    """
    global _tested_at
    if not getattr(connection, "pool", None):
        return
    if time.monotonic() - _tested_at < TEST_SECONDS and not wait([connection.connection], 0):
        return
    _tested_at = time.monotonic()
    if not connection.is_usable():
        connection.close()
        connection.pool.check()
        connection.ensure_connection()
