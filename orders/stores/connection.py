"""What staff can do to a store's connection: test it, sync it, and see its faults."""

from django.conf import settings
from django.urls import reverse

from config.lib import outages
from config.lib.encryption import UNREADABLE
from config.lib.http import RemoteError
from orders.models import Outage, Store
from orders.stores import fields
from orders.stores.platform import NotTaken
from orders.stores.registry import platform_of

NO_CREDENTIALS = "The store has no credentials, so only its webhooks can work."


def test(store: Store) -> tuple[bool, str]:
    """Test the connection. Return whether it works, and a message for staff."""
    if not store.has_credentials:
        return False, NO_CREDENTIALS
    platform = platform_of(store)
    store.token = ""  # an old one would hide a wrong secret, and lack a new scope
    try:
        with fields.readable():
            caveat = platform.check()
    except (RemoteError, NotTaken) as fault:
        cause = platform.describe(fault)
        Outage.report(store.api_source, cause)
        return False, cause
    Outage.clear(store.api_source)
    return True, f"The connection works. {caveat}".strip()


def sync_soon(store: Store) -> tuple[bool, str]:
    if not store.has_credentials:
        return False, NO_CREDENTIALS
    if outages.is_on_hold():
        return False, outages.HOLD_CAUSE
    store.sync.start_soon()
    store.product_sync.start_soon(whole_due_at=None)
    return True, "A sync starts in a few seconds."


def start_over(store: Store) -> None:
    """Sync everything again, as new credentials may see more. A running sync loses its claim."""
    store.set(token="", synced_at=None)
    store.sync.restart(cursor="", error="")
    store.product_sync.restart(cursor="", error="", whole_due_at=None)
    Outage.clear(store.api_source)
    Outage.clear(store.products_source)


def faults(store: Store) -> list[Outage]:
    rows = Outage.objects.filter(source__in=store.sources).order_by("-since")
    found = list({each.cause: each for each in rows}.values())  # both syncs may meet one fault
    if store.has_unreadable_secret and UNREADABLE not in [each.cause for each in found]:
        found.append(Outage(cause=UNREADABLE))
    return found


def move_faults(before: Store, after: Store) -> None:
    """Refile a renamed store's outages, which are stored under its name."""
    for old, new in zip(before.sources, after.sources, strict=True):
        if old != new:
            Outage.clear(new)
            Outage.objects.filter(source=old).update(source=new)


def webhook_url(store: Store) -> str:
    return settings.DESKHAND_PUBLIC_URL + reverse("store_webhook", args=[store.webhook_id])
