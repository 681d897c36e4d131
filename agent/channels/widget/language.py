"""Which of our languages a page is in."""

from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from typing import Concatenate, ParamSpec

from django.http import HttpRequest, HttpResponseBase
from django.utils import translation
from django.utils.cache import patch_vary_headers

P = ParamSpec("P")
View = Callable[Concatenate[HttpRequest, P], HttpResponseBase]


def chosen_language(request: HttpRequest, wanted: str) -> str:
    with suppress(LookupError):
        return translation.get_supported_language_variant(wanted.lower())
    return translation.get_language_from_request(request)


def in_visitors_language(view: View[P]) -> View[P]:
    """Only the chat is translated, so this is no middleware: the staff area stays in English."""

    @wraps(view)
    def translated(request: HttpRequest, /, *args: P.args, **kwargs: P.kwargs) -> HttpResponseBase:
        with translation.override(chosen_language(request, request.GET.get("lang", ""))):
            response = view(request, *args, **kwargs)
        patch_vary_headers(response, ["Accept-Language"])
        return response

    return translated
