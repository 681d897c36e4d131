"""`bulk_create` spends most of its time asking each value what it is. This asks each column."""

from collections.abc import Sequence
from itertools import chain
from operator import attrgetter
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connections, models

MAX_PARAMETERS = 30_000  # SQLite takes 32,766
NEEDS_NO_CONVERSION = (
    models.CharField,
    models.IntegerField,
    models.BooleanField,
    models.DecimalField,
)


def insert(table: type[models.Model], rows: Sequence[Any]) -> None:
    """Add whatever has the table's fields, and give each its id. Its parent may be as new."""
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
                list(chain.from_iterable(zip(*columns, strict=True))),
            )
            # Ids rise in the order of the values, whatever order they are returned in.
            for row, (pk,) in zip(some, sorted(cursor.fetchall()), strict=True):
                row.pk = pk


def _column(field: Any, rows: Sequence[Any], database: Any) -> list[object]:
    values = list(map(attrgetter(field.attname), rows))
    if isinstance(field, NEEDS_NO_CONVERSION):
        return values
    if field.is_relation:
        pairs = zip(values, rows, strict=True)
        return [pk or getattr(getattr(row, field.name), "pk", None) for pk, row in pairs]
    if isinstance(field, models.DateTimeField):
        return list(map(database.ops.adapt_datetimefield_value, values))
    return [field.get_db_prep_save(value, database) for value in values]
