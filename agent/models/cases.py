from typing import Any, Self

from django.conf import settings
from django.core.validators import MaxLengthValidator
from django.db import models
from django.utils import timezone

from agent.models.instructions import Instructions
from agent.models.runs import Run
from config.lib.jobs import Job


class Case(models.Model):
    """A run that was saved as a test. It holds stand-ins for the customer's details."""

    name = models.CharField(max_length=200)
    run = models.OneToOneField(Run, models.SET_NULL, null=True, related_name="case")
    saved_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    created_at = models.DateTimeField("saved", default=timezone.now)

    scenario = models.JSONField(help_text="With neither expectations nor the shop's settings.")
    answers = models.JSONField(help_text="How each turn ended at the time.")
    was_wrong = models.BooleanField()
    corrected_answer = models.TextField(blank=True)

    # What is expected of the last turn.
    outcome = models.CharField(max_length=30, blank=True)
    uses = models.JSONField(default=list, blank=True)
    never_uses = models.JSONField(default=list, blank=True)
    includes = models.TextField(blank=True, validators=[MaxLengthValidator(4000)])
    excludes = models.TextField(blank=True, validators=[MaxLengthValidator(4000)])
    must_differ = models.BooleanField(default=False)

    class Meta:
        ordering = ["-pk"]
        verbose_name = "saved case"

    def __str__(self) -> str:
        return self.name


class Replay(Job):
    """Its claim is a lease, which the worker renews for as long as it lives."""

    RETRY_MINUTES = (0.5, 0.5, 0.5)
    CANNOT_RESTART = "Start a new replay."
    STOPPED = "stopped it."  # after the name of a member of staff, as its error

    started_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    model = models.CharField(max_length=200, blank=True)
    instructions = models.ForeignKey(Instructions, models.PROTECT, null=True, related_name="+")
    # With a draft of an action or a procedure, each case is played without it and with it.
    draft = models.ForeignKey("orders.SkillVersion", models.CASCADE, null=True, related_name="+")

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"Replay {self.pk}"

    @classmethod
    def failed(cls) -> models.QuerySet[Self]:
        return super().failed().exclude(error__endswith=cls.STOPPED)

    def give_up(self, **fields: object) -> None:
        super().give_up(**{"error": "Its worker died three times in a row."} | fields)


class Play(models.Model):
    """One case in one replay."""

    replay = models.ForeignKey(Replay, models.CASCADE, related_name="plays")
    case = models.ForeignKey(Case, models.CASCADE, related_name="plays")
    passed = models.BooleanField(null=True, help_text="Empty until it has been played.")
    result = models.JSONField(null=True)
    without_draft = models.JSONField(null=True)  # the result to compare with, if there is a draft

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"Case {self.case_id} in replay {self.replay_id}"

    @property
    def is_changed(self) -> bool:
        """Whether the draft made a difference, apart from a model's wording, which varies."""
        if not self.without_draft:
            return True  # it broke off
        return _gist(self.result) != _gist(self.without_draft)


def _gist(result: Any) -> tuple[object, ...]:
    turns = (
        (each["outcome"], set(each["tools"]), "" if each["model"] else each["reply"])
        for each in result["answers"]
    )
    return not result["failures"], *turns
