from django.db import models

from agent.core.goal import Intent
from orders.statuses import choices


class RouterExample(models.Model):
    """One of the shop's own examples, from which the router learns beside ours."""

    text = models.CharField("a customer's message", max_length=500, unique=True)
    intent = models.CharField("what it asks for", max_length=20, choices=choices(Intent))
    # Whose words they are, so that it is erased with them.
    run = models.ForeignKey("Run", models.SET_NULL, null=True, editable=False, related_name="+")

    def __str__(self) -> str:
        return self.text
