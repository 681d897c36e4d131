from decimal import Decimal

from django.core.validators import MinValueValidator, RegexValidator
from django.db import models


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
