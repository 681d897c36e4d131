from typing import Any

from django.db.models import QuerySet


def delete_if_any(rows: QuerySet[Any]) -> None:
    """For scheduled clean-ups: on SQLite even an empty delete would take the write lock."""
    if rows.exists():
        rows.delete()
