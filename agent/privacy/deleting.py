"""Deletes rows together with what no foreign key leads to: files, events and names in the log."""

from django.contrib.admin.models import LogEntry
from django.contrib.contenttypes.models import ContentType
from django.db.models import Model

from agent.privacy.holdings import Rows
from orders.models import Event, OrderChange
from tickets.models import Conversation, Photo, Ticket

ERASED = "[erased]"
Kind = Event.Kind
EVENTS: dict[type[Model], list[Kind]] = {
    Conversation: [Kind.HANDED_BACK],
    Ticket: [Kind.TICKET_OPENED, Kind.CUSTOMER_REPLIED, Kind.PARCEL_CHANGED],
    OrderChange: [Kind.CHANGE_DECIDED, Kind.CHANGE_NEEDS_STAFF],
}


def delete(rows: Rows) -> None:
    """Inside a transaction. Files go before it commits, so a crash leaves none without a row."""
    photos = list(Photo.objects.filter(message__conversation__in=rows.get(Conversation, [])))
    for table, keys in rows.items():
        if keys:
            unname(table, keys)
            subjects = list(map(str, keys))
            Event.objects.filter(kind__in=EVENTS.get(table, []), subject__in=subjects).delete()
            table._base_manager.filter(pk__in=keys).delete()
    for photo in photos:
        photo.file.delete(save=False)


def unname(table: type[Model], keys: list[object]) -> None:
    """The activity log goes on showing who did what, but not to whom."""
    kind = ContentType.objects.get_for_model(table, for_concrete_model=False)
    entries = LogEntry.objects.filter(content_type=kind, object_id__in=list(map(str, keys)))
    entries.update(object_repr=ERASED)
