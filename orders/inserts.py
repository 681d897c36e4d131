"""Inserts for imports and for every turn, where building Django's own costs more than the write.

They call no `save` and set no `auto_now` field.
"""

from collections.abc import Sequence
from functools import cache
from itertools import chain
from operator import attrgetter
from typing import Any, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections, models

from orders.statements import NEEDS_NO_CONVERSION, for_the_database, run_prepared

M = TypeVar("M", bound=models.Model)

MAX_PARAMETERS = 30_000  # SQLite takes 32,766


def insert(row: M) -> M:
    [(row_id,)] = _insert_one(row, "RETURNING id").fetchall()
    if row._meta.auto_field:
        row.pk = row_id
    row._state.adding, row._state.db = False, DEFAULT_DB_ALIAS
    return row


def insert_unless_there(row: models.Model) -> None:
    _insert_one(row, "ON CONFLICT DO NOTHING")


def insert_all(table: type[models.Model], rows: Sequence[Any]) -> None:
    """Add whatever has the table's fields, and give each its id. Its parent may be as new."""
    database = connections[DEFAULT_DB_ALIAS]
    start, marks, fields = _layout(table)
    size = MAX_PARAMETERS // len(fields)
    for first in range(0, len(rows), size):
        some = rows[first : first + size]
        columns = [_column(field, some, database) for field in fields]
        with database.cursor() as cursor:
            cursor.execute(
                f"{start} {', '.join([marks] * len(some))} RETURNING id",
                list(chain.from_iterable(zip(*columns, strict=True))),
            )
            # Ids rise in the order of the values, whatever order they are returned in.
            ids = sorted(cursor.fetchall())
        if table._meta.auto_field:
            for row, (pk,) in zip(some, ids, strict=True):
                row.pk = pk


def _insert_one(row: models.Model, ending: str) -> Any:
    database = connections[DEFAULT_DB_ALIAS]
    start, marks, fields = _layout(type(row))
    values = [for_the_database(each, getattr(row, each.attname), database) for each in fields]
    return run_prepared(database, f"{start} {marks} {ending}", values)


@cache
def _layout(table: type[models.Model]) -> tuple[str, str, list[Any]]:
    meta, quote = table._meta, connections[DEFAULT_DB_ALIAS].ops.quote_name
    fields = [each for each in meta.fields if each is not meta.auto_field and not each.generated]
    columns = ", ".join(quote(str(each.column)) for each in fields)
    marks = ", ".join(["%s"] * len(fields))
    return f"INSERT INTO {meta.db_table} ({columns}) VALUES", f"({marks})", fields


def _column(field: Any, rows: Sequence[Any], database: Any) -> list[object]:
    """`bulk_create` asks each value what it is. This asks each column."""
    values = list(map(attrgetter(field.attname), rows))
    if field.is_relation:
        pairs = zip(values, rows, strict=True)
        values = [pk or getattr(getattr(row, field.name), "pk", None) for pk, row in pairs]
        field = field.target_field
    if isinstance(field, NEEDS_NO_CONVERSION):
        return values
    if isinstance(field, models.DateTimeField):
        return list(map(database.ops.adapt_datetimefield_value, values))
    return [field.get_db_prep_save(value, database) for value in values]
