from __future__ import annotations

from typing import Any

from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.db.models import Field
from django.forms import ModelChoiceField
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import URLPattern, path
from django.utils import timezone
from unfold.admin import ModelAdmin
from unfold.widgets import (
    UnfoldAdminSelectWidget,
    UnfoldAdminTextareaWidget,
)

from config.lib.admin import OneRowAdmin, checkboxes
from tickets.automation import rules
from tickets.inbox.staff import colleagues
from tickets.models import Tag, Ticket, TicketRule, TicketSettings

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
        view = self.admin_site.admin_view(self.preview)
        return [path("preview/", view, name="tickets_ticketrule_preview"), *super().get_urls()]

    def preview(self, request: HttpRequest) -> HttpResponse:
        """The tickets that the form would match as it stands, saved or not."""
        if not self.has_view_permission(request):
            raise PermissionDenied
        form = self.get_form(request)(request.POST)
        faults = [
            f"{form[name].label}: {errors[0]}"
            for name, errors in form.errors.items()
            if name.startswith("if_") or name in ("when", "hours")
        ]
        found = rules.matching(form.instance, timezone.now()).order_by("-pk")
        context = {"faults": faults, "count": found.count(), "tickets": found[:PREVIEWED]}
        context["is_timed"] = form.instance.when == TicketRule.When.TIME_PASSED
        return render(request, "staff/rule/matches.html", context)

    def formfield_for_dbfield(
        self, db_field: Field[Any, Any], request: HttpRequest, **kwargs: Any
    ) -> Any:
        if db_field.name == "assign_to":
            staff = colleagues("tickets.change_ticket")
            return ModelChoiceField(staff, required=False, widget=UnfoldAdminSelectWidget)
        if db_field.name == "reply":
            kwargs["widget"] = UnfoldAdminTextareaWidget({"rows": 3})
        if db_field.name.startswith("if_") and db_field.choices:
            kwargs["choices"] = db_field.get_choices(blank_choice=[("", "Any")])
        return super().formfield_for_dbfield(db_field, request, **kwargs)


@admin.register(Tag)
class TagAdmin(ModelAdmin):
    search_fields = ["name"]
