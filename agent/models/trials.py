import uuid
from datetime import timedelta

from django.conf import settings
from django.db import models

from config.lib.jobs import Job
from orders.models import Customer


class Trial(Job):
    """A chat on the Try it page. It is due while a message waits for its reply.

    Its conversation, and all that the agent did in it, exist only in `rows`.
    """

    RETRY_MINUTES = (0.25, 0.25, 0.25)
    KEPT_FOR = timedelta(days=3)

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    staff = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    customer = models.ForeignKey(Customer, models.CASCADE, null=True, related_name="+")
    rows = models.TextField(blank=True, help_text="Its sandbox, as JSON.")
    copied = models.JSONField(default=list, help_text="The customers whose records are in it.")
    sequence = models.PositiveIntegerField(default=0, help_text="Its conversation's.")

    class Meta:
        default_permissions = ("view",)

    def __str__(self) -> str:
        return f"Trial {str(self.pk)[:8]}"

    @classmethod
    def deletable(cls) -> models.QuerySet["Trial"]:
        return cls._default_manager.all()
