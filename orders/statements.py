"""The queries of every turn, with their SQL built once.

Django takes several times longer to build a small query than the database takes to answer it.
Everything off that path uses the ORM as it is.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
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
NEEDS_NO_CONVERSION = (
    models.CharField,
    models.TextField,
    models.IntegerField,
    models.BooleanField,
    models.DecimalField,
)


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

    def prefetch(self, parent: Model, relation: str) -> None:
        """So that `parent.relation.all()` gives these rows, as after `prefetch_related`."""
        queryset = getattr(parent, relation).get_queryset()
        queryset._result_cache, queryset._prefetch_done = self.all(), True
        vars(parent).setdefault("_prefetched_objects_cache", {})[relation] = queryset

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
        else:
            self._write_in_constants()
        if not updated:
            self.columns = [column for column, *_ in self.compiler.select]
            self.converters = self.compiler.get_converters(self.columns)

    def _write_in_constants(self) -> None:
        """Or PostgreSQL could keep no plan that uses a partial index."""
        if compose := getattr(connections[DEFAULT_DB_ALIAS].ops, "compose_sql", None):
            self.sql = self.sql.replace("%%", "%%%%") % tuple(
                "%s" if isinstance(each, Slot) else compose("%s", [each]).replace("%", "%%")
                for each in self.parameters
            )
            self.parameters = [each for each in self.parameters if isinstance(each, Slot)]

    def execute(self, values: Sequence[object]) -> int:
        count: int = self._run(values).rowcount
        return count

    def fetch(self, values: Sequence[object]) -> list[Any]:
        if self.sql is None:
            return []
        rows = self._run(values).fetchall()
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
        for name, place in self.compiler.annotation_col_map.items():
            for row, instance in zip(rows, found, strict=True):
                setattr(instance, name, row[place])
        return found

    def _run(self, values: Sequence[object]) -> Any:
        database = connections[DEFAULT_DB_ALIAS]
        filled = [
            for_the_database(each.output_field, values[each.place], database)
            if isinstance(each, Slot)
            else each
            for each in self.parameters
        ]
        return run_prepared(database, self.sql, filled)


def for_the_database(field: Any, value: object, database: Any) -> object:
    if value is None or isinstance(field, NEEDS_NO_CONVERSION):
        return value
    return field.get_db_prep_save(value, database)


def run_prepared(database: Any, sql: str, parameters: Sequence[object]) -> Any:
    """Gives the cursor. For SQL that comes again and again, since the server keeps its plan."""
    cursor = getattr(database, "prepared_cursor", database.cursor)()
    cursor.execute(sql, parameters)
    return cursor
