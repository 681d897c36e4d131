"""Erases one person. Their orders stay for the shop's books, with nothing that tells whose."""

from contextlib import suppress

from django.contrib.auth.models import User
from django.db import OperationalError, connection, transaction
from django.db.models import Q

from agent.privacy import deleting, mentions, personal_data, sightings, uploads
from agent.privacy.activity import record
from agent.privacy.person import Person
from orders.importers.uploads import discard
from orders.models import ADDRESS_FIELDS, Customer, OrderChange
from tickets.models import Conversation, Ticket

PERSONAL = [
    *("contact_name", "contact_phone"),
    *(f"ship_{field}" for field in ADDRESS_FIELDS if field != "country"),
]
LARGEST_REWRITTEN = 100 * 2**20  # bytes of SQLite, since chat waits while it is rewritten


def erase(person: Person, staff: User | None = None) -> list[sightings.Kept]:
    """Returns the records that name them and are kept.

    All or nothing, and harmless twice. The long searches come before the write lock.
    """
    found = sightings.find(person)
    mentioned = [*mentions.find(person), *mentions.within(person, found.to_strike)]
    files = uploads.naming(person)
    own = found.own
    by_staff = personal_data.staff_rows(person, own)
    entries = deleting.log_entries(own, by_staff, {Customer: person.customers})
    with transaction.atomic():
        for table in (Conversation, OrderChange, Ticket):  # the order in which a turn locks them
            # With any that has begun since the search.
            theirs = table.objects.filter(Q(pk__in=own[table]) | Q(customer__in=person.customers))
            own[table] = list(
                theirs.order_by("pk").select_for_update().values_list("pk", flat=True)
            )
        deleting.delete(by_staff)
        deleting.delete(own)
        person.orders.update(is_erased=True, **dict.fromkeys(PERSONAL, ""))
        Customer.objects.filter(pk__in=person.customers).update(email="", name="", is_demo=False)
        deleting.unname(entries)
        for mention in mentioned:
            mention.strike()
        for upload in files:
            discard(upload)
        record(person, staff, "Erased their data.")
        transaction.on_commit(_overwrite_deleted_rows)
    return found.kept


def _overwrite_deleted_rows() -> None:
    """SQLite keeps them in its log and in the gaps of its pages, for anyone who has the file."""
    if connection.vendor != "sqlite":
        return
    with connection.cursor() as cursor, suppress(OperationalError):
        cursor.execute("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size")
        if cursor.fetchone()[0] <= LARGEST_REWRITTEN:
            cursor.execute("VACUUM")
        patience = cursor.execute("PRAGMA busy_timeout").fetchone()[0]
        try:  # it stops writers while it waits for readers, and a backup reads for long
            cursor.execute("PRAGMA busy_timeout = 1000")
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        finally:
            cursor.execute(f"PRAGMA busy_timeout = {patience}")
