"""Deletes and reads querysets in ways that suit SQLite and PgBouncer."""

from collections.abc import Iterator
from typing import Any

from django.db import connection
from django.db.models import Q, QuerySet
from django.db.models.functions import Collate, Upper
from django.db.models.lookups import Contains


def containing(field: str, words: str) -> Q:
    """Match the rows whose field holds the words, in any letter case."""
    if connection.vendor == "postgresql" and words.isascii():
        capitals = Upper(Collate(field, "C"))  # twice as fast as a language's collation
        return Q(Contains(capitals, words.upper()))
    spellings = {words}
    if connection.vendor == "sqlite" and not words.isascii():  # it folds only the case of ASCII
        spellings |= {words.lower(), words.upper(), words.title()}
    return Q(*((f"{field}__icontains", each) for each in sorted(spellings)), _connector=Q.OR)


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
