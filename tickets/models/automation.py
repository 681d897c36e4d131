from datetime import timedelta

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models

from config.lib.one_row import OneRow
from tickets.models.tickets import Tag, Ticket, language_choices

COUNT = [MinValueValidator(1), MaxValueValidator(1000)]


class TicketSettings(OneRow):
    urgent_hours = models.PositiveSmallIntegerField("urgent", default=2, validators=COUNT)
    high_hours = models.PositiveSmallIntegerField("high", default=4, validators=COUNT)
    normal_hours = models.PositiveSmallIntegerField("normal", default=8, validators=COUNT)
    low_hours = models.PositiveSmallIntegerField("low", default=24, validators=COUNT)
    alert_email = models.EmailField(
        blank=True,
        help_text="Overdue tickets are mailed here and to their owners. If empty, to the managers.",
    )
    remind_after_days = models.PositiveSmallIntegerField(default=3, validators=COUNT)
    close_after_days = models.PositiveSmallIntegerField(
        default=4, validators=COUNT, help_text="Counted from the reminder."
    )
    send_drafts = models.JSONField(
        "mail the draft at once for",
        default=list,
        blank=True,
        help_text="For tickets from a chat or from staff. Any other draft waits on its ticket.",
    )
    hold_mail = models.JSONField(
        "leave email to staff for",
        default=list,
        blank=True,
        help_text="Such a mail gets a ticket with a draft. The agent answers any other at once.",
    )
    watch_parcels = models.BooleanField("open tickets for parcels in trouble", default=True)
    tell_customers_first = models.BooleanField(
        default=False, help_text="Mail the customer what the watch found, before they ask."
    )
    pickup_after_days = models.PositiveSmallIntegerField(
        "days at a pickup point", default=2, validators=COUNT
    )
    watch_daily_limit = models.PositiveSmallIntegerField(
        "most tickets a day", default=100, validators=COUNT
    )

    class Meta:
        verbose_name = verbose_name_plural = "ticket automation"

    def target(self, priority: int) -> timedelta:
        return timedelta(hours=getattr(self, f"{Ticket.Priority(priority).name.lower()}_hours"))


class TicketRule(models.Model):
    class When(models.TextChoices):
        CREATED = "created", "A ticket is created"
        CUSTOMER_REPLIED = "customer_replied", "The customer replies"
        PARCEL_CHANGED = "parcel_changed", "The parcel changes"
        TIME_PASSED = "time_passed", "Time passes"

    name = models.CharField(max_length=100, unique=True)
    active = models.BooleanField(default=True)
    position = models.PositiveSmallIntegerField(default=10, help_text="Lower ones act first.")
    when = models.CharField(max_length=20, choices=When, default=When.CREATED)
    hours = models.PositiveSmallIntegerField(
        null=True, blank=True, help_text="For “Time passes”: how long a ticket has had its status."
    )

    if_status = models.CharField(
        "status is", max_length=20, choices=Ticket.Status.choices[:2], blank=True
    )
    if_category = models.CharField(
        "category is", max_length=20, choices=Ticket.Category, blank=True
    )
    if_priority = models.PositiveSmallIntegerField(
        "priority is at least", choices=Ticket.Priority, null=True, blank=True
    )
    if_source = models.CharField("it came from", max_length=20, choices=Ticket.Source, blank=True)
    if_trouble = models.CharField(
        "the trouble is", max_length=20, choices=Ticket.TROUBLES, blank=True
    )
    if_language = models.CharField(
        "language is", max_length=10, choices=language_choices, blank=True
    )
    if_tag = models.ForeignKey(
        Tag, models.PROTECT, null=True, blank=True, related_name="+", verbose_name="it has the tag"
    )
    if_total_above = models.DecimalField(
        "the order's total is above", max_digits=14, decimal_places=2, null=True, blank=True
    )
    if_words = models.CharField(
        "it mentions",
        max_length=500,
        blank=True,
        help_text="Any of these, between commas, in the issue or in what the customer wrote.",
    )
    if_unassigned = models.BooleanField("nobody owns it", default=False)

    assign_to = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, blank=True, related_name="+"
    )
    set_priority = models.PositiveSmallIntegerField(choices=Ticket.Priority, null=True, blank=True)
    add_tag = models.ForeignKey(Tag, models.PROTECT, null=True, blank=True, related_name="+")
    reply = models.TextField(
        max_length=4000, blank=True, help_text="Sent as it stands, and once for a ticket."
    )
    notify = models.EmailField(blank=True, help_text="This address gets a link to the ticket.")
    close = models.BooleanField("resolve the ticket", default=False)

    acted_on = models.ManyToManyField(Ticket, editable=False, related_name="+")

    class Meta:
        ordering = ["position", "pk"]
        verbose_name = "rule"

    def __str__(self) -> str:
        return self.name

    def clean(self) -> None:
        if self.when == self.When.TIME_PASSED and not self.hours:
            raise ValidationError({"hours": "Say how many hours must pass."})
        changes = (self.assign_to_id, self.set_priority, self.add_tag_id, self.close)
        if not any((*changes, self.reply, self.notify)):
            raise ValidationError("This rule would do nothing. Choose something under “Then”.")
