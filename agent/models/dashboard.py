from django.db import models


class DaySummary(models.Model):
    """The conversations that began on one day, counted. It holds numbers and no one's words."""

    day = models.DateField(primary_key=True)
    counts = models.JSONField()
    counted_at = models.DateTimeField()

    # Every change to a conversation raises its sequence, so these two show that a day has changed.
    conversations = models.PositiveIntegerField()
    updates = models.PositiveBigIntegerField()

    settles_at = models.DateTimeField(null=True, help_text="When silence next ends one of them.")
    may_return_until = models.DateTimeField(null=True, help_text="When the last can come back.")

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return str(self.day)


class Dashboard(DaySummary):
    class Meta:
        proxy = True
        default_permissions = ["view"]
        verbose_name_plural = "dashboard"
