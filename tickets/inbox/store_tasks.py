"""Changes that staff make in the store themselves."""

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from orders import changes
from orders.models import OrderChange
from tickets.inbox.actions import Refused, checked_note
from tickets.inbox.staff import record


@transaction.atomic
def conclude(change: OrderChange, staff: User, *, made: bool, note: str = "") -> str:
    note = checked_note(note)
    if not changes.conclude(change.pk, staff, made=made, note=note, now=timezone.now()):
        change.refresh_from_db()
        raise Refused(f"This is not waiting to be made: {change.get_status_display()}.")
    result = "Marked as made in the store." if made else "Declined."
    record(staff, change, result)
    return f"{result} The customer is being told."
