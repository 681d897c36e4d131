"""The admin pages for staff accounts, their roles and the activity log."""

from __future__ import annotations

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.conf import settings
from django.contrib import admin, messages
from django.contrib.admin.models import LogEntry
from django.contrib.auth import admin as auth
from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX
from django.contrib.auth.models import Group, User
from django.db import transaction
from django.db.models import QuerySet
from django.forms import ModelMultipleChoiceField
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern
from django.utils.html import format_html
from django.utils.text import capfirst
from django.views.defaults import permission_denied
from unfold.admin import ModelAdmin
from unfold.forms import AdminPasswordChangeForm, UserChangeForm, UserCreationForm
from unfold.widgets import UnfoldAdminCheckboxSelectMultipleWidget

from config import failed_jobs  # noqa: F401  (it registers its page)
from config.lib.admin import ReadOnlyAdmin, render_page
from config.roles import MANAGER, SUPPORT
from tickets.inbox.staff import colleagues

LOCKS_OUT = (
    "Not saved: nobody would be left who can log in and manage staff. "
    "Make someone else a manager first."
)

admin.site.unregister([User, Group])


class KeepsAManager:
    """Undoes any edit of an account, a password or a role that would lock everyone out."""

    def get_urls(self) -> list[URLPattern]:
        urls: list[URLPattern] = super().get_urls()  # type: ignore[misc]  # the admin class has it
        for url in urls:
            url.callback = _unless_it_locks_out(url.callback)
        return urls


def _unless_it_locks_out(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    @wraps(view)
    def guarded(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        if request.method != "POST" or not request.user.is_staff:
            return view(request, *args, **kwargs)
        managers = colleagues("auth.change_user").exclude(
            password__startswith=UNUSABLE_PASSWORD_PREFIX
        )
        with transaction.atomic():
            # Locked, or two managers could each remove the other.
            before = list(managers.select_for_update().values_list("pk"))
            response = view(request, *args, **kwargs)
            if not before or managers.exists():
                return response
            transaction.set_rollback(True)
        list(messages.get_messages(request))  # drops the message that it was saved
        messages.error(request, LOCKS_OUT)
        return redirect(request.path)

    return guarded


@admin.register(User)
class StaffAdmin(KeepsAManager, auth.UserAdmin, ModelAdmin):  # type: ignore[type-arg]  # not generic at run time
    form = UserChangeForm
    add_form = UserCreationForm
    change_password_form = AdminPasswordChangeForm
    list_display = ["username", "first_name", "last_name", "roles", "is_active", "last_login"]
    list_filter = ["groups", "is_active"]
    filter_horizontal = []
    readonly_fields = ["is_superuser", "last_login"]
    add_fieldsets = (
        (None, {"fields": ["username", "password1", "password2"]}),
        ("Person", {"fields": ["first_name", "last_name", "email", "groups"]}),
    )
    fieldsets = [
        (None, {"fields": ["username", "password"]}),
        ("Person", {"fields": ["first_name", "last_name", "email"]}),
        ("Access", {"fields": ["groups", "is_active", "is_superuser", "last_login"]}),
    ]

    def get_queryset(self, request: HttpRequest) -> QuerySet[User]:
        return super().get_queryset(request).prefetch_related("groups")

    def roles(self, user: User) -> str:
        return "Superuser" if user.is_superuser else ", ".join(map(str, user.groups.all()))

    def formfield_for_manytomany(self, *_: Any, **__: Any) -> ModelMultipleChoiceField[Group]:
        return ModelMultipleChoiceField(
            Group.objects.order_by("name"),
            label="Roles",
            required=False,
            widget=UnfoldAdminCheckboxSelectMultipleWidget,
        )

    def save_model(self, request: HttpRequest, obj: User, form: Any, change: bool) -> None:
        obj.is_staff = True  # customers have no accounts here
        obj.save()

    def has_change_permission(self, request: HttpRequest, obj: User | None = None) -> bool:
        outranked = obj is not None and obj.is_superuser and not request.user.is_superuser
        return not outranked and super().has_change_permission(request, obj)

    def has_delete_permission(self, request: HttpRequest, obj: object = None) -> bool:
        return False  # that would delete their activity log, so they are deactivated instead


@admin.register(Group)
class RoleAdmin(KeepsAManager, auth.GroupAdmin, ModelAdmin):
    """The Support and Manager roles are read-only, since `migrate` would undo an edit."""

    def has_change_permission(self, request: HttpRequest, obj: Group | None = None) -> bool:
        return not _is_built_in(obj) and super().has_change_permission(request, obj)

    def has_delete_permission(self, request: HttpRequest, obj: Group | None = None) -> bool:
        return not _is_built_in(obj) and super().has_delete_permission(request, obj)


@admin.register(LogEntry)
class ActivityAdmin(ReadOnlyAdmin):
    list_display = fields = ["action_time", "user", "kind", "subject", "what"]
    list_display_links = None
    list_filter = [
        ("user", admin.RelatedOnlyFieldListFilter),
        ("content_type", admin.RelatedOnlyFieldListFilter),
        "action_time",
    ]
    list_select_related = ["user", "content_type"]
    search_fields = ["object_repr", "change_message", "user__username"]

    def kind(self, entry: LogEntry) -> str:
        return capfirst(entry.content_type.name) if entry.content_type else ""

    def subject(self, entry: LogEntry) -> str:
        if not entry.is_deletion() and (url := entry.get_admin_url()):
            return format_html('<a class="link" href="{}">{}</a>', url, entry.object_repr)
        return entry.object_repr

    def what(self, entry: LogEntry) -> str:
        return "Deleted." if entry.is_deletion() else entry.get_change_message()


def locked_out(request: HttpRequest, *_: object) -> HttpResponse:
    context = {"minutes": settings.AXES_COOLOFF_TIME.seconds // 60}
    return render_page(request, "staff/locked_out.html", "Too many attempts", context, status=429)


def forbidden(request: HttpRequest, exception: Exception) -> HttpResponse:
    if not (request.path.startswith("/admin/") and request.user.is_staff):
        return permission_denied(request, exception)
    return render_page(request, "staff/forbidden.html", "Not allowed", {}, status=403)


def _is_built_in(group: Group | None) -> bool:
    return group is not None and group.name in (SUPPORT, MANAGER)
