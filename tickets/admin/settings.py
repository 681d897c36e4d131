from __future__ import annotations

from datetime import time
from typing import Any

from django import forms
from django.conf import settings
from django.contrib import admin
from django.db.models import Field, TimeField
from django.forms import ModelForm
from django.http import HttpRequest
from unfold.admin import TabularInline
from unfold.widgets import (
    UnfoldAdminColorInputWidget,
    UnfoldAdminTextareaWidget,
    UnfoldAdminTextInputWidget,
)

from config.lib.admin import OneRowAdmin
from tickets.models import DeskSettings, Holiday, OpeningHours, WidgetSettings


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


class OpeningHoursInline(TabularInline):
    model = OpeningHours
    verbose_name_plural = f"opening hours, in the time zone {settings.TIME_ZONE}"
    extra = 0
    hide_title = True

    def formfield_for_dbfield(
        self, db_field: Field[Any, Any], request: HttpRequest, **kwargs: Any
    ) -> Any:
        if isinstance(db_field, TimeField):
            return db_field.formfield(form_class=TimeOfDayField, widget=UnfoldAdminTextInputWidget)
        return super().formfield_for_dbfield(db_field, request, **kwargs)


class HolidayInline(TabularInline):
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
