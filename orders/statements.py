"""The queries of every turn, with their SQL built once.

Django takes several times longer to build a small query than the database takes to answer it.
Everything off that path uses the ORM as it is.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from typing import Any, Generic, ParamSpec, TypeVar
from uuid import UUID

from django.core.exceptions import EmptyResultSet
from django.db import DEFAULT_DB_ALIAS, connections, models
from django.db.models import Expression, Model, QuerySet
from django.db.models.query import get_related_populators
from django.db.models.sql import UpdateQuery

M = TypeVar("M", bound=Model)
P = ParamSpec("P")

FIELDS: dict[type, Any] = {
    UUID: models.UUIDField,
    datetime: models.DateTimeField,
    int: models.BigIntegerField,
    str: models.TextField,
}


class statement(Generic[P, M]):
    """Decorates a function that returns a queryset.

    The function runs once, with placeholders for its arguments, so it may only pass them on to
    filters. They are of the types in FIELDS, tuples of those, or None.
    """

    def __init__(self, build: Callable[P, QuerySet[M, Any]]) -> None:
        self.build: Callable[..., QuerySet[M, Any]] = build
        self.compiled: dict[object, Compiled] = {}

    def __call__(self, *values: P.args, **_: P.kwargs) -> "Bound[M]":
        return Bound(self, values)


@dataclass(frozen=True)
class Bound(Generic[M]):
    statement: statement[..., M]
    values: tuple[Any, ...]

    def rows(self) -> list[Any]:
        """For a queryset that ends in `values_list`."""
        return self._compiled().fetch(self._flat())

    def all(self) -> list[M]:
        compiled = self._compiled()
        return compiled.instances(compiled.fetch(self._flat()))

    def first(self) -> M | None:
        return next(iter(self.all()), None)

    def update(self, **fields: object) -> int:
        """A foreign key is set by its id."""
        return self._compiled(tuple(fields)).execute([*self._flat(), *fields.values()])

    def _flat(self) -> list[object]:
        nested = (value if isinstance(value, tuple) else [value] for value in self.values)
        return [value for values in nested for value in values if value is not None]

    def _compiled(self, updated: tuple[str, ...] = ()) -> "Compiled":
        shape = tuple(tuple(map(type, v)) if isinstance(v, tuple) else type(v) for v in self.values)
        known = self.statement.compiled
        if (shape, updated) not in known:
            places = iter(range(len(self._flat()) + len(updated)))
            queryset = self.statement.build(*(_slots(value, places) for value in self.values))
            known[shape, updated] = Compiled(queryset, updated, places)
        return known[shape, updated]


class Slot(Expression):
    def __init__(self, place: int, field: "models.Field[Any, Any]") -> None:
        super().__init__(field)
        self.place = place

    def as_sql(self, *_: Any, **__: Any) -> Any:
        return "%s", [self]


def _slots(value: object, places: Iterator[int]) -> object:
    if isinstance(value, tuple):
        return tuple(_slots(each, places) for each in value)
    if value is None:
        return None
    return Slot(next(places), next(f() for kind, f in FIELDS.items() if isinstance(value, kind)))


class Compiled:
    def __init__(
        self, queryset: QuerySet[Any, Any], updated: Sequence[str], places: Iterator[int]
    ) -> None:
        query: Any = queryset.query
        if updated:
            query = query.chain(UpdateQuery)
            fields = map(query.get_meta().get_field, updated)
            query.add_update_values({f.name: Slot(next(places), f) for f in fields})
        self.compiler = query.get_compiler(DEFAULT_DB_ALIAS)
        try:
            self.sql, self.parameters = self.compiler.as_sql()
        except EmptyResultSet:
            self.sql = None
        if not updated:
            self.columns = [column for column, *_ in self.compiler.select]
            self.converters = self.compiler.get_converters(self.columns)

    def execute(self, values: Sequence[object]) -> int:
        with connections[DEFAULT_DB_ALIAS].cursor() as cursor:
            cursor.execute(self.sql, self._filled(values))
            count: int = cursor.rowcount
        return count

    def fetch(self, values: Sequence[object]) -> list[Any]:
        if self.sql is None:
            return []
        with connections[DEFAULT_DB_ALIAS].cursor() as cursor:
            cursor.execute(self.sql, self._filled(values))
            rows = cursor.fetchall()
        return list(self.compiler.apply_converters(rows, self.converters))

    def instances(self, rows: list[Any]) -> list[Any]:
        if not rows:
            return []
        about = self.compiler.klass_info
        own = about["select_fields"]
        names = [self.columns[place].target.attname for place in own]
        found = [about["model"].from_db(DEFAULT_DB_ALIAS, names, row[: len(own)]) for row in rows]
        populators: Any = get_related_populators  # its stub is that of a later Django
        for related in populators(about, self.compiler.select, DEFAULT_DB_ALIAS):
            for row, instance in zip(rows, found, strict=True):
                related.populate(row, instance)
        return found

    def _filled(self, values: Sequence[object]) -> list[Any]:
        connection = connections[DEFAULT_DB_ALIAS]
        return [
            each.output_field.get_db_prep_save(values[each.place], connection)
            if isinstance(each, Slot)
            else each
            for each in self.parameters
        ]


def insert(row: M) -> M:
    """As `save` does for a new row whose model has no `save` of its own."""
    connection = connections[DEFAULT_DB_ALIAS]
    sql, fields = _insert_sql(type(row))
    values = [f.get_db_prep_save(f.pre_save(row, True), connection) for f in fields]
    with connection.cursor() as cursor:
        cursor.execute(sql, values)
        if row.pk is None:
            row.pk = cursor.fetchone()[0] if cursor.description else cursor.lastrowid
    row._state.adding, row._state.db = False, DEFAULT_DB_ALIAS
    return row


@cache
def _insert_sql(model: type[Model]) -> "tuple[str, list[models.Field[Any, Any]]]":
    connection, meta = connections[DEFAULT_DB_ALIAS], model._meta
    quote = connection.ops.quote_name
    fields = [f for f in meta.concrete_fields if f is not meta.auto_field and not f.generated]
    columns = ", ".join(quote(str(field.column)) for field in fields)
    sql = (
        f"INSERT INTO {quote(meta.db_table)} ({columns}) VALUES ({', '.join(['%s'] * len(fields))})"
    )
    wants_id = meta.auto_field and connection.features.can_return_columns_from_insert
    return sql + (" RETURNING id" if wants_id else ""), fields
