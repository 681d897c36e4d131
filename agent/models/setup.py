from django.db import models

from config.lib.one_row import OneRow


class Setup(OneRow):
    """What the owner chose on the set-up checklist. Each step's state is read from the shop."""

    skipped = models.JSONField(default=list)  # the steps' names
    is_leading = models.BooleanField(default=True)  # until it is finished or put away

    class Meta:
        default_permissions = ("view", "change")
        verbose_name = verbose_name_plural = "set-up"
