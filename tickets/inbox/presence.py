"""Tells staff which colleagues have the same conversation or ticket open."""

from datetime import timedelta

from django.contrib.auth.models import User
from django.http import HttpResponse
from django.utils import timezone
from django_htmx.http import trigger_client_event

from config.lib.querysets import delete_if_any
from tickets.models import Conversation, Presence, Ticket

RENEWED_AFTER = timedelta(seconds=20)  # the polls in between only read
SHOWN_FOR = timedelta(seconds=30)


def announce(response: HttpResponse, subject: Conversation | Ticket, staff: User) -> HttpResponse:
    """Name the colleagues in a header, which even a poll with no content can carry."""
    page, now = f"{subject._meta.model_name} {subject.pk}", timezone.now()
    recent = Presence.objects.filter(page=page, seen_at__gt=now - SHOWN_FOR)
    present = {each.staff: each.seen_at for each in recent.select_related("staff")}
    seen_at = present.pop(staff, None)
    if seen_at is None:
        delete_if_any(Presence.objects.filter(seen_at__lte=now - SHOWN_FOR))
    if seen_at is None or now - seen_at >= RENEWED_AFTER:
        Presence.objects.bulk_create(
            [Presence(page=page, staff=staff, seen_at=now)],
            update_conflicts=True,
            unique_fields=["page", "staff"],
            update_fields=["seen_at"],
        )
    return trigger_client_event(response, "present", {"names": sorted(map(str, present))})
