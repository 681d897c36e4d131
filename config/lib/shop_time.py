"""Makes the shop's time zone the current one in each request, task, run and command."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from django.core.management import BaseCommand
from django.http import HttpRequest, HttpResponseBase
from django.utils import timezone

from config.lib.site_settings import SiteSettings, Variable

TIME_ZONE = Variable("DESKHAND_TIME_ZONE", "TIME_ZONE")

View = Callable[..., HttpResponseBase]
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


class ShopTimeMiddleware:
    def __init__(self, get_response: View) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        with timezone.override(None):  # which undoes `process_view` afterwards
            return self.get_response(request)

    def process_view(self, request: HttpRequest, view: View, *arguments: object) -> None:
        if view not in _exempt_views:
            timezone.activate(zone_name())


class ShopCommand(BaseCommand):
    """A command that reads or writes the shop's dates."""

    def execute(self, *args: Any, **options: Any) -> Any:
        with shop_time():
            return super().execute(*args, **options)
