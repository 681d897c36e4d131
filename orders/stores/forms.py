"""The set-up form. Its secrets are not model fields of the form, so no page can show one."""

from __future__ import annotations

from typing import Any
from urllib.parse import urlsplit

from django import forms
from django.core.validators import RegexValidator, URLValidator
from unfold.widgets import UnfoldAdminPasswordWidget, UnfoldAdminSelectWidget

from orders.models import Store
from orders.stores.registry import PLATFORMS

LOOPBACK = ("127.0.0.1", "localhost", "::1")
AS_ISSUED = RegexValidator("^[!-~]*$", "This holds a space or an unusual character. Copy it again.")


def _secret(label: str) -> forms.CharField:
    return forms.CharField(
        label=label,
        required=False,
        max_length=200,
        validators=[AS_ISSUED],
        widget=UnfoldAdminPasswordWidget({"autocomplete": "new-password"}),
    )


class StoreForm(forms.ModelForm):  # type: ignore[type-arg]  # not generic at run time
    platform = forms.ChoiceField(
        choices=[(key, platform.name) for key, platform in PLATFORMS.items()],
        widget=UnfoldAdminSelectWidget,
    )
    new_secret = _secret("Client or consumer secret")
    new_webhook_secret = _secret("Webhook secret")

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
        URLValidator(["http", "https"])(address)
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
