"""The settings that either the environment or a staff page can give. The environment wins.

They share one row, so a turn reads them with one query and every process sees a change at once.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

from django.conf import settings
from django.db import models

from config.lib.encryption import EncryptedField
from config.lib.one_row import OneRow


class Security(models.TextChoices):
    STARTTLS = "starttls", "STARTTLS"
    TLS = "tls", "SSL/TLS"
    NONE = "none", "None (not encrypted)"


class SiteSettings(OneRow):
    time_zone = models.CharField(max_length=64, blank=True)
    currency = models.CharField(max_length=3, blank=True)

    model_address = models.CharField(max_length=500, blank=True)
    model_key = EncryptedField(blank=True)
    model_name = models.CharField(max_length=200, blank=True)
    model_protocol = models.CharField(max_length=20, blank=True)
    model_claim_check = models.BooleanField(null=True, blank=True)

    sender = models.CharField(max_length=254, blank=True)
    smtp_host = models.CharField(max_length=253, blank=True)
    smtp_port = models.PositiveIntegerField(null=True, blank=True)
    smtp_security = models.CharField(max_length=10, choices=Security, default=Security.STARTTLS)
    smtp_user = models.CharField(max_length=254, blank=True)
    smtp_password = EncryptedField(blank=True)
    imap_host = models.CharField(max_length=253, blank=True)
    imap_port = models.PositiveIntegerField(null=True, blank=True)
    imap_security = models.CharField(max_length=10, choices=Security, default=Security.TLS)
    imap_user = models.CharField(max_length=254, blank=True)
    imap_password = EncryptedField(blank=True)

    last_tests = models.JSONField(default=dict, editable=False)

    class Meta:
        app_label = "orders"  # whose migrations make its table
        default_permissions = ()  # each page is a proxy with its own
        verbose_name = verbose_name_plural = "site settings"

    @classmethod
    def connections(cls) -> Self:
        """Return the saved model and mail settings, or empty ones where those are switched off."""
        return cls.current() if settings.DESKHAND_SAVED_CONNECTIONS else cls()


@dataclass(frozen=True)
class Variable:
    """An environment variable that has a field on a page, and the Django setting that it fills."""

    name: str
    setting: str = ""

    @property
    def is_set(self) -> bool:
        return self.name in settings.GIVEN_VARIABLES

    @property
    def value(self) -> object:
        """The variable's value, or its default."""
        return getattr(settings, self.setting or self.name)

    def over(self, saved: object) -> object:
        """Return the variable's value if it is set, or else the saved one, or else the default."""
        return self.value if self.is_set or saved in ("", None) else saved

    def read(self, saved: Callable[[], object]) -> object:
        """Do as `over` does, but make no query if the variable is set."""
        return self.value if self.is_set else self.over(saved())


def given(*names: str) -> list[str]:
    """Return those of the variables that the environment sets."""
    return [name for name in names if Variable(name).is_set]
