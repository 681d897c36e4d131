"""The admin pages that connect a store and list its updates."""

from __future__ import annotations

from typing import Any
from urllib.parse import urlsplit

from django import forms
from django.contrib import admin, messages
from django.core.validators import RegexValidator, URLValidator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import URLPattern
from django.views.decorators.http import require_POST
from unfold.widgets import UnfoldAdminPasswordWidget, UnfoldAdminSelectWidget

from config.lib.admin import ConnectionAdmin, Page, ReadOnlyAdmin, page_urls
from orders.models import Outage, Store, StoreUpdate
from orders.stores import connection
from orders.stores.registry import PLATFORMS

LOOPBACK = ("127.0.0.1", "localhost", "::1")
NOT_AN_ADDRESS = "Write the address as example.myshopify.com, or https://shop.example.com."
AS_ISSUED = RegexValidator("^[!-~]*$", "This holds a space or an unusual character. Copy it again.")


def secret_field(label: str, max_length: int = 200) -> forms.CharField:
    return forms.CharField(
        label=label,
        required=False,
        max_length=max_length,
        validators=[AS_ISSUED],
        widget=UnfoldAdminPasswordWidget({"autocomplete": "new-password"}),
    )


class StoreForm(forms.ModelForm):  # type: ignore[type-arg]  # not generic at run time
    """Its secrets are not model fields of the form, so no page can show a saved one."""

    platform = forms.ChoiceField(
        choices=[(key, platform.name) for key, platform in PLATFORMS.items()],
        widget=UnfoldAdminSelectWidget,
    )
    new_secret = secret_field("Client or consumer secret")
    new_webhook_secret = secret_field("Webhook secret")

    class Meta:
        model = Store
        fields = ["name", "platform", "address", "key", "writes_back"]
        help_texts = {"address": "Such as example.myshopify.com, or https://shop.example.com"}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["platform"].disabled = bool(self.instance.pk)
        for name in ("secret", "webhook_secret"):
            if getattr(self.instance, name):
                self.fields[f"new_{name}"].help_text = "One is saved. Leave this empty to keep it."

    def clean_address(self) -> str:
        typed = self.cleaned_data["address"].rstrip("/")
        address: str = typed if "://" in typed else f"https://{typed}"
        URLValidator(["http", "https"], message=NOT_AN_ADDRESS)(address)
        url = urlsplit(address)
        if url.scheme != "https" and url.hostname not in LOOPBACK:
            raise forms.ValidationError("The address must start with https://.")
        if "@" in url.netloc or "?" in address or "#" in address:
            raise forms.ValidationError("Give only the address, with no login, ? or #.")
        return address

    def clean(self) -> None:
        super().clean()
        given, store = self.cleaned_data, self.instance
        is_elsewhere = given.get("address", store.address) != store.address
        kept = "" if is_elsewhere else store.secret  # or anyone's server could be sent it
        is_kept = store.has_credentials and not is_elsewhere
        if given.get("key") and given.get("new_secret") == "" and not is_kept:
            self.add_error("new_secret", "Enter the secret. A new address needs it again.")
        if given.get("key") == "" and (given.get("new_secret") or given.get("writes_back")):
            self.add_error("key", "Enter this too: a sync and write-back both need it.")
        store.secret = given.get("new_secret") or kept if given.get("key") else ""
        store.webhook_secret = given.get("new_webhook_secret") or store.webhook_secret

    @property
    def is_reconnected(self) -> bool:
        return bool({"address", "key", "new_secret"} & set(self.changed_data))


BUTTONS = {"test": connection.test, "sync": connection.sync_soon}
SETTINGS = ["name", "address", "key", "secret", "webhook_secret", "writes_back"]


@require_POST
def press(request: HttpRequest, pk: int, button: str) -> HttpResponse:
    if button not in BUTTONS:
        raise Http404
    worked, result = BUTTONS[button](get_object_or_404(Store, pk=pk))
    messages.add_message(request, messages.SUCCESS if worked else messages.ERROR, result)
    return redirect("admin:orders_store_change", pk)


@admin.register(Store)
class StoreAdmin(ConnectionAdmin):
    form = StoreForm
    deletion_notice = "The connection to {}. Its orders stay."
    list_display = ["name", "address", "synced_at", "writes_back", "fault"]
    change_form_outer_before_template = "stores/connection.html"

    def get_urls(self) -> list[URLPattern]:
        pages: list[Page] = [("<int:pk>/press/<button>/", press, "press")]
        return [*page_urls(self, pages, needs=["orders.change_store"]), *super().get_urls()]

    def get_fields(self, request: HttpRequest, obj: Store | None = None) -> list[str]:
        may_edit = obj is None or self.has_change_permission(request)
        credentials = ["key", "new_secret", "new_webhook_secret"] if may_edit else []
        return ["name", "platform", "address", *credentials, "writes_back"]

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

    def delete_model(self, request: HttpRequest, obj: Store) -> None:
        Outage.objects.filter(source__in=obj.sources).delete()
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
