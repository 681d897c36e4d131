"""Summarises, exports and erases one person's data, for the staff area and the commands."""

import json
import logging
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZipFile

from django.contrib.admin.models import CHANGE, LogEntry
from django.contrib.admin.utils import NestedObjects
from django.contrib.auth.models import User
from django.contrib.contenttypes.models import ContentType
from django.core.serializers.json import DjangoJSONEncoder
from django.db import OperationalError, connection, transaction
from django.db.models import Model, Q

from agent.models import OpenQuestion, Privacy, Run
from agent.privacy import deletion, mentions, personal_data
from agent.privacy.person import Person
from agent.privacy.personal_data import Rows, own_rows, staff_rows
from config.lib.querysets import in_batches
from orders.importers.uploads import discard
from orders.models import ADDRESS_FIELDS, Customer, Item, Order, OrderChange, Refund
from orders.statuses import ChangeStatus, OrderStatus
from tickets.models import (
    Attachment,
    Conversation,
    EmailCode,
    IncomingMail,
    Mail,
    OriginalMail,
    Photo,
    Ticket,
)
from tickets.models import Summary as ChatSummary

log = logging.getLogger(__name__)

NOT_FOUND = (
    "Nothing was found under {}. A chat that gave only a name or a phone number cannot be found "
    "from this address: search the inbox for those."
)


@dataclass(frozen=True)
class Summary:
    """What staff are shown before they export or erase someone."""

    counts: dict[str, int]
    unfinished: list[str]
    is_empty: bool
    shared: Sequence[str] = ()  # what is deleted although it concerns another customer too
    kept: Sequence[mentions.Kept] = ()

    def __str__(self) -> str:
        return ", ".join(f"{name.lower()}: {count}" for name, count in self.counts.items())


def summarise(person: Person) -> Summary:
    found = mentions.find_sightings(person)
    own = found.own
    counts = {
        "Orders": person.orders.count(),
        "Order changes": len(own[OrderChange]),
        "Conversations": len(own[Conversation]),
        "Tickets": len(own[Ticket]),
        "Mails from them": len(own[IncomingMail]),
        "Mails to them": len(own[Mail]),
    }
    orders = person.orders.filter(status__in=[each for each in OrderStatus if each.unshipped])
    changes = OrderChange.objects.filter(pk__in=own[OrderChange], status__in=ChangeStatus.waiting())
    tickets = Ticket.objects.filter(pk__in=own[Ticket]).unresolved()
    unfinished = [
        *(f"{order} has not shipped." for order in orders.filter(is_erased=False)),
        *(f"{change} is not settled." for change in changes),
        *(f"Ticket {ticket} is not resolved." for ticket in tickets),
    ]
    if person.customer or any(own.values()):
        shared = [
            f"Chat {str(pk)[:8]} also holds another customer's order or email address, "
            "and is deleted whole."
            for pk in sorted(personal_data.shared_chats(person, own[Conversation]))
        ]
        return Summary(counts, unfinished, is_empty=False, shared=shared, kept=found.kept)
    # Only other people's rows and files can name this person, which takes the long search.
    named = [*mentions.find_mentions(person), *mentions.find_uploads(person)]
    places = len(named) + sum(map(len, staff_rows(person, own).values()))
    return Summary({"Other records that name them": places}, [], is_empty=not places)


LEFT_OUT: dict[type[Model], set[str]] = {
    Mail: {"body"},  # an unsent one may hold a code or a link that confirms a change
    EmailCode: {"digest"},
    Run: {"lease_token"},
    OpenQuestion: {"vector"},
    OriginalMail: {"content"},  # it is a file of its own
    Attachment: {"content"},
}


class Encoder(DjangoJSONEncoder):
    def default(self, o: Any) -> Any:
        if isinstance(o, bytes | memoryview):
            return bytes(o).decode(errors="replace")
        return super().default(o)


def export(person: Person, file: IO[bytes], staff: User | None = None) -> None:
    """Writes all their data as a ZIP file, with `data.json`, their photos, files and mails."""
    rows = _everything(person)
    data = {table._meta.db_table: _values(table, keys) for table, keys in rows.items() if keys}
    with ZipFile(file, "w", ZIP_DEFLATED, strict_timestamps=False) as archive:
        archive.writestr("data.json", json.dumps(data, cls=Encoder, ensure_ascii=False, indent=2))
        for photo in Photo.objects.filter(pk__in=rows.get(Photo, [])):
            with suppress(FileNotFoundError):
                archive.write(photo.file.path, f"photos/{photo.pk}.jpg")
        for sent in Attachment.objects.filter(pk__in=rows.get(Attachment, [])):
            archive.writestr(f"attachments/{sent.pk}/{sent.name}", bytes(sent.content))
        for mail in in_batches(OriginalMail.objects.filter(pk__in=rows.get(OriginalMail, [])), 1):
            archive.writestr(f"mail/{mail.mail_id}.eml", bytes(mail.content))
    log_request(person, staff, "Exported their data.")


class _Exported(NestedObjects):
    """Leaves out a ticket's summaries and suggestions that retell a chat which is not exported."""

    def __init__(self, conversations: list[Any]) -> None:
        super().__init__("default")
        self.retelling_their_own: dict[type[Model], Q] = {
            ChatSummary: Q(conversation__in=conversations),
            Run: Q(suggested_in=None) | Q(suggested_in__in=conversations),
        }

    def related_objects(self, related_model: Any, *args: Any) -> Any:
        rows = super().related_objects(related_model, *args)
        return rows.filter(self.retelling_their_own.get(related_model, Q()))


def _everything(person: Person) -> Rows:
    """Returns their orders and every row that erasing would delete, cascades included."""
    own = own_rows(person, alone=True)
    collector = _Exported(own[Conversation])
    for table, keys in own.items():
        collector.collect(list(table._base_manager.filter(pk__in=keys)))
    orders = list(person.orders.values_list("pk", flat=True))
    books: Rows = {Customer: person.customers, Order: orders}
    for part in (Item, Refund):
        books[part] = list(part.objects.filter(order__in=orders).values_list("pk", flat=True))
    found: dict[Any, Any] = collector.model_objs
    return books | {table: [row.pk for row in rows] for table, rows in found.items()}


def _values(table: type[Model], keys: list[Any]) -> list[dict[str, Any]]:
    names = [
        each.attname for each in table._meta.fields if each.name not in LEFT_OUT.get(table, ())
    ]
    rows = table._base_manager.filter(pk__in=keys)
    return list((rows if rows.ordered else rows.order_by("pk")).values(*names))


PERSONAL = [
    *("contact_name", "contact_phone", "payment_method", "note"),
    *(f"ship_{field}" for field in ADDRESS_FIELDS if field != "country"),
]
LARGEST_REWRITTEN = 100 * 2**20  # bytes of SQLite, since chat waits while it is rewritten


def erase(person: Person, staff: User | None = None) -> list[mentions.Kept]:
    """Erases the person, and returns the records that name them and are kept.

    Their orders stay for the shop's books, without personal details. Erasing is atomic and safe
    to repeat. The long searches run before the write lock is taken.
    """
    found = mentions.find_sightings(person)
    mentioned = [
        *mentions.find_mentions(person),
        *mentions.mentions_within(person, found.to_strike),
    ]
    files = mentions.find_uploads(person)
    own = found.own
    by_staff = personal_data.staff_rows(person, own)
    entries = deletion.log_entries(own, by_staff, {Customer: person.customers})
    with transaction.atomic():
        for table in (Conversation, OrderChange, Ticket):  # the order in which a turn locks them
            # This includes any that was created since the search.
            theirs = table.objects.filter(Q(pk__in=own[table]) | Q(customer__in=person.customers))
            own[table] = list(
                theirs.order_by("pk").select_for_update().values_list("pk", flat=True)
            )
        deletion.delete(by_staff)
        deletion.delete(own)
        person.orders.update(is_erased=True, **dict.fromkeys(PERSONAL, ""))
        Customer.objects.filter(pk__in=person.customers).update(email="", name="", is_demo=False)
        deletion.remove_names(entries)
        for mention in mentioned:
            mention.strike()
        for upload in files:
            discard(upload)
        log_request(person, staff, "Erased their data.")
        transaction.on_commit(_overwrite_deleted_rows)
    return found.kept


def _overwrite_deleted_rows() -> None:
    """Clears deleted rows out of SQLite's log and free pages, where they could still be read."""
    if connection.vendor != "sqlite":
        return
    with connection.cursor() as cursor, suppress(OperationalError):
        cursor.execute("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size")
        if cursor.fetchone()[0] <= LARGEST_REWRITTEN:
            cursor.execute("VACUUM")
        timeout = cursor.execute("PRAGMA busy_timeout").fetchone()[0]
        try:  # it stops writers while it waits for readers, and a backup reads for long
            cursor.execute("PRAGMA busy_timeout = 1000")
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        finally:
            cursor.execute(f"PRAGMA busy_timeout = {timeout}")


def log_request(person: Person, staff: User | None, action: str) -> None:
    """Logs an export or erasure by customer number. For a command, this is the only record."""
    log.warning("%s: %s", person.label, action)
    if staff:
        LogEntry.objects.create(
            user=staff,
            content_type=ContentType.objects.get_for_model(Privacy, for_concrete_model=False),
            object_id=str(person.customer.pk) if person.customer else None,
            object_repr=person.label,
            action_flag=CHANGE,
            change_message=action,
        )
