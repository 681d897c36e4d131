"""Refuses an oversized request by its Content-Length, before any of it is read.

Django's own limit leaves out uploaded files, which it writes to disk whatever their size.
"""

from collections.abc import Callable

from django.conf import settings
from django.http import HttpRequest, HttpResponse, HttpResponseBase, JsonResponse

Handler = Callable[[HttpRequest], HttpResponseBase]


def is_large(request: HttpRequest) -> bool:
    try:
        return int(request.META.get("CONTENT_LENGTH", 0)) > settings.DATA_UPLOAD_MAX_MEMORY_SIZE
    except ValueError:  # then Django reads no body
        return False


def refuse_large(rest_of_the_site: Handler) -> Handler:
    """A middleware. It needs `request.user`, and acts before the CSRF check reads a form."""

    def handle(request: HttpRequest) -> HttpResponseBase:
        if not is_large(request) or _may_be_large(request):
            return rest_of_the_site(request)
        detail = f"The body is over {settings.DATA_UPLOAD_MAX_MEMORY_SIZE:,} bytes."
        if request.path_info.startswith("/api/"):
            return JsonResponse({"detail": detail}, status=413)
        return HttpResponse(detail, "text/plain", 413)

    return handle


def _may_be_large(request: HttpRequest) -> bool:
    """Staff import files. Photos and a mail provider's posts have limits of their own."""
    path = request.path_info
    if path.startswith("/admin/"):
        return request.user.is_staff
    is_mail = path.startswith("/email/") and not path.startswith("/email/confirm/")
    return is_mail or path == "/chat/upload"
