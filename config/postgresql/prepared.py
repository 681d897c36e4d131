"""Runs a statement in one blocking call to libpq, planned once for each connection.

psycopg's cursor sends, waits and reads in turns, and gives up the interpreter's lock at each.
Among a worker's threads, that costs more than a small query does.
"""

from collections.abc import Sequence
from typing import Any, Self

from psycopg import Connection, Cursor, OperationalError, errors
from psycopg.adapt import PyFormat, Transformer
from psycopg.pq import ConnStatus, ExecStatus, TransactionStatus
from psycopg.pq.abc import PGresult
from psycopg.types.datetime import TimestamptzLoader


class PreparedCursor:
    """As much of a cursor as `orders.statements` uses. Each statement replaces the last's rows."""

    _query = None  # Django's debug log asks for the text with its values, and there is none

    def __init__(self, connection: Connection[Any]) -> None:
        context = Cursor(connection)
        context.adapters.register_loader("timestamptz", TimestamptzLoader)  # Django's is not in C
        self.connection, self.adapt = connection, Transformer(context)
        self.names: dict[object, bytes] = {}

    @classmethod
    def of(cls, connection: Connection[Any]) -> Self:
        if "prepared_cursor" not in (kept := vars(connection)):
            kept["prepared_cursor"] = cls(connection)
        cursor: Self = kept["prepared_cursor"]
        return cursor

    def execute(self, sql: str, parameters: Sequence[object]) -> None:
        server, adapt = self.connection.pgconn, self.adapt
        values: Any = adapt.dump_sequence(parameters, [PyFormat.AUTO] * len(parameters))
        if not self.connection.autocommit and server.transaction_status == TransactionStatus.IDLE:
            self._checked(server.exec_(b"BEGIN"))
        name = self._prepared(sql, adapt.types or ())
        self.result = self._checked(server.exec_prepared(name, values, adapt.formats))
        self.rowcount = self.result.command_tuples

    def fetchall(self) -> list[tuple[Any, ...]]:
        if not self.result.ntuples:
            return []
        self.adapt.set_pgresult(self.result)
        return self.adapt.load_rows(0, self.result.ntuples, tuple)

    def commit(self) -> None:
        if self.connection.pgconn.transaction_status != TransactionStatus.IDLE:
            self._checked(self.connection.pgconn.exec_(b"COMMIT"))

    def _prepared(self, sql: str, types: tuple[int, ...]) -> bytes:
        if (sql, types) not in self.names:
            name = b"deskhand_%d" % len(self.names)
            numbered = sql % tuple(f"${place + 1}" for place in range(len(types)))
            self._checked(self.connection.pgconn.prepare(name, numbered.encode(), types))
            self.names[sql, types] = name
        return self.names[sql, types]

    def _checked(self, result: PGresult) -> PGresult:
        if result.status in (ExecStatus.COMMAND_OK, ExecStatus.TUPLES_OK):
            return result
        if self.connection.pgconn.status == ConnStatus.BAD:
            raise OperationalError(result.get_error_message())
        raise errors.error_from_result(result)
