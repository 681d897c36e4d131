from django.conf import settings
from django.db import models

from agent.models.runs import Run


class Verdict(models.Model):
    """What staff made of a run. It stands beside the trace, which it never changes."""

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
