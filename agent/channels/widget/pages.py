"""Serves the chat page, its frame, and the script that puts the frame on a shop's site."""

import json
from collections.abc import Callable
from contextlib import suppress
from functools import cache, wraps
from pathlib import Path
from typing import Concatenate, ParamSpec

from django.contrib.staticfiles import finders
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.urls import reverse
from django.utils import translation
from django.utils.cache import patch_vary_headers
from django.utils.translation import gettext
from django.views.decorators.cache import cache_control, never_cache
from django.views.decorators.clickjacking import xframe_options_exempt
from django.views.decorators.http import require_safe

from tickets.conversations import photos
from tickets.models import WidgetSettings

P = ParamSpec("P")
View = Callable[Concatenate[HttpRequest, P], HttpResponseBase]

TEMPLATE = "chat/page.html"
POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
    "img-src 'self' blob:; base-uri 'none'; form-action 'none'; frame-ancestors "
)


def chosen_language(request: HttpRequest, wanted: str) -> str:
    with suppress(LookupError):
        return translation.get_supported_language_variant(wanted.lower())
    return translation.get_language_from_request(request)


def in_visitors_language(view: View[P]) -> View[P]:
    """Translate one view. This is not a middleware, because the staff area stays in English."""

    @wraps(view)
    def translated(request: HttpRequest, /, *args: P.args, **kwargs: P.kwargs) -> HttpResponseBase:
        with translation.override(chosen_language(request, request.GET.get("lang", ""))):
            response = view(request, *args, **kwargs)
        patch_vary_headers(response, ["Accept-Language"])
        return response

    return translated


@require_safe
@never_cache
@in_visitors_language
def page(request: HttpRequest, /, template: str = TEMPLATE, **context: object) -> HttpResponse:
    return _chat(request, template, WidgetSettings.current(), ["'none'"], **context)


@require_safe
@never_cache
@xframe_options_exempt  # that header cannot list sites, and frame-ancestors can
@in_visitors_language
def frame(request: HttpRequest) -> HttpResponse:
    widget = WidgetSettings.current()
    return _chat(request, TEMPLATE, widget, ["'self'", *widget.origins], embedded=True)


@require_safe
@cache_control(max_age=60)
def theme(request: HttpRequest) -> HttpResponse:
    return HttpResponse(_colours(":root", WidgetSettings.current()), "text/css")


@require_safe
@cache_control(max_age=60)
@in_visitors_language
def loader(request: HttpRequest) -> HttpResponse:
    """Serve the launcher's script, its styles and the shop's settings in one response."""
    widget = WidgetSettings.current()
    options = {
        "path": reverse("chat:frame"),
        "name": gettext(widget.name),
        "origins": widget.origins,
        "css": _colours(":host", widget) + _source("widget/launcher.css"),
    }
    if widget.origins and not widget.is_loaded:
        options["report"] = reverse("chat:loaded")
    script = f"{{\nconst options = {json.dumps(options)};\n{_source('widget/loader.js')}\n}}"
    return HttpResponse(script, "text/javascript; charset=utf-8")


@require_safe
@never_cache
def loaded(request: HttpRequest) -> HttpResponse:
    """Take the loader's word of where it runs, for the set-up checklist. No visitor is recorded."""
    WidgetSettings.current().note_load(request.GET.get("on", ""))
    return HttpResponse("", "text/javascript")


def _chat(
    request: HttpRequest,
    template: str,
    widget: WidgetSettings,
    ancestors: list[str],
    **context: object,
) -> HttpResponse:
    context |= {"widget": widget, "max_bytes": photos.MAX_BYTES, "too_big": photos.too_big()}
    response = render(request, template, context)
    response["Content-Security-Policy"] = POLICY + " ".join(ancestors)
    return response


def _colours(selector: str, widget: WidgetSettings) -> str:
    return f"{selector} {{ --accent: {widget.colour}; --on-accent: {widget.text_colour}; }}\n"


@cache
def _source(name: str) -> str:
    """Read a static file without its indents and comments, since every shop page loads it."""
    lines = (line.strip() for line in Path(str(finders.find(name))).read_text("utf-8").splitlines())
    return "\n".join(line for line in lines if line and not line.startswith(("//", "/*")))
