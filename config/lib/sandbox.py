"""Points one thread's database at a private one in memory, so that its writes reach nothing real.

Inside `Sandbox.use()`, every query and transaction goes to the sandbox, raw SQL included. The one
exception is that the ORM reads the `shared` tables from the real database.
"""

import json
import sqlite3
import threading
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from functools import cache, wraps
from typing import Any, ParamSpec, TypeVar

from django.apps import apps
from django.db import DEFAULT_DB_ALIAS, connections
from django.db.backends.sqlite3.base import DatabaseWrapper
from django.db.models import Model

from config.lib.one_row import cached_settings

P = ParamSpec("P")
T = TypeVar("T")

REAL = "real"  # the real database's alias while a sandbox is in use
COUNTERS = "sqlite_sequence"

_thread = threading.local()


class Outdated(Exception):
    """The saved rows do not fit the tables, because an upgrade has changed those."""


class Sandbox(DatabaseWrapper):
    def __init__(self, saved: str = "", shared: Collection[type[Model]] = ()) -> None:
        """Starts with every table empty, or with the rows that `dump` returned."""
        super().__init__(_settings())
        self.shared = shared
        self.on_idle: Callable[[], None] = lambda: None
        self.inc_thread_sharing()
        self.connect()
        _empty_tables().backup(self.connection)
        self.disable_constraint_checking()  # a row may point at a shared table's
        try:
            self._load(json.loads(saved or "{}"))
        except sqlite3.Error as error:
            self.connection.close()
            raise Outdated from error

    @contextmanager
    def use(self) -> Iterator[None]:
        connections[REAL] = connections[DEFAULT_DB_ALIAS]
        try:
            with _switched_to(self), cached_settings():
                yield
        finally:
            del connections[REAL]

    def dump(self) -> str:
        """Returns all the rows as JSON text."""
        saved = {}
        for table, columns in self._columns().items():
            listed = ", ".join(map(self.ops.quote_name, columns))
            # The plus keeps the driver from turning a column's text into dates.
            plain = "+" + listed.replace(", ", ", +")
            if rows := self.connection.execute(f'SELECT {plain} FROM "{table}"').fetchall():
                saved[table] = {"columns": listed, "rows": rows}
        return json.dumps(saved, ensure_ascii=False, default=lambda data: {"hex": data.hex()})

    def number_after(self, table: type[Model], last: int) -> None:
        """Gives the table's next row an id above `last`."""
        self.connection.execute(
            f"INSERT INTO {COUNTERS} VALUES (?, ?)", [table._meta.db_table, last]
        )

    def close(self) -> None:
        """Code closes its connection before a long wait, which is the time to save the sandbox."""
        self.on_idle()

    def _columns(self) -> dict[str, list[str]]:
        columns: dict[str, list[str]] = {}
        for table, column in self.connection.execute(
            "SELECT t.name, c.name FROM sqlite_master t, pragma_table_info(t.name) c "
            "WHERE t.type = 'table'"
        ):
            columns.setdefault(table, []).append(column)
        return columns

    def _load(self, saved: dict[str, Any]) -> None:
        for table in sorted(saved, key=lambda name: name != COUNTERS):  # an insert adds a counter
            columns, rows = saved[table]["columns"], saved[table]["rows"]
            marks = ", ".join("?" * len(rows[0]))
            self.connection.executemany(
                f'INSERT INTO "{table}" ({columns}) VALUES ({marks})',
                ([bytes.fromhex(v["hex"]) if isinstance(v, dict) else v for v in r] for r in rows),
            )


class Router:
    """Sends the reads of a sandbox's shared tables to the real database."""

    def db_for_read(self, model: type[Model], **hints: object) -> str:
        sandbox = active()
        return REAL if sandbox and model in sandbox.shared else DEFAULT_DB_ALIAS

    def db_for_write(self, model: type[Model], **hints: object) -> str:
        return DEFAULT_DB_ALIAS  # or a row that was read from the real database would go back there

    def allow_relation(self, one: Model, other: Model, **hints: object) -> bool:
        return True


def active() -> Sandbox | None:
    return getattr(_thread, "sandbox", None)


@contextmanager
def outside() -> Iterator[None]:
    """Uses the real database for this block, even if a sandbox is in use."""
    with _switched_to(connections[REAL if active() else DEFAULT_DB_ALIAS]):
        yield


def carried(function: Callable[P, T]) -> Callable[P, T]:
    """Wraps a function that another thread will call, so that it stays in this thread's sandbox."""
    if (sandbox := active()) is None:
        return function

    @wraps(function)
    def inside(*args: P.args, **kwargs: P.kwargs) -> T:
        with sandbox.use():
            return function(*args, **kwargs)

    return inside


@contextmanager
def _switched_to(database: Any) -> Iterator[None]:
    before = connections[DEFAULT_DB_ALIAS], active()
    connections[DEFAULT_DB_ALIAS] = database
    _thread.sandbox = database if isinstance(database, Sandbox) else None
    try:
        yield
    finally:
        connections[DEFAULT_DB_ALIAS], _thread.sandbox = before


def _settings() -> dict[str, Any]:
    memory = {DEFAULT_DB_ALIAS: {"ENGINE": "django.db.backends.sqlite3", "NAME": ":memory:"}}
    filled: dict[str, Any] = connections.configure_settings(memory)[DEFAULT_DB_ALIAS]
    return filled


@cache
def _empty_tables() -> sqlite3.Connection:
    database = DatabaseWrapper(_settings())
    with _switched_to(database):
        create_tables()
    made: sqlite3.Connection = database.connection
    return made


def create_tables() -> None:
    """Creates every model's table in an empty database, which is far quicker than migrating."""
    database = connections[DEFAULT_DB_ALIAS]
    with database.schema_editor() as editor:
        for model in apps.get_models():
            if model._meta.can_migrate(database):
                editor.create_model(model)
