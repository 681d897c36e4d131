from django.db import models
from django.utils import timezone


class DemoHistory(models.Model):
    """How far the demo's past has been made. Only a database that began as a demo has a row."""

    ends_at = models.DateTimeField(default=timezone.now)
    parts_made = models.PositiveIntegerField(default=0)
    is_whole = models.BooleanField(default=False)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"Demo history up to {self.ends_at:%Y-%m-%d}"
