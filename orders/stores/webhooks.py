"""A store's webhooks: each is checked and stored at once, and processed later by a worker."""

import hashlib
import json
from decimal import Decimal
from uuid import UUID

from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import path
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST

from config.lib import jobs
from config.lib.encryption import UNREADABLE
from orders.models import Outage, Store, StoreUpdate
from orders.stores import fields, intake
from orders.stores.platform import Ignored, NotSigned, NotTaken, TooEarly
from orders.stores.registry import platform_of

BATCH = 200


@csrf_exempt
@require_POST
def webhook(request: HttpRequest, webhook_id: UUID) -> HttpResponse:
    """Store a webhook for a worker, if the store signed it."""
    store = get_object_or_404(Store, webhook_id=webhook_id)
    platform, body = platform_of(store), request.body
    if platform.is_ping(body):
        return HttpResponse("ok", content_type="text/plain")
    try:
        topic = fields.text(platform.verify_webhook(request), 100)
    except NotSigned as advice:
        if str(advice):
            cause = f"A webhook was refused for its signature. {advice}"
            Outage.report(
                store.webhook_source, UNREADABLE if store.has_unreadable_secret else cause
            )
        return HttpResponse("The signature does not match.", status=401, content_type="text/plain")
    Outage.clear(store.webhook_source)
    # A retry repeats the body, whereas WooCommerce gives different orders one delivery id.
    digest = hashlib.sha256(topic.encode() + b"\n" + body).hexdigest()
    store.updates.get_or_create(digest=digest, defaults={"topic": topic, "body": body})
    return HttpResponse("ok", content_type="text/plain")


def process_due() -> None:
    jobs.run_due(StoreUpdate.objects.all(), _attempt, BATCH)


def _attempt(update: StoreUpdate) -> None:
    try:
        _process(update)
    except TooEarly as early:
        update.fail(early, waits_for=early.order_id)
    except Ignored as reason:
        update.close(f"Ignored: {reason}")
    except NotTaken as reason:
        update.close(f"Not taken: {reason}")
        intake.count_refusal(update.store, reason)


@transaction.atomic
def _process(update: StoreUpdate) -> None:
    try:
        payload = json.loads(bytes(update.body), parse_float=Decimal)
    except (ValueError, RecursionError):
        raise NotTaken("The body is not JSON. Choose JSON as the webhook's format.") from None
    with fields.readable():
        outcome = platform_of(update.store).handle(update.topic, payload)
    update.close(f"Taken: {outcome}")


# With a slash too: WooCommerce counts a redirect as delivered, and does not follow it.
urlpatterns = [
    path("<uuid:webhook_id>", webhook, name="store_webhook"),
    path("<uuid:webhook_id>/", webhook),
]
