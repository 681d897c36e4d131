"""Lists the staff who can be given work, and logs what they do."""

from django.contrib.admin.models import CHANGE, LogEntry
from django.contrib.auth.backends import ModelBackend
from django.contrib.auth.models import User
from django.db.models import Model, QuerySet


def colleagues(permission: str = "tickets.change_conversation") -> QuerySet[User]:
    return ModelBackend().with_perm(permission).filter(is_staff=True).order_by("username")


def record(staff: User, subject: Model, action: str) -> None:
    """Write an action to the admin's own log, so that one page shows all activity."""
    LogEntry.objects.log_actions(staff.pk, [subject], CHANGE, action)
