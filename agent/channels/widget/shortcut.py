"""An open chat's calls are most of all requests, and need no cookie, login or static file."""

from django.http import HttpRequest, HttpResponseBase

from agent.channels.body_size import Handler, is_large
from agent.channels.widget.urls import CALLS


def shortcut(rest_of_the_site: Handler) -> Handler:
    """A middleware that takes them past those below it, unless their size must be judged."""
    views = {f"/{call.pattern}": call.callback for call in CALLS}

    def handle(request: HttpRequest) -> HttpResponseBase:
        view = None if is_large(request) else views.get(request.path_info)
        return (view or rest_of_the_site)(request)

    return handle
