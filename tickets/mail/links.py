"""The link that confirms a change. Only whoever reads the order's mailbox has it."""

from datetime import timedelta

from django.conf import settings
from django.core import signing
from django.urls import reverse
from django.utils import timezone

from orders.models import OrderChange

LIFE_HOURS = 48
SALT = "deskhand.confirm"


def issue(change_key: str) -> str:
    """It also lets the proposal stand for as long as a mail may lie unread."""
    until = timezone.now() + timedelta(hours=LIFE_HOURS)
    OrderChange.objects.filter(pk=change_key).update(expires_at=until)
    token = signing.Signer(salt=SALT, sep=".").sign(change_key)
    return f"{settings.DESKHAND_PUBLIC_URL}{reverse('email:confirm', args=[token])}"


def change_for(token: str) -> OrderChange | None:
    try:
        key = signing.Signer(salt=SALT, sep=".").unsign(token)
    except signing.BadSignature:
        return None
    return OrderChange.objects.select_related("order").filter(pk=key).first()
