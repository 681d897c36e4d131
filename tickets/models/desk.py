from datetime import time
from typing import Self

from django.db import models

from config.lib.one_row import OneRow


class DeskSettings(OneRow):
    class Mode(models.TextChoices):
        ON = "on", "On: the agent answers"
        DRAFT = "draft", "Draft: it proposes replies for staff to send, and changes nothing"
        OFF = "off", "Off: every message goes to staff"

    agent = models.CharField(max_length=10, choices=Mode, default=Mode.ON)
    shop_name = models.CharField(max_length=100, blank=True, help_text="A model speaks for it.")
    tone = models.CharField(
        max_length=200, default="friendly, calm and brief", help_text="How a model should write."
    )
    daily_token_budget = models.PositiveBigIntegerField(
        null=True,
        blank=True,
        default=5_000_000,
        help_text="Past it, playbooks go on and the rest goes to staff. Empty means no limit.",
    )

    class Meta:
        verbose_name = verbose_name_plural = "agent and opening hours"


class OpeningHours(models.Model):
    WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")

    desk = models.ForeignKey(DeskSettings, models.CASCADE, related_name="hours")
    weekday = models.PositiveSmallIntegerField(choices=list(enumerate(WEEKDAYS)))
    opens = models.TimeField()
    closes = models.TimeField(help_text="No later than it opens means on the next day.")

    class Meta:
        ordering = ["weekday", "opens"]
        verbose_name_plural = "opening hours"

    def __str__(self) -> str:
        return f"{self.get_weekday_display()} {self.opens:%H:%M} to {self.closes:%H:%M}"

    @classmethod
    def all_day(cls, weekday: int) -> Self:
        return cls(weekday=weekday, opens=time(), closes=time())


class Holiday(models.Model):
    desk = models.ForeignKey(DeskSettings, models.CASCADE, related_name="holidays")
    day = models.DateField()
    name = models.CharField(max_length=100, blank=True)

    class Meta:
        ordering = ["day"]

    def __str__(self) -> str:
        return self.name or str(self.day)
