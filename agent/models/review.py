"""What the review pages store: verdicts, router examples, the dashboard's counts and prices."""

from decimal import Decimal

from django.conf import settings
from django.core.validators import MinValueValidator, RegexValidator
from django.db import models

from agent.core.goal import Intent
from agent.models.runs import Run
from orders.statuses import choices


class Verdict(models.Model):
    """A staff member's grade for a run. Giving one never changes the trace."""

    class Grade(models.TextChoices):
        GOOD = "good"
        BAD = "bad"

    class Part(models.TextChoices):
        REASONING = "reasoning", "Reasoning"
        ACTION = "action", "Action"
        OBSERVATION = "observation", "Observation"
        STATE_UPDATE = "state_update", "State update"
        NEXT_STEP = "next_step", "Next step"

    run = models.OneToOneField(Run, models.CASCADE, related_name="verdict")
    grade = models.CharField(max_length=10, choices=Grade)
    step_index = models.PositiveSmallIntegerField(
        null=True, blank=True, help_text="Where the error entered, from 0."
    )
    part = models.CharField(max_length=20, choices=Part, blank=True)
    corrected_answer = models.TextField(blank=True)
    note = models.TextField(blank=True)
    staff = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    given_at = models.DateTimeField(auto_now=True)

    def __str__(self) -> str:
        if self.step_index is None:
            return self.get_grade_display()
        where = f"step {self.step_index + 1}, {self.get_part_display().lower()}"
        return f"{self.get_grade_display()}: {where}"


class RouterExample(models.Model):
    """An example message that the shop adds to the ones that the router learns from."""

    text = models.CharField("a customer's message", max_length=500, unique=True)
    intent = models.CharField("what it asks for", max_length=20, choices=choices(Intent))
    # Whose words they are, so that it is erased with them.
    run = models.ForeignKey("Run", models.SET_NULL, null=True, editable=False, related_name="+")

    def __str__(self) -> str:
        return self.text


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
