from typing import Any

from django.conf import settings
from django.core.validators import MaxLengthValidator
from django.db import models
from django.utils import timezone


class Instructions(models.Model):
    """One version of what the shop tells the model. Its id is its number."""

    text = models.TextField(
        "instructions",
        blank=True,
        validators=[MaxLengthValidator(4000)],
        help_text="Tone, wording and what to suggest, in up to 4,000 characters. Facts belong in "
        "help articles: a reply with a figure or a link that stands only here is not sent.",
    )
    note = models.CharField("what changed, and why", max_length=200, blank=True)
    is_trial = models.BooleanField(
        "only for replays",
        default=False,
        help_text="Try it on saved cases before customers get it.",
    )
    author = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, editable=False, related_name="+"
    )
    created_at = models.DateTimeField("saved", default=timezone.now, editable=False)

    class Meta:
        ordering = ["-pk"]
        verbose_name_plural = verbose_name = "instructions"

    def __str__(self) -> str:
        return f"Version {self.pk}"

    def save(self, *args: Any, **kwargs: Any) -> None:
        """Traces name a version, so it is never overwritten."""
        kwargs["force_insert"] = True
        super().save(*args, **kwargs)

    @classmethod
    def in_use(cls) -> "Instructions | None":
        return cls.objects.filter(is_trial=False).first()
