from babel import Locale, localedata
from django.conf import global_settings, settings
from django.db import models

from config.lib.one_row import OneRow


def language_name(code: str) -> str:
    """Return the English name of any language that Babel knows, whether or not it has a pack."""
    return (Locale.parse(code, sep="-").english_name or code) if code else ""


def staff_languages() -> list[tuple[str, str]]:
    """List the languages that Django has names for, without their regional variants."""
    return [
        (code, name)
        for code, name in global_settings.LANGUAGES
        if code.startswith("zh") or ("-" not in code and localedata.exists(code))
    ]


class DeskSettings(OneRow):
    class Mode(models.TextChoices):
        ON = "on", "On: the agent answers"
        DRAFT = "draft", "Draft: it proposes replies for staff to send, and changes nothing"
        OFF = "off", "Off: every message goes to staff"

    agent = models.CharField(max_length=10, choices=Mode, default=Mode.ON)
    shop_name = models.CharField(
        max_length=100, blank=True, help_text="The agent uses this name when it writes."
    )
    tone = models.CharField(
        max_length=200,
        default="friendly, calm and brief",
        help_text="The tone in which the model writes.",
    )
    staff_language = models.CharField(
        "staff’s language",
        max_length=20,
        choices=staff_languages,
        default="en",
        blank=True,
        help_text="The model writes summaries in it, and translates customers’ messages into it.",
    )
    daily_token_budget = models.PositiveBigIntegerField(
        null=True,
        blank=True,
        default=5_000_000,
        help_text="Once a day's tokens are used up, the agent answers without the model. "
        "Leave it empty for no limit.",
    )

    class Meta:
        verbose_name = verbose_name_plural = "agent and opening hours"

    @property
    def language_of_staff(self) -> str:
        return self.staff_language or "en"


class OpeningHours(models.Model):
    WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")

    desk = models.ForeignKey(DeskSettings, models.CASCADE, related_name="hours")
    weekday = models.PositiveSmallIntegerField(choices=list(enumerate(WEEKDAYS)))
    opens = models.TimeField()
    closes = models.TimeField(help_text="A time at or before the opening time means the next day.")

    class Meta:
        ordering = ["weekday", "opens"]
        verbose_name_plural = "opening hours"

    def __str__(self) -> str:
        return f"{self.get_weekday_display()} {self.opens:%H:%M} to {self.closes:%H:%M}"


class Holiday(models.Model):
    desk = models.ForeignKey(DeskSettings, models.CASCADE, related_name="holidays")
    day = models.DateField()
    name = models.CharField(max_length=100, blank=True)

    class Meta:
        ordering = ["day"]

    def __str__(self) -> str:
        return self.name or str(self.day)


class SavedReply(models.Model):
    title = models.CharField(max_length=80, unique=True, help_text="Only staff see it.")
    text = models.TextField(
        max_length=4000, help_text="It goes into the reply box, to be edited before it is sent."
    )

    class Meta:
        ordering = ["title"]
        verbose_name_plural = "saved replies"

    def __str__(self) -> str:
        return self.title


class Presence(models.Model):
    """When a member of staff last had a conversation or a ticket open."""

    # Not a foreign key, whose check would wait for the conversation's lock.
    page = models.CharField(max_length=60)
    staff = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    seen_at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["page", "staff"], name="present_once")]

    def __str__(self) -> str:
        return self.page


class Allowance(models.Model):
    """How much of one rate limit a visitor, an address or another subject has used."""

    key = models.CharField(max_length=64, primary_key=True)
    used = models.PositiveBigIntegerField(default=0)
    resets_at = models.DateTimeField(db_index=True)

    def __str__(self) -> str:
        return f"{self.used} used"
