"""Changes that staff make in the store themselves."""

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from orders import changes
from orders.models import OrderChange
from orders.statuses import ChangeStatus
from tickets.inbox.actions import Refused, checked_note
from tickets.inbox.staff import record


@transaction.atomic
def conclude(change: OrderChange, staff: User, *, made: bool, note: str = "") -> str:
    note = checked_note(note)
    result = "Marked as made in the store." if made else "Declined."
    if changes.conclude(change.pk, staff, made=made, note=note, now=timezone.now()):
        record(staff, change, result)
    else:
        change.refresh_from_db()
        wanted = ChangeStatus.DONE if made else ChangeStatus.DECLINED
        if (change.decided_by, change.status) != (staff, wanted):  # or else it is a double click
            raise Refused(f"This is not waiting to be made: {change.get_status_display()}.")
    return f"{result} The customer is being told."
