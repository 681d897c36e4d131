"""Proxy models, which give a staff page its own place in the admin and its own permissions."""

from typing import ClassVar

from django.db import models
from django.utils.text import Truncator

from agent.models.review import DaySummary
from agent.models.runs import Run
from orders.models import Customer, SiteSettings


class Analyses(models.Manager["Analysis"]):
    def get_queryset(self) -> models.QuerySet["Analysis"]:
        return super().get_queryset().filter(toolset="analyst")


class Analysis(Run):
    """A run that answers a question to the analyst."""

    objects: ClassVar[Analyses] = Analyses()

    class Meta:
        proxy = True
        default_permissions = ("view", "add")
        verbose_name, verbose_name_plural = "question to the analyst", "questions to the analyst"

    def __str__(self) -> str:
        return Truncator(self.question).chars(80)


class Dashboard(DaySummary):
    class Meta:
        proxy = True
        default_permissions = ["view"]
        verbose_name_plural = "dashboard"


class Privacy(Customer):
    """A customer, on the page where staff export or erase their data."""

    class Meta:
        proxy = True
        default_permissions = ("view", "delete")  # to export, and to erase
        verbose_name = verbose_name_plural = "privacy"


class ShopBasics(SiteSettings):
    class Meta:
        proxy = True
        default_permissions = ("view", "change")
        verbose_name = verbose_name_plural = "shop basics"


class ModelSettings(SiteSettings):
    class Meta:
        proxy = True
        default_permissions = ("view", "change")
        verbose_name = verbose_name_plural = "model"


class MailSettings(SiteSettings):
    class Meta:
        proxy = True
        default_permissions = ("view", "change")
        verbose_name = verbose_name_plural = "mail"
