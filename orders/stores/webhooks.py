"""Webhooks: checked and stored while the store waits, and acted on afterwards."""

import base64
import hashlib
import hmac
import json
import logging
from datetime import timedelta
from decimal import Decimal
from uuid import UUID

from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.http.request import HttpHeaders
from django.shortcuts import get_object_or_404
from django.urls import path
from django.utils import timezone
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST

from config.lib.encryption import UNREADABLE
from config.lib.querysets import delete_if_any
from orders.models import Outage, Store, StoreUpdate
from orders.stores import fields, intake
from orders.stores.platform import Ignored, NotTaken, TooEarly, own_fault
from orders.stores.registry import platform_of

log = logging.getLogger(__name__)

BATCH = 200
KEPT_FOR = timedelta(days=30)


def receive(store: Store, headers: HttpHeaders, body: bytes) -> bool:
    """False if the store did not sign it."""
    platform = platform_of(store)
    if platform.is_ping(body):
        return True
    signature = headers.get(platform.signature_header, "")
    if not any(_is_signed(body, key, signature) for key in platform.signing_keys() if key):
        if signature:
            cause = f"A webhook was refused for its signature. {platform.signature_advice}"
            Outage.report(
                store.webhook_source, UNREADABLE if store.has_unreadable_secret else cause
            )
        return False
    Outage.clear(store.webhook_source)
    topic = fields.text(headers.get(platform.topic_header), 100)
    # A retry repeats the body, whereas WooCommerce gives different orders one delivery id.
    digest = hashlib.sha256(topic.encode() + b"\n" + body).hexdigest()
    store.updates.get_or_create(digest=digest, defaults={"topic": topic, "body": body})
    return True


def process_due() -> None:
    for update in StoreUpdate.claim_due(BATCH):
        try:
            _process(update)
        except TooEarly as early:
            update.hold(early.order_id, str(early))
        except Ignored as reason:
            update.close(f"Ignored: {reason}")
        except NotTaken as reason:
            update.close(f"Not taken: {reason}")
            intake.count_refusal(update.store, reason)
        except Exception as error:
            log.exception("Store update %s failed. It will be tried again.", update.pk)
            update.fail(own_fault(error))


def note_skipped(store: Store, reason: str) -> None:
    """An order that a sync could not take is listed with the webhooks, once."""
    digest = hashlib.sha256(reason.encode()).hexdigest()
    update, _ = store.updates.get_or_create(
        digest=digest, defaults={"topic": "sync", "due_at": None}
    )
    update.close(f"Not taken: {reason}")


def forget_old() -> None:
    delete_if_any(StoreUpdate.objects.filter(due_at=None, created_at__lt=timezone.now() - KEPT_FOR))


def _is_signed(body: bytes, key: str, signature: str) -> bool:
    expected = base64.b64encode(hmac.digest(key.encode(), body, "sha256"))
    return hmac.compare_digest(expected, signature.encode(errors="replace"))


@transaction.atomic
def _process(update: StoreUpdate) -> None:
    try:
        payload = json.loads(bytes(update.body), parse_float=Decimal)
    except (ValueError, RecursionError):
        raise NotTaken("The body is not JSON. Choose JSON as the webhook's format.") from None
    with fields.readable():
        outcome = platform_of(update.store).handle(update.topic, payload)
    update.close(f"Taken: {outcome}")


@csrf_exempt
@require_POST
def webhook(request: HttpRequest, webhook_id: UUID) -> HttpResponse:
    store = get_object_or_404(Store, webhook_id=webhook_id)
    if not receive(store, request.headers, request.body):
        return HttpResponse("The signature does not match.", status=401, content_type="text/plain")
    return HttpResponse("ok", content_type="text/plain")


# With a slash too: WooCommerce counts a redirect as delivered, and does not follow it.
urlpatterns = [
    path("<uuid:webhook_id>", webhook, name="store_webhook"),
    path("<uuid:webhook_id>/", webhook),
]
