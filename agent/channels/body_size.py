"""Refuses an oversized request by its Content-Length, before any of it is read.

Django's own limit leaves out uploaded files. It writes those to disk whatever their size, even on
its way to an error page.
"""

from collections.abc import Callable

from django.conf import settings
from django.contrib.auth import get_user
from django.contrib.sessions.backends.db import SessionStore
from django.core.exceptions import DisallowedHost
from django.http import HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.urls import Resolver404, resolve

from agent.channels.widget.pages import in_visitors_language
from tickets.conversations import photos

FORM_BYTES = 10_000  # room for what surrounds an uploaded file

Handler = Callable[[HttpRequest], HttpResponseBase]


def refuse_large(rest_of_the_site: Handler) -> Handler:
    """Build the middleware that refuses large requests. It must be the first in the list."""

    def handle(request: HttpRequest) -> HttpResponseBase:
        length, path = _length(request), request.path_info
        if length <= settings.DATA_UPLOAD_MAX_MEMORY_SIZE:
            return rest_of_the_site(request)
        if path == "/chat/upload":
            fits = length <= photos.MAX_BYTES + FORM_BYTES
            return rest_of_the_site(request) if fits else _photo_too_big(request)
        if _is_from_staff(request) if path.startswith("/admin/") else _is_for_mail(request):
            return rest_of_the_site(request)
        detail = f"The body is over {settings.DATA_UPLOAD_MAX_MEMORY_SIZE:,} bytes."
        if path.startswith("/api/"):
            return JsonResponse({"detail": detail}, status=413)
        return HttpResponse(detail, "text/plain", 413)

    return handle


def _length(request: HttpRequest) -> int:
    try:
        return int(request.META.get("CONTENT_LENGTH", 0))
    except ValueError:  # then Django reads no body
        return 0


@in_visitors_language
def _photo_too_big(request: HttpRequest) -> HttpResponse:
    return HttpResponse(photos.too_big(), "text/plain; charset=utf-8", 413)


def _is_from_staff(request: HttpRequest) -> bool:
    """Staff are exempt, because they import files of any size."""
    request.session = SessionStore(request.COOKIES.get(settings.SESSION_COOKIE_NAME))
    return get_user(request).is_staff


def _is_for_mail(request: HttpRequest) -> bool:
    """The mail webhook is exempt: it checks its secret before reading, and has its own limit."""
    try:
        request.get_host()
        route = resolve(request.path_info)
    except (DisallowedHost, Resolver404):
        return False
    return "provider" in route.kwargs and bool(settings.ANYMAIL["WEBHOOK_SECRET"])
