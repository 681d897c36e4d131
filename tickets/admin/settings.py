"""The pages where staff set up the desk: hours, the widget, automation, rules and replies."""

from __future__ import annotations

from datetime import time
from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import Field, TextField, TimeField
from django.forms import ModelChoiceField, ModelForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import URLPattern
from django.utils import timezone
from django.utils.functional import lazy
from django.utils.text import Truncator, format_lazy
from unfold.admin import ModelAdmin
from unfold.widgets import (
    UnfoldAdminColorInputWidget,
    UnfoldAdminSelectWidget,
    UnfoldAdminTextareaWidget,
    UnfoldAdminTextInputWidget,
)

from config.lib.admin import OneRowAdmin, TableInline, checkboxes, page_urls, require
from tickets import placeholders
from tickets.automation import rules
from tickets.inbox.staff import colleagues
from tickets.models import (
    DeskSettings,
    Holiday,
    OpeningHours,
    SavedReply,
    Tag,
    Ticket,
    TicketRule,
    TicketSettings,
    WidgetSettings,
)


class TimeOfDayField(forms.TimeField):
    input_formats = ["%H:%M", "%H:%M:%S", "%I%p", "%I:%M%p"]
    default_error_messages = {"invalid": "Enter a time such as 9:00, 17:30 or 9am."}

    def to_python(self, value: Any) -> Any:
        if isinstance(value, str):
            value = "".join(value.lower().split()).replace(".m.", "m").replace(".m", "m")
            value = value.replace(".", ":").replace("24:00", "0:00")
        return super().to_python(value)

    def prepare_value(self, value: Any) -> Any:
        return f"{value:%H:%M}" if isinstance(value, time) else value


class OpeningHoursInline(TableInline):
    model = OpeningHours
    verbose_name_plural = format_lazy(
        "opening hours, in the time zone {}", lazy(timezone.get_current_timezone_name, str)()
    )
    extra = 0
    hide_title = True
    formfield_overrides = {
        TimeField: {"form_class": TimeOfDayField, "widget": UnfoldAdminTextInputWidget}
    }


class HolidayInline(TableInline):
    model = Holiday
    extra = 0
    hide_title = True


@admin.register(DeskSettings)
class DeskSettingsAdmin(OneRowAdmin):
    radio_fields = {"agent": admin.VERTICAL}
    inlines = [OpeningHoursInline, HolidayInline]


TEXTS = ["greeting", "suggested_questions"]
SITES = ["allowed_origins", "allowed_link_hosts"]


class WidgetForm(ModelForm):  # type: ignore[type-arg]
    class Meta:
        widgets = {
            "colour": UnfoldAdminColorInputWidget,
            **dict.fromkeys([*TEXTS, *SITES], UnfoldAdminTextareaWidget({"rows": 3})),
        }


@admin.register(WidgetSettings)
class WidgetSettingsAdmin(OneRowAdmin):
    form = WidgetForm
    change_form_before_template = "chat/staff_snippet.html"
    fieldsets = [
        ("What customers see", {"fields": ["name", "colour", *TEXTS]}),
        ("Sites", {"fields": SITES}),
    ]


PREVIEWED = 20
CONDITIONS = [
    ("if_status", "if_category"),
    ("if_priority", "if_source"),
    ("if_trouble", "if_language"),
    ("if_tag", "if_total_above"),
    "if_words",
    "if_unassigned",
]


@admin.register(TicketSettings)
class TicketSettingsAdmin(OneRowAdmin):
    fieldsets = [
        (
            "Hours to answer, by priority",
            {
                "description": "Only opening hours count. Customers are told the time once you "
                "have entered some.",
                "fields": [
                    ("urgent_hours", "high_hours"),
                    ("normal_hours", "low_hours"),
                    "alert_email",
                ],
            },
        ),
        ("Waiting for the customer", {"fields": [("remind_after_days", "close_after_days")]}),
        ("Triage", {"fields": ["send_drafts", "hold_mail"]}),
        (
            "Parcel watch",
            {
                "fields": [
                    "watch_parcels",
                    "tell_customers_first",
                    ("pickup_after_days", "watch_daily_limit"),
                ]
            },
        ),
    ]

    def formfield_for_dbfield(
        self, db_field: Field[Any, Any], request: HttpRequest, **kwargs: Any
    ) -> Any:
        if db_field.name in ("send_drafts", "hold_mail"):
            reported = [each for each in Ticket.Category.choices if each[0] != Ticket.Category.TASK]
            return checkboxes(db_field, reported)
        return super().formfield_for_dbfield(db_field, request, **kwargs)


@admin.register(TicketRule)
class TicketRuleAdmin(ModelAdmin):
    list_display = ["name", "when", "active", "position"]
    search_fields = ["name"]
    change_form_after_template = "staff/rule/preview.html"
    formfield_overrides = {TextField: {"widget": UnfoldAdminTextareaWidget({"rows": 3})}}
    fieldsets = [
        (None, {"fields": ["name", ("position", "active")]}),
        ("When", {"fields": [("when", "hours")]}),
        ("If", {"description": "All that you fill in must hold.", "fields": CONDITIONS}),
        (
            "Then",
            {"fields": [("assign_to", "set_priority"), "add_tag", "reply", "notify", "close"]},
        ),
    ]

    def get_urls(self) -> list[URLPattern]:
        return [*page_urls(self, [("preview/", self.preview, "preview")]), *super().get_urls()]

    def preview(self, request: HttpRequest) -> HttpResponse:
        """List the tickets that the form would match as it stands, saved or not."""
        require(self.has_view_permission(request))
        form = self.get_form(request)(request.POST)
        faults = [
            f"{form[name].label}: {errors[0]}"
            for name, errors in form.errors.items()
            if name.startswith("if_") or name in ("when", "hours")
        ]
        found = Ticket.objects.none() if faults else rules.matching(form.instance, timezone.now())
        newest = found.order_by("-pk")[:PREVIEWED]
        context = {"faults": faults, "count": found.count(), "tickets": newest}
        context["is_timed"] = form.instance.when == TicketRule.When.TIME_PASSED
        return render(request, "staff/rule/matches.html", context)

    def formfield_for_dbfield(
        self, db_field: Field[Any, Any], request: HttpRequest, **kwargs: Any
    ) -> Any:
        if db_field.name == "assign_to":
            staff = colleagues("tickets.change_ticket")
            return ModelChoiceField(staff, required=False, widget=UnfoldAdminSelectWidget)
        if db_field.name.startswith("if_") and db_field.choices:
            kwargs["choices"] = db_field.get_choices(blank_choice=[("", "Any")])
        return super().formfield_for_dbfield(db_field, request, **kwargs)


@admin.register(Tag)
class TagAdmin(ModelAdmin):
    search_fields = ["name"]


@admin.register(SavedReply)
class SavedReplyAdmin(ModelAdmin):
    list_display = ["title", "begins"]
    search_fields = ["title", "text"]

    def formfield_for_dbfield(self, db_field: Any, *args: Any, **kwargs: Any) -> Any:
        field = super().formfield_for_dbfield(db_field, *args, **kwargs)
        if db_field.name == "text":
            field.validators.append(placeholders.validate)
            field.help_text += f" These are filled in where they are known: {placeholders.LISTED}."
        return field

    def begins(self, reply: SavedReply) -> str:
        return Truncator(reply.text).chars(90)
