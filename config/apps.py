from typing import Any

from django.apps import AppConfig
from django.db.backends.signals import connection_created
from django.db.models import CharField, TextField

from config.lib.querysets import ContainsInAnyCase


class ProjectConfig(AppConfig):
    name = "config"

    def ready(self) -> None:
        connection_created.connect(replace_dead_connections)
        CharField.register_lookup(ContainsInAnyCase)
        TextField.register_lookup(ContainsInAnyCase)


def replace_dead_connections(connection: Any, **_: object) -> None:
    """After PostgreSQL restarts, replace all of the pool's connections when the first is met.

    CONN_HEALTH_CHECKS pauses ever longer after each dead one, and times out on a full pool.
    """
    if getattr(connection, "pool", None) and not connection.is_usable():
        connection.close()
        connection.pool.check()
        connection.ensure_connection()
