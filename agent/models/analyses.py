from typing import ClassVar

from django.db import models
from django.utils.text import Truncator

from agent.models.runs import Run


class Analyses(models.Manager["Analysis"]):
    def get_queryset(self) -> models.QuerySet["Analysis"]:
        return super().get_queryset().filter(toolset="analyst")


class Analysis(Run):
    """A run of the analyst. As a model of its own, it has its own page and permissions."""

    objects: ClassVar[Analyses] = Analyses()

    class Meta:
        proxy = True
        default_permissions = ("view", "add")
        verbose_name, verbose_name_plural = "question to the analyst", "questions to the analyst"

    def __str__(self) -> str:
        return Truncator(self.question).chars(80)
