from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from django.db.models import Field
from django.forms import MultipleChoiceField
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.text import capfirst
from unfold.admin import ModelAdmin
from unfold.widgets import UnfoldAdminCheckboxSelectMultipleWidget


class ReadOnlyAdmin(ModelAdmin):
    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: object = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: object = None) -> bool:
        return False


class OneRowAdmin(ModelAdmin):
    def changelist_view(self, request: HttpRequest, extra_context: object = None) -> HttpResponse:
        row, _ = self.model.objects.get_or_create(pk=1)
        return redirect(f"admin:{self.opts.app_label}_{self.opts.model_name}_change", row.pk)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: object = None) -> bool:
        return False


def checkboxes(field: Field[Any, Any], choices: Iterable[tuple[str, Any]]) -> MultipleChoiceField:
    """For a JSON field that holds a list of words."""
    return MultipleChoiceField(
        choices=choices,
        label=capfirst(field.verbose_name),
        help_text=field.help_text,
        widget=UnfoldAdminCheckboxSelectMultipleWidget,
        required=False,
    )
