"""Who can be given work, and the record of what they did."""

from django.contrib.admin.models import CHANGE, LogEntry
from django.contrib.auth.backends import ModelBackend
from django.contrib.auth.models import User
from django.db.models import Model, QuerySet


def colleagues(permission: str = "tickets.change_conversation") -> QuerySet[User]:
    return ModelBackend().with_perm(permission).filter(is_staff=True).order_by("username")


def record(staff: User, subject: Model, deed: str) -> None:
    """In the log that the admin's own forms write to, so that one page shows everything."""
    LogEntry.objects.log_actions(staff.pk, [subject], CHANGE, deed)
