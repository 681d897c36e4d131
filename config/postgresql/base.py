import select
from typing import Any

from django.db.backends.postgresql import base


class DatabaseWrapper(base.DatabaseWrapper):
    def get_new_connection(self, conn_params: dict[str, Any]) -> Any:
        """The pool's own check costs a round trip, and sleeps ever longer after each dead one."""
        connection = super().get_new_connection(conn_params)
        while self.pool and _was_hung_up_on(connection):
            connection.close()
            self.pool.putconn(connection)
            connection = super().get_new_connection(conn_params)
        return connection

    def chunked_cursor(self) -> Any:
        """A pooler such as PgBouncer loses a server's cursor when its transaction ends."""
        if self.in_atomic_block or not self._is_behind_a_pooler():
            return super().chunked_cursor()
        return self.cursor()

    def _is_behind_a_pooler(self) -> bool:
        """A pooler makes up the process id that it greets a client with."""
        with self.cursor() as cursor:
            cursor.execute("SELECT pg_backend_pid()")
            return bool(cursor.fetchone()[0] != self.connection.info.backend_pid)


def _was_hung_up_on(idle: Any) -> bool:
    """A server has nothing else to say to an idle connection."""
    watch = select.poll()
    watch.register(idle.fileno(), select.POLLIN)
    return bool(watch.poll(0))
