"""Keeps values that no staff page offers from causing a server error in Django's admin."""

import logging
import re
from collections.abc import Sequence
from typing import Any

from django.contrib.admin.helpers import ACTION_CHECKBOX_NAME
from django.contrib.admin.widgets import AutocompleteSelect, AutocompleteSelectMultiple
from django.core.exceptions import ValidationError
from django.db import DataError
from django.http import HttpRequest, HttpResponse
from django.utils.deprecation import MiddlewareMixin
from unfold.admin import ModelAdmin

log = logging.getLogger(__name__)

REFUSAL = (
    "The request holds a value that cannot be used, such as a NUL character or a number that is "
    "too large. Go back, check what you entered, and try again."
)
UNCHECKED_LOOKUPS = ("__regex", "__iregex", "__range")  # a list passes their values on as they are
ROW_ID = re.compile(r"[0-9]{1,18}")


class RefuseUnusableValues(MiddlewareMixin):
    """Answers a staff page's request with status 400 if the database cannot take its values."""

    def process_view(self, request: HttpRequest, view: Any, *_: object) -> HttpResponse | None:
        if not (hasattr(view, "model_admin") and request.user.is_staff):
            return None
        if any(name.endswith(UNCHECKED_LOOKUPS) for name in request.GET):
            return _refusal()
        try:
            for ticked in request.POST.getlist(ACTION_CHECKBOX_NAME):
                view.model_admin.opts.pk.to_python(ticked)
        except ValidationError:
            return _refusal()
        return None

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        is_staff_page = request.path_info.startswith("/admin/")
        if not (is_staff_page and isinstance(error, DataError | OverflowError)):
            return None
        # The value may be Deskhand's own and not the request's, so the log keeps the traceback.
        log.warning("A value could not be used in %r.", request.path, exc_info=error)
        return _refusal()


def _refusal() -> HttpResponse:
    return HttpResponse(REFUSAL, "text/plain", 400)


class _Select(AutocompleteSelect):
    def optgroups(self, name: str, value: Sequence[str], attrs: Any = None) -> Any:
        """Django looks up whatever was sent, even when the form has just refused it."""
        return super().optgroups(name, list(filter(ROW_ID.fullmatch, value)), attrs)


class _SelectMultiple(_Select, AutocompleteSelectMultiple):
    pass


class AutocompleteAdmin(ModelAdmin):  # type: ignore[misc]  # Unfold ships no types
    """For a page with `autocomplete_fields`, which then reports a bad choice beside its field."""

    def formfield_for_dbfield(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        if db_field.name in self.autocomplete_fields:
            widget = _SelectMultiple if db_field.many_to_many else _Select
            kwargs["widget"] = widget(db_field, self.admin_site)
        return super().formfield_for_dbfield(db_field, request, **kwargs)
