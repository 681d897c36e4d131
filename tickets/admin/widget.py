from django.contrib import admin
from django.forms import ModelForm
from unfold.widgets import UnfoldAdminColorInputWidget, UnfoldAdminTextareaWidget

from config.lib.admin import OneRowAdmin
from tickets.models import WidgetSettings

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
