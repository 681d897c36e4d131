"""An open chat's calls are most of all requests, and need no cookie, login or static file."""

from collections.abc import Callable

from django.http import HttpRequest, HttpResponseBase

from agent.channels.widget.urls import CALLS

Handler = Callable[[HttpRequest], HttpResponseBase]


def shortcut(rest_of_the_site: Handler) -> Handler:
    """A middleware that takes them past those below it."""
    views = {f"/{call.pattern}": call.callback for call in CALLS}
    return lambda request: views.get(request.path_info, rest_of_the_site)(request)
