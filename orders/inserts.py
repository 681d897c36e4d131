"""`bulk_create` spends most of its time asking each value what it is. This asks each column."""

from collections.abc import Sequence
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connections, models

MAX_PARAMETERS = 30_000  # SQLite takes 32,766
NEEDS_NO_CONVERSION = (models.CharField, models.IntegerField, models.BooleanField)


def insert(table: type[models.Model], rows: Sequence[models.Model]) -> None:
    """Add the rows, and give each its id. A parent may have been inserted just before."""
    database = connections[DEFAULT_DB_ALIAS]
    fields = [field for field in table._meta.fields if not field.primary_key]
    names = ", ".join(database.ops.quote_name(str(field.column)) for field in fields)
    marks = f"({', '.join(['%s'] * len(fields))})"
    size = MAX_PARAMETERS // len(fields)
    for start in range(0, len(rows), size):
        some = rows[start : start + size]
        columns = [_column(field, some, database) for field in fields]
        with database.cursor() as cursor:
            cursor.execute(
                f"INSERT INTO {table._meta.db_table} ({names}) "
                f"VALUES {', '.join([marks] * len(some))} RETURNING id",
                [value for values in zip(*columns, strict=True) for value in values],
            )
            # Ids rise in the order of the values, whatever order they are returned in.
            for row, (pk,) in zip(some, sorted(cursor.fetchall()), strict=True):
                row.pk = pk


def _column(field: Any, rows: Sequence[models.Model], database: object) -> list[object]:
    name = field.attname
    if field.is_relation:
        return [getattr(row, name) or getattr(getattr(row, field.name), "pk", None) for row in rows]
    if isinstance(field, NEEDS_NO_CONVERSION):
        return [getattr(row, name) for row in rows]
    values = [getattr(row, name) for row in rows]
    return [None if value is None else field.get_db_prep_save(value, database) for value in values]
