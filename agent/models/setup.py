"""How far the set-up checklist and the demo's history have come."""

from django.db import models
from django.utils import timezone

from config.lib.one_row import OneRow


class Setup(OneRow):
    """What the owner chose on the set-up checklist. Each step's state is read from the shop."""

    skipped = models.JSONField(default=list)  # the steps' names
    is_leading = models.BooleanField(default=True)  # until it is finished or put away

    class Meta:
        default_permissions = ("view", "change")
        verbose_name = verbose_name_plural = "set-up"


class DemoHistory(models.Model):
    """How far the demo's past has been made. Only a database that began as a demo has a row."""

    ends_at = models.DateTimeField(default=timezone.now)
    parts_made = models.PositiveIntegerField(default=0)
    is_whole = models.BooleanField(default=False)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"Demo history up to {self.ends_at:%Y-%m-%d}"
