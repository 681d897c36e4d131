from typing import Self

from django.db import models


class OneRow(models.Model):
    """Settings that staff edit. Until they do, there is no row and the defaults hold."""

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return str(self._meta.verbose_name).capitalize()

    @classmethod
    def current(cls) -> Self:
        return cls._default_manager.first() or cls()
