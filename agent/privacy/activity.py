import logging

from django.contrib.admin.models import CHANGE, LogEntry
from django.contrib.auth.models import User
from django.contrib.contenttypes.models import ContentType

from agent.models import Privacy
from agent.privacy.person import Person

log = logging.getLogger(__name__)


def record(person: Person, staff: User | None, deed: str) -> None:
    """By number only, and at a level that every log keeps: for a command it is the one record."""
    log.warning("%s: %s", person.label, deed)
    if staff:
        LogEntry.objects.create(
            user=staff,
            content_type=ContentType.objects.get_for_model(Privacy, for_concrete_model=False),
            object_id=str(person.customer.pk) if person.customer else None,
            object_repr=person.label,
            action_flag=CHANGE,
            change_message=deed,
        )
