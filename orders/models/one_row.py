from functools import cache
from typing import Self, TypeVar

from django.db import models

from orders.statements import statement

R = TypeVar("R", bound="OneRow")


class OneRow(models.Model):
    """Settings that staff edit. Until they do, there is no row and the defaults hold."""

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return str(self._meta.verbose_name).capitalize()

    @classmethod
    def current(cls) -> Self:
        return _first_row(cls)().first() or cls()


@cache
def _first_row(model: type[R]) -> "statement[[], R]":
    return statement(lambda: model._default_manager.order_by("pk")[:1])
