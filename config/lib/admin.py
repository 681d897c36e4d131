"""Base classes and form fields that the admin pages of every app share."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from django import forms
from django.contrib import admin
from django.contrib.auth.decorators import permission_required
from django.core.exceptions import PermissionDenied
from django.db import models
from django.db.models import Field
from django.forms import MultipleChoiceField
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import URLPattern, path
from django.utils.text import capfirst
from unfold.admin import ModelAdmin, TabularInline
from unfold.widgets import UnfoldAdminCheckboxSelectMultipleWidget

Page = tuple[str, Callable[..., HttpResponseBase], str]  # its route, view and the end of its name
View = TypeVar("View", bound=Callable[..., HttpResponseBase])


class ChangeOnlyAdmin(ModelAdmin):
    """For rows that staff can neither add nor delete."""

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: object = None) -> bool:
        return False


class ReadOnlyAdmin(ChangeOnlyAdmin):
    def has_change_permission(self, request: HttpRequest, obj: object = None) -> bool:
        return False


class OneRowAdmin(ChangeOnlyAdmin):
    def changelist_view(self, request: HttpRequest, extra_context: object = None) -> HttpResponse:
        row, _ = self.model.objects.get_or_create(pk=1)
        return redirect(f"admin:{self.opts.app_label}_{self.opts.model_name}_change", row.pk)


class ConnectionAdmin(ModelAdmin):
    """For a connection to another system, which has a secret and whose page shows its state."""

    actions = None
    deletion_notice: str  # `{}` stands for the connection

    def lookup_allowed(self, lookup: str, value: str, request: Any = None) -> bool:
        """Refuse every filter in the URL, since one on a secret's column could spell it out."""
        return False

    def response_post_save_add(self, request: HttpRequest, obj: models.Model) -> HttpResponse:
        return redirect(f"admin:{self.opts.app_label}_{self.opts.model_name}_change", obj.pk)

    response_post_save_change = response_post_save_add

    def get_deleted_objects(self, objs: Iterable[models.Model], request: HttpRequest) -> Any:
        """Let the rows that depend on it go too, though nobody may delete one by itself."""
        return [self.deletion_notice.format(each) for each in objs], {}, set(), []


def requires(*permissions: str) -> Callable[[View], View]:
    """Makes a view answer 403 to staff who lack one of these permissions."""
    return permission_required(permissions, raise_exception=True)


def require(is_allowed: bool) -> None:
    """Answers 403 from inside a view, where the permission depends on the request."""
    if not is_allowed:
        raise PermissionDenied


def viewed_object(owner: ModelAdmin, request: HttpRequest, object_id: str) -> Any:
    """Returns the row for an admin's own `change_view`, or answers 403 or 404."""
    require(owner.has_view_permission(request))
    if (row := owner.get_object(request, object_id)) is None:
        raise Http404
    return row


def page_urls(owner: ModelAdmin, pages: list[Page], needs: Iterable[str] = ()) -> list[URLPattern]:
    """Returns the URLs of an admin's own pages, for staff who have the permissions in `needs`."""
    staff_only, prefix = owner.admin_site.admin_view, owner.opts.label_lower.replace(".", "_")
    return [
        path(route, staff_only(requires(*needs)(view)), name=f"{prefix}_{name}")
        for route, view, name in pages
    ]


def render_page(
    request: HttpRequest, template: str, title: str, context: dict[str, Any], status: int = 200
) -> HttpResponse:
    """Renders a template that extends the admin's base, with its sidebar and header."""
    context = {**admin.site.each_context(request), "title": title, **context}
    return render(request, template, context, status=status)


def checkboxes(field: Field[Any, Any], choices: Iterable[tuple[str, Any]]) -> MultipleChoiceField:
    """Return checkboxes for a JSON field that holds a list of words."""
    return MultipleChoiceField(
        choices=choices,
        label=capfirst(field.verbose_name),
        help_text=field.help_text,
        widget=UnfoldAdminCheckboxSelectMultipleWidget,
        required=False,
    )


def without_third_zero(amount: object) -> str:
    """Amounts are stored with three decimals, for the dinar, but 420.000 looks like 420,000."""
    return re.sub(r"(\.\d\d)0$", r"\1", str(amount))


class AmountField(forms.DecimalField):
    def prepare_value(self, value: Any) -> Any:
        return value if value is None else without_third_zero(value)


class TableInline(TabularInline):
    """Names each input for screen readers, which a column's heading does not do."""

    def get_formset(self, *args: Any, **kwargs: Any) -> Any:
        formset = super().get_formset(*args, **kwargs)
        for name, field in formset.form.base_fields.items():
            field.widget.attrs["aria-label"] = field.label or capfirst(name)
        return formset


class ShowsAmounts:
    """Shows amounts with two decimals on an admin page or inline, editable or not."""

    model: Any
    formfield_overrides: Any = {models.DecimalField: {"form_class": AmountField}}

    @property
    def readonly_preprocess_fields(self) -> dict[str, Callable[[str], str]]:
        fields = self.model._meta.fields
        return {f.name: without_third_zero for f in fields if isinstance(f, models.DecimalField)}
