from uuid import uuid4

from django.conf import settings
from django.db import models

from config.lib.jobs import Job


def upload_path(_: models.Model, __: str) -> str:
    return f"orders/{uuid4().hex}"


class Holds(models.TextChoices):
    ORDERS = "orders"
    PRODUCTS = "products"


class OrderImport(Job):
    """A file of orders or products: previewed until staff start it, and then saved by a worker."""

    RETRY_MINUTES = (1, 1, 2, 5, 10)
    CANNOT_RESTART = "Upload the file again."

    holds = models.CharField(max_length=10, choices=Holds, default=Holds.ORDERS)
    name = models.CharField("file", max_length=255)
    file = models.FileField(upload_to=upload_path)  # empty once it has been deleted
    uploaded_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True)
    options = models.JSONField(default=dict)

    total = models.PositiveIntegerField(default=0)  # known once the file has been checked
    saved_to_line = models.PositiveIntegerField(default=0)
    counts = models.JSONField(default=dict)
    problems = models.JSONField(default=list)
    unknown_statuses = models.JSONField(default=dict)
    notes = models.JSONField(default=list)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.name

    @property
    def page(self) -> str:
        """The URL name of its page."""
        return f"admin:orders_{self.holds.removesuffix('s')}import_change"

    @property
    def is_draft(self) -> bool:
        return bool(self.file) and not (self.due_at or self.done_at or self.attempts)

    @property
    def state(self) -> str:
        if self.is_draft:
            return "Not started"
        if self.due_at:
            return "Importing"
        return "Done" if self.done_at else "Stopped"

    @property
    def saved(self) -> int:
        return int(sum(self.counts.values()))


class ProductImport(OrderImport):
    """Gives product files their own page and permissions."""

    class Meta:
        proxy = True
