import select
from typing import Any

from django.db.backends.postgresql import base
from django.db.backends.utils import debug_transaction

from config.postgresql.prepared import PreparedCursor


class DatabaseWrapper(base.DatabaseWrapper):
    def get_new_connection(self, conn_params: dict[str, Any]) -> Any:
        """The pool's own check costs a round trip, and sleeps ever longer after each dead one."""
        connection = super().get_new_connection(conn_params)
        while self.pool and _was_hung_up_on(connection):
            connection.close()
            self.pool.putconn(connection)
            connection = super().get_new_connection(conn_params)
        return connection

    def _commit(self) -> None:
        if self.connection is not None:
            with debug_transaction(self, "COMMIT"), self.wrap_database_errors:
                PreparedCursor.of(self.connection).commit()

    def prepared_cursor(self) -> Any:
        self.ensure_connection()
        return self._prepare_cursor(PreparedCursor.of(self.connection))  # type: ignore[attr-defined]


def _was_hung_up_on(idle: Any) -> bool:
    """A server has nothing else to say to an idle connection."""
    watch = select.poll()
    watch.register(idle.fileno(), select.POLLIN)
    return bool(watch.poll(0))
