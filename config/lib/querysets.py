"""Deletes and reads querysets in ways that suit SQLite and PgBouncer."""

from collections.abc import Iterator
from typing import Any

from django.db.models import QuerySet


def delete_if_any(rows: QuerySet[Any]) -> None:
    """Delete the rows. On SQLite even an empty delete would take the write lock, so look first."""
    if rows.exists():
        rows.delete()


def in_batches(rows: QuerySet[Any, Any], size: int = 2000) -> Iterator[Any]:
    """Read a large table in the order of its keys, with only `size` rows in memory at once.

    `iterator()` needs a server-side cursor for that, and those are off for PgBouncer's sake.
    """
    rows = rows.order_by("pk")
    keys = list(rows.values_list("pk", flat=True))
    for start in range(0, len(keys), size):
        batch = keys[start : start + size]
        yield from rows.filter(pk__range=(batch[0], batch[-1]))
