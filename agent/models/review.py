"""What staff record when they review runs: verdicts, and examples for the router."""

from django.conf import settings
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
