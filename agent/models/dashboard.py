"""What the dashboard is drawn from: each day's counts, and the prices of models."""

from decimal import Decimal

from django.core.validators import MinValueValidator, RegexValidator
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


class ModelPrice(models.Model):
    """What the shop pays for a million tokens, in whatever currency it is billed in."""

    model = models.CharField(max_length=200, unique=True, help_text="As in DESKHAND_MODEL.")
    input = models.DecimalField(
        "price of a million input tokens",
        max_digits=10,
        decimal_places=4,
        validators=[MinValueValidator(0)],
    )
    output = models.DecimalField(
        "price of a million output tokens",
        max_digits=10,
        decimal_places=4,
        validators=[MinValueValidator(0)],
    )
    currency = models.CharField(
        max_length=3,
        default="USD",
        validators=[RegexValidator(r"^[A-Z]{3}\Z", "Use three capitals, such as USD or EUR.")],
        help_text="Use the same one for every model: reports add their costs up.",
    )

    def __str__(self) -> str:
        return self.model

    def cost(self, input_tokens: int, output_tokens: int) -> Decimal:
        return (self.input * input_tokens + self.output * output_tokens) / 1_000_000
