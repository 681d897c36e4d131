"""Saved cases and their replays, the instructions that they try, and the Try it page's chats."""

import uuid
from datetime import timedelta
from typing import Any, Self

from django.conf import settings
from django.core.validators import MaxLengthValidator
from django.db import models
from django.utils import timezone

from agent.models.runs import Run
from config.lib.jobs import Job
from orders.models import Customer


class Instructions(models.Model):
    """One version of the shop's instructions to the model. Its id is the version number."""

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
    """The job of playing saved cases again. Its worker renews the claim while it works."""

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
        return _comparable(self.result) != _comparable(self.without_draft)


def _comparable(result: Any) -> tuple[object, ...]:
    turns = (
        (each["outcome"], set(each["tools"]), "" if each["model"] else each["reply"])
        for each in result["answers"]
    )
    return not result["failures"], *turns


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
