"""The base of the settings that staff edit, each of which is a table with one row."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, Self

from django.db import models

_cache: ContextVar[dict[type, Any]] = ContextVar("settings_cache")


class OneRow(models.Model):
    """Until staff save the settings there is no row, and the fields' defaults hold."""

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return str(self._meta.verbose_name).capitalize()

    @classmethod
    def current(cls) -> Self:
        cache = _cache.get({})
        if cls not in cache:
            rows = cls._default_manager.all()  # `first()` would take nearly twice as long
            cache[cls] = min(rows, key=lambda row: row.pk, default=None) or cls()
        row: Self = cache[cls]
        return row


@contextmanager
def cached_settings() -> Iterator[None]:
    """Within this block, `current()` reads each row once. A block inside it reads afresh."""
    token = _cache.set({})
    try:
        yield
    finally:
        _cache.reset(token)
