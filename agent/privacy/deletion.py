"""Deletes rows along with what does not cascade: their files, events and names in the log."""

from django.contrib.admin.models import LogEntry
from django.contrib.contenttypes.models import ContentType
from django.db.models import Model, QuerySet
from django.utils import timezone

from agent.channels.widget.sessions import TOKEN_LIFE
from agent.privacy.personal_data import Rows
from orders.models import Event, OrderChange
from tickets.models import Conversation, ErasedChat, Photo, Ticket

ERASED = "[erased]"
Kind = Event.Kind
EVENTS: dict[type[Model], list[Kind]] = {
    Conversation: [Kind.HANDED_BACK],
    Ticket: [Kind.TICKET_OPENED, Kind.CUSTOMER_REPLIED, Kind.PARCEL_CHANGED],
    OrderChange: [Kind.CHANGE_DECIDED, Kind.CHANGE_NEEDS_STAFF],
}


def delete(rows: Rows) -> None:
    """Deletes the rows. Call it in a transaction, so that a crash leaves no file without a row."""
    photos = list(Photo.objects.filter(message__conversation__in=rows.get(Conversation, [])))
    _end_open_chats(rows)
    for table, keys in rows.items():
        if keys:
            subjects = list(map(str, keys))
            Event.objects.filter(kind__in=EVENTS.get(table, []), subject__in=subjects).delete()
            table._base_manager.filter(pk__in=keys).delete()
    for photo in photos:
        photo.file.delete(save=False)


def _end_open_chats(rows: Rows) -> None:
    """Marks the chats as erased, or the visitor's next message would restart one unseen."""
    ErasedChat.objects.filter(erased_at__lt=timezone.now() - TOKEN_LIFE).delete()
    chats = Conversation.objects.filter(pk__in=rows.get(Conversation, [])).exclude(visitor="")
    ended = [ErasedChat(pk=pk) for pk in chats.values_list("pk", flat=True)]
    ErasedChat.objects.bulk_create(ended, ignore_conflicts=True)


def log_entries(*groups: Rows) -> QuerySet[LogEntry]:
    """Finds the rows' activity log entries. This is slow, so call it before the transaction."""
    found: list[int] = []
    for table, keys in (each for rows in groups for each in rows.items()):
        kind = ContentType.objects.get_for_model(table, for_concrete_model=False)
        entries = LogEntry.objects.filter(content_type=kind, object_id__in=list(map(str, keys)))
        found += entries.values_list("pk", flat=True)
    return LogEntry.objects.filter(pk__in=found)


def remove_names(entries: QuerySet[LogEntry]) -> None:
    """Removes the subject's name from log entries. They still show who did what."""
    entries.update(object_repr=ERASED)
