import select
from typing import Any

from django.db.backends.postgresql import base
from psycopg import Cursor


class DatabaseWrapper(base.DatabaseWrapper):
    def get_new_connection(self, conn_params: dict[str, Any]) -> Any:
        """The pool's own check costs a round trip, and sleeps ever longer after each dead one."""
        connection = super().get_new_connection(conn_params)
        while self.pool and _was_hung_up_on(connection):
            connection.close()
            self.pool.putconn(connection)
            connection = super().get_new_connection(conn_params)
        return connection

    def prepared_cursor(self) -> Any:
        """The server plans each of its statements once. Django's own cursor sends whole texts."""
        self.ensure_connection()
        self.connection.prepare_threshold = 0
        return self._prepare_cursor(Cursor(self.connection))  # type: ignore[attr-defined]


def _was_hung_up_on(idle: Any) -> bool:
    """A server has nothing else to say to an idle connection."""
    watch = select.poll()
    watch.register(idle.fileno(), select.POLLIN)
    return bool(watch.poll(0))
