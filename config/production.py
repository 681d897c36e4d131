"""The checks that a production start must pass. All faults are reported at once."""

from collections.abc import Iterator

from django.conf import settings
from django.contrib.auth.models import User
from django.core.management import CommandError

from config import environment as env

DEMO_LOGIN = "demo"
SECRET_CHARACTERS = 50
KEY_CHARACTERS = 20
OTHER_KEYS = ("DESKHAND_API_KEY", "DESKHAND_LOGIN_SECRET", "DESKHAND_METRICS_KEY")


def require_safe_settings() -> None:
    if settings.DESKHAND_PRODUCTION and (faults := list(_faults())):
        raise CommandError("\n  ".join(["Not fit for production:", *faults]))


def _faults() -> Iterator[str]:
    if len(env.text("DESKHAND_SECRET_KEY")) < SECRET_CHARACTERS:
        yield f"Set DESKHAND_SECRET_KEY to {SECRET_CHARACTERS} or more random characters."
    for name in OTHER_KEYS:
        if 0 < len(getattr(settings, name)) < KEY_CHARACTERS:
            yield f"{name} could be guessed. Use {KEY_CHARACTERS} or more random characters."
    if not settings.DESKHAND_PUBLIC_URL.startswith("https://"):
        yield "Set DESKHAND_PUBLIC_URL to the https:// address at which customers reach Deskhand."
    if not settings.DESKHAND_PROXIES:
        yield "Set DESKHAND_PROXIES to the number of reverse proxies in front; one must end TLS."
    if settings.DEBUG or settings.DESKHAND_DEMO:
        yield "Turn DESKHAND_DEBUG and DESKHAND_DEMO off."
    if User.objects.filter(username=DEMO_LOGIN, is_active=True).exists():
        switch_off = f"User.objects.filter(username={DEMO_LOGIN!r}).update(is_active=False)"
        yield f'The login {DEMO_LOGIN!r} is active. Run: deskhand shell -c "{switch_off}"'
