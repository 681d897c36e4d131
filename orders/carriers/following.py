"""Asks EasyPost about parcels: in the background, and when a customer is waiting."""

from datetime import timedelta
from enum import Enum, auto

from django.conf import settings
from django.utils import timezone

from config.lib import jobs, outages
from config.lib.http import RemoteError
from orders.carriers import easypost, selection
from orders.carriers.easypost import Tracker
from orders.carriers.known import recognise
from orders.carriers.updates import take_tracker
from orders.models import Outage, Shipment, Watch

SOURCE = "EasyPost"
ACCOUNTS = "EasyPost's carrier accounts"
FRESH = timedelta(minutes=30)
BATCH = 50
BACKGROUND_SECONDS = 20


class Contact(Enum):
    NONE = auto()  # the carrier is not asked about this parcel
    ANSWERED = auto()
    UNANSWERED = auto()


def follow_parcels() -> None:
    """Register new parcels, and poll those whose webhooks may have been missed."""
    if not _is_connected():
        return
    _follow_new_parcels()
    jobs.run_due(Watch.objects.all(), _poll, BATCH)
    waiting = Watch.waiting().filter(error__contains=easypost.NO_ACCOUNT)
    if Outage.objects.filter(source=ACCOUNTS).exists() and not waiting.exists():
        Outage.clear(ACCOUNTS)


def refresh(shipment: Shipment, *, has_waited: bool = False) -> Contact:
    """Ask the carrier if the stored scans are old. A customer waits out an outage only once."""
    if shipment.checked_at and timezone.now() - shipment.checked_at < FRESH:
        return Contact.ANSWERED
    if not _is_connected() or not selection.worth_asking_about().filter(pk=shipment.pk).exists():
        return Contact.NONE
    if has_waited and _is_down():
        return Contact.UNANSWERED
    watch, _ = Watch.objects.get_or_create(key=shipment.key)
    if not (watch.may_ask_now() and _ask(watch, shipment, settings.DESKHAND_CARRIER_SECONDS)):
        return Contact.UNANSWERED
    shipment.refresh_from_db()
    return Contact.ANSWERED


def _poll(watch: Watch) -> None:
    shipment = selection.worth_asking_about().filter(key=watch.key).last()
    if shipment is None:
        watch.finish()
    elif not _ask(watch, shipment, BACKGROUND_SECONDS) and _is_down():
        raise jobs.StopBatch


def _follow_new_parcels() -> None:
    if keys := list(selection.not_yet_followed().values_list("key", flat=True)[:BATCH]):
        today = Watch.objects.filter(created_at__gte=timezone.now() - timedelta(days=1)).count()
        allowed = keys[: max(0, settings.DESKHAND_TRACKERS_A_DAY - today)]
        Watch.objects.bulk_create([Watch(key=key) for key in allowed], ignore_conflicts=True)


def _ask(watch: Watch, shipment: Shipment, seconds: float) -> bool:
    """Ask EasyPost about a parcel, and return whether the carrier's answer was stored."""
    try:
        tracker = _fetch(watch, shipment, seconds)
    except easypost.Refused as refusal:
        Outage.clear(SOURCE)
        watch.fail(refusal)
        if isinstance(refusal, easypost.Forgotten):
            watch.forget_tracker()
        elif isinstance(refusal, easypost.NoCarrierAccount):
            _wait_for_account(watch, shipment, refusal)
        return False
    except RemoteError as fault:
        Outage.report(SOURCE, fault)
        watch.pause(fault)
        return False
    Outage.clear(SOURCE)
    return take_tracker(tracker, watch.key, timezone.now()) and not tracker.has_failed


def _wait_for_account(watch: Watch, shipment: Shipment, refusal: easypost.Refused) -> None:
    """Tell staff to add the carrier's account, and keep the parcel waiting until they have."""
    carrier = shipment.carrier or f"the carrier of {watch.key}"
    advice = f"Add your account with {carrier} in EasyPost, under Carriers."
    Outage.report(ACCOUNTS, f"{refusal} {advice}")
    if watch.attempts > 1:  # it has been tried both with and without the carrier's name
        watch.pause(refusal, Watch.POLL)


def _fetch(watch: Watch, shipment: Shipment, seconds: float) -> Tracker:
    if watch.tracker_id:
        return easypost.read_tracker(watch.tracker_id, seconds)
    carrier = recognise(shipment)
    # Shops misname carriers, so every other attempt lets EasyPost tell from the number.
    name = carrier.at_easypost if carrier and watch.attempts % 2 else ""
    return easypost.create_tracker("".join(shipment.tracking_number.split()), name, seconds)


def _is_connected() -> bool:
    return bool(settings.DESKHAND_EASYPOST_KEY) and not outages.is_on_hold()


def _is_down() -> bool:
    return Outage.objects.filter(source=SOURCE).exists()
