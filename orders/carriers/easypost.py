"""EasyPost over HTTP."""

import hmac
import unicodedata
from typing import Any

from django.conf import settings
from pydantic import ValidationError

from orders import remote
from orders.carriers.trackers import Tracker

MAX_BYTES = 2_000_000
FAULTS = {
    401: "EasyPost does not accept DESKHAND_EASYPOST_KEY",
    402: "The EasyPost account needs payment",
    403: "EasyPost does not accept DESKHAND_EASYPOST_KEY",
    408: "EasyPost timed out",
    429: "EasyPost is limiting our requests",
}


class Refused(remote.RemoteError):
    """The fault is with this one parcel, and not with the service."""


class Forgotten(Refused):
    """The tracker is not this account's, as after a change from a test key to a real one."""


def create_tracker(code: str, carrier: str, seconds: float) -> Tracker:
    """Billed. Within three months a repeat gives the first tracker, so a lost answer is free."""
    tracker = {"tracking_code": code} | ({"carrier": carrier} if carrier else {})
    return _read(_call("POST", "trackers", seconds, json={"tracker": tracker}))


def read_tracker(tracker_id: str, seconds: float) -> Tracker:
    answer = _call("GET", f"trackers/{tracker_id}", seconds)
    if answer.status == 404 and _complaint(answer):
        raise Forgotten("EasyPost no longer has this tracker.")
    return _read(answer)


def is_signed(body: bytes, signature: str) -> bool:
    secret = unicodedata.normalize("NFKD", settings.DESKHAND_EASYPOST_WEBHOOK_SECRET).encode()
    expected = "hmac-sha256-hex=" + hmac.new(secret, body, "sha256").hexdigest()
    return bool(secret) and hmac.compare_digest(expected.encode(), signature.encode())


def _call(method: str, path: str, seconds: float, **options: Any) -> remote.Answer:
    url = f"{settings.DESKHAND_EASYPOST_URL.rstrip('/')}/v2/{path}"
    key = (settings.DESKHAND_EASYPOST_KEY, "")
    return remote.request(method, url, auth=key, seconds=seconds, max_bytes=MAX_BYTES, **options)


def _read(answer: remote.Answer) -> Tracker:
    is_about_the_parcel = 400 <= answer.status < 500 and answer.status not in FAULTS
    if is_about_the_parcel and (complaint := _complaint(answer)):
        raise Refused(f"EasyPost refused it: {complaint}")
    if not answer.ok:
        fault = FAULTS.get(answer.status, "EasyPost failed")
        raise remote.RemoteError(f"{fault} (status {answer.status}).")
    try:
        return Tracker.model_validate(answer.json())
    except ValidationError as error:
        raise remote.RemoteError("EasyPost's answer is not a tracker.") from error


def _complaint(answer: remote.Answer) -> str:
    try:
        error = answer.json()["error"]
        return "".join(filter(str.isprintable, f"{error['message']} ({error['code']})"))
    except (remote.RemoteError, LookupError, TypeError):
        return ""
