"""Tells the shop's own system about tickets and changes, as Standard Webhooks 1.0 describes."""

import hmac
import json
from base64 import b64encode
from collections.abc import Mapping
from datetime import timedelta
from http import HTTPStatus

from django.conf import settings
from django.core.serializers.json import DjangoJSONEncoder
from django.utils import timezone

from config.lib import http, jobs
from orders.models import OrderChange, Outage, Webhook

SOURCE = "Outgoing webhooks"
SECONDS = 15
LONGEST_WAIT = timedelta(days=1)
OVERLOADED = (429, 502, 503, 504)


def announce(event: str, data: Mapping[str, object]) -> None:
    """Queue a webhook. Call this in the transaction that made the event happen."""
    if settings.DESKHAND_WEBHOOK_URL:
        payload = {"type": event, "timestamp": timezone.now(), "data": dict(data)}
        Webhook.objects.create(event=event, body=json.dumps(payload, cls=DjangoJSONEncoder))


def announce_change(change: OrderChange, event: str = "") -> None:
    """Queue a webhook about a change's new status, unless the customer has yet to confirm it."""
    if not change.confirmed_at or not settings.DESKHAND_WEBHOOK_URL:
        return
    order = change.order
    data = {
        "id": change.pk,
        "kind": change.kind,
        "status": change.status,
        "order": order and order.number,
        "customer_email": change.customer.email,
        "amount": order and order.money(change.amount),
        "currency": order.currency if order else "",
        "address": change.address or None,
        "items": change.items,
        "replacements": change.replacements,
        "difference": order and order.money(change.difference),
        "fee": order and order.money(change.fee),
        "bonus": order and order.money(change.bonus),
        "problem": change.problem,
        "progress": change.progress,
        "reason": change.reason,
        "resolution": change.resolution,
        "wanted": change.wanted,
        "note": change.note,
        **change.its_kind.webhook_fields(change),
    }
    announce(f"change.{event or change.status}", data)


def deliver_due() -> None:
    if settings.DESKHAND_WEBHOOK_URL:
        jobs.run_due(Webhook.objects.all(), _deliver)


def signature(key: bytes, message_id: str, timestamp: str, body: bytes) -> str:
    digest = hmac.digest(key, f"{message_id}.{timestamp}.".encode() + body, "sha256")
    return f"v1,{b64encode(digest).decode()}"


def _post(webhook: Webhook) -> http.Answer:
    message_id, body = str(webhook.pk), webhook.body.encode()
    timestamp = str(int(timezone.now().timestamp()))
    headers = {
        "content-type": "application/json",
        "webhook-id": message_id,
        "webhook-timestamp": timestamp,
        "webhook-signature": signature(settings.DESKHAND_WEBHOOK_KEY, message_id, timestamp, body),
    }
    url = settings.DESKHAND_WEBHOOK_URL
    return http.request("POST", url, seconds=SECONDS, content=body, headers=headers)


def _deliver(webhook: Webhook) -> None:
    try:
        answer = _post(webhook)
    except http.RemoteError as fault:
        _fail(webhook, fault)
        raise jobs.StopBatch from fault
    if answer.ok:
        webhook.finish()
        Outage.clear(SOURCE)
        return
    _fail(webhook, f"DESKHAND_WEBHOOK_URL answered with status {answer.status}.")
    if answer.status == HTTPStatus.GONE:
        webhook.give_up()
    elif (wait := answer.headers.get("retry-after", "")).isdecimal():
        webhook.wait_at_least(timedelta(seconds=min(float(wait), LONGEST_WAIT.total_seconds())))
    if answer.status in OVERLOADED:
        raise jobs.StopBatch


def _fail(webhook: Webhook, cause: object) -> None:
    webhook.fail(cause)
    Outage.report(SOURCE, cause)
