"""The widget's script tag, and the storefront's address, which allows the widget there."""

import re
from dataclasses import dataclass
from ipaddress import ip_address
from urllib.parse import urlsplit

from django import forms
from django.conf import settings
from django.db import transaction
from django.http import HttpRequest
from django.urls import reverse

from config.lib.hosts import is_public
from tickets.models import WidgetSettings
from tickets.models.widget import ORIGIN, as_browsers_send

LOCAL_NAME = re.compile(r"[^.]*|.*\.(localhost|local|lan|internal|test|home\.arpa)")


@dataclass(frozen=True)
class Snippet:
    address: str
    tag: str
    is_local: bool  # customers cannot reach the address
    is_blocked: bool  # an https:// storefront will not load it


def snippet(request: HttpRequest) -> Snippet:
    """Use the public address or, if customers cannot reach that, the one that staff came by."""
    address = settings.DESKHAND_PUBLIC_URL
    if _is_local(address):
        address = f"{request.scheme}://{request.get_host()}"
    is_secure = any(each.startswith("https:") for each in WidgetSettings.current().origins)
    return Snippet(
        address,
        f'<script src="{address}{reverse("chat:loader")}" defer></script>',
        _is_local(address),
        is_blocked=is_secure and address.startswith("http:"),
    )


class StorefrontForm(forms.Form):
    address = forms.CharField(
        label="Your storefront's address",
        max_length=500,
        widget=forms.TextInput({"placeholder": "https://shop.example", "inputmode": "url"}),
    )

    def clean_address(self) -> str:
        """Take the address of any of the storefront's pages, and return its origin."""
        typed = self.cleaned_data["address"]
        try:
            url = urlsplit(typed if "://" in typed else f"https://{typed}")
            port = f":{url.port}" if url.port else ""
            origin = f"{url.scheme}://{(url.hostname or '').encode('idna').decode()}{port}"
        except ValueError:
            origin = ""
        if not ORIGIN.fullmatch(origin) or "@" in url.netloc:
            raise forms.ValidationError(
                "This is not a website's address. Write it as https://shop.example."
            )
        return as_browsers_send(origin)


@transaction.atomic
def allow(origin: str) -> WidgetSettings | None:
    """Add an allowed origin, and return the settings if it is new. Too many raise an error."""
    rows = WidgetSettings.objects.select_for_update()
    widget = rows.first() or rows.get_or_create(pk=1)[0]
    if origin in widget.origins:
        return None
    widget.allowed_origins, widget.refused_on = "\n".join([*widget.origins, origin]), ""
    widget.clean_fields()
    widget.save()
    return widget


def _is_local(address: str) -> bool:
    host = urlsplit(address).hostname or ""
    try:
        return not is_public(ip_address(host))
    except ValueError:
        return bool(LOCAL_NAME.fullmatch(host))
