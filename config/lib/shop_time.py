"""Makes the shop's time zone the current one in each request, task, run and command."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from django.core.management import BaseCommand
from django.http import HttpRequest, HttpResponse
from django.urls import Resolver404, resolve
from django.utils import timezone

from config.lib.site_settings import SiteSettings, Variable

TIME_ZONE = Variable("DESKHAND_TIME_ZONE", "TIME_ZONE")

View = Callable[..., HttpResponse]
_exempt_views: set[View] = set()


def zone_name() -> str:
    return str(TIME_ZONE.read(lambda: SiteSettings.current().time_zone))


@contextmanager
def shop_time() -> Iterator[None]:
    with timezone.override(zone_name()):
        yield


def shop_time_exempt(view: View) -> View:
    """Marks a view that must answer without the query for the time zone."""
    _exempt_views.add(view)
    return view


def middleware(get_response: View) -> View:
    def respond(request: HttpRequest) -> HttpResponse:
        if _is_exempt(request):
            return get_response(request)
        with shop_time():
            return get_response(request)

    return respond


def _is_exempt(request: HttpRequest) -> bool:
    try:
        return resolve(request.path_info).func in _exempt_views
    except Resolver404:
        return True


class ShopCommand(BaseCommand):
    """A command that reads or writes the shop's dates."""

    def execute(self, *args: Any, **options: Any) -> Any:
        with shop_time():
            return super().execute(*args, **options)
