from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from django.contrib import admin, messages
from django.contrib.auth.decorators import permission_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import URLPattern, path
from django.views.decorators.http import require_POST
from unfold.admin import ModelAdmin

from config.lib.admin import ReadOnlyAdmin
from orders.models import Outage, Store, StoreUpdate
from orders.stores import connection
from orders.stores.forms import StoreForm
from orders.stores.registry import PLATFORMS

BUTTONS = {"test": connection.test, "sync": connection.sync_soon}
SETTINGS = ["name", "address", "key", "secret", "webhook_secret", "writes_back"]


@require_POST
@permission_required("orders.change_store", raise_exception=True)
def press(request: HttpRequest, pk: int, button: str) -> HttpResponse:
    if button not in BUTTONS:
        raise Http404
    worked, result = BUTTONS[button](get_object_or_404(Store, pk=pk))
    messages.add_message(request, messages.SUCCESS if worked else messages.ERROR, result)
    return redirect("admin:orders_store_change", pk)


@admin.register(Store)
class StoreAdmin(ModelAdmin):
    form = StoreForm
    actions = None
    list_display = ["name", "address", "synced_at", "writes_back", "fault"]
    change_form_outer_before_template = "stores/standing.html"

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view(press)
        button = path("<int:pk>/press/<button>/", view, name="orders_store_press")
        return [button, *super().get_urls()]

    def get_fields(self, request: HttpRequest, obj: Store | None = None) -> list[str]:
        may_edit = obj is None or self.has_change_permission(request)
        credentials = ["key", "new_secret", "new_webhook_secret"] if may_edit else []
        return ["name", "platform", "address", *credentials, "writes_back"]

    def lookup_allowed(self, lookup: str, value: str, request: Any = None) -> bool:
        """Django lets a list's address filter by any column, which would spell out a secret."""
        return False

    def fault(self, store: Store) -> str:
        return " ".join(outage.cause for outage in connection.faults(store))

    def render_change_form(
        self, request: HttpRequest, context: dict[str, Any], **kwargs: Any
    ) -> Any:
        context["platforms"] = PLATFORMS.values()
        if store := kwargs["obj"] and Store.objects.get(pk=kwargs["obj"].pk):  # as it is saved
            context["store"], context["platform"] = store, PLATFORMS[store.platform]
            context["faults"] = connection.faults(store)
            context["webhook_url"] = connection.webhook_url(store)
        return super().render_change_form(request, context, **kwargs)

    def save_model(self, request: HttpRequest, obj: Store, form: StoreForm, change: bool) -> None:
        if change:
            connection.move_faults(Store.objects.get(pk=obj.pk), obj)
        obj.save(update_fields=SETTINGS if change else None)
        if form.is_reconnected:
            connection.start_over(obj)
        if {"new_secret", "new_webhook_secret"} & set(form.changed_data):  # either may sign
            Outage.clear(obj.webhook_source)

    def response_post_save_add(self, request: HttpRequest, obj: Store) -> HttpResponse:
        return redirect("admin:orders_store_change", obj.pk)

    response_post_save_change = response_post_save_add

    def get_deleted_objects(self, objs: Iterable[Store], request: HttpRequest) -> Any:
        """Its updates go with it, though nobody may delete one by itself."""
        return [f"The connection to {store}. Its orders stay." for store in objs], {}, set(), []

    def delete_model(self, request: HttpRequest, obj: Store) -> None:
        connection.clear_faults(obj)
        obj.delete()


@admin.register(StoreUpdate)
class StoreUpdateAdmin(ReadOnlyAdmin):
    """The body is neither shown nor searched: it holds the key to the order's status page."""

    list_display = fields = ["received", "store", "topic", "what_became_of_it"]
    list_display_links = None
    list_filter = ["store", "topic"]
    list_select_related = ["store"]
    search_fields = ["outcome", "error"]
    ordering = ["-pk"]

    def lookup_allowed(self, lookup: str, value: str, request: Any = None) -> bool:
        return not lookup.startswith("body") and super().lookup_allowed(lookup, value, request)

    @admin.display(ordering="pk")
    def received(self, update: StoreUpdate) -> object:
        return update.created_at

    def what_became_of_it(self, update: StoreUpdate) -> str:
        return update.outcome or f"{update.state}: {update.error or 'It is next in line.'}"
