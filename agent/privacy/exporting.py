"""All that is held about one person, as a ZIP file: `data.json`, their photos and their mails."""

import json
from contextlib import suppress
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZipFile

from django.contrib.admin.utils import NestedObjects
from django.contrib.auth.models import User
from django.core.serializers.json import DjangoJSONEncoder
from django.db.models import Model

from agent.models import Run
from agent.privacy.activity import record
from agent.privacy.person import Person
from agent.privacy.personal_data import Rows, own_rows
from config.lib.querysets import in_batches
from orders.models import Customer, Item, Order, Refund
from tickets.models import EmailCode, Mail, OriginalMail, Photo

LEFT_OUT: dict[type[Model], set[str]] = {
    Mail: {"body"},  # an unsent one may hold a code or a link that confirms a change
    EmailCode: {"digest"},
    Run: {"lease_token"},
    OriginalMail: {"content"},  # it is a file of its own
}


class Encoder(DjangoJSONEncoder):
    def default(self, o: Any) -> Any:
        if isinstance(o, bytes | memoryview):
            return bytes(o).decode(errors="replace")
        return super().default(o)


def export(person: Person, file: IO[bytes], staff: User | None = None) -> None:
    rows = _everything(person)
    data = {table._meta.db_table: _values(table, keys) for table, keys in rows.items() if keys}
    with ZipFile(file, "w", ZIP_DEFLATED, strict_timestamps=False) as archive:
        archive.writestr("data.json", json.dumps(data, cls=Encoder, ensure_ascii=False, indent=2))
        for photo in Photo.objects.filter(pk__in=rows.get(Photo, [])):
            with suppress(FileNotFoundError):
                archive.write(photo.file.path, f"photos/{photo.pk}.jpg")
        for mail in in_batches(OriginalMail.objects.filter(pk__in=rows.get(OriginalMail, [])), 1):
            archive.writestr(f"mail/{mail.mail_id}.eml", bytes(mail.content))
    record(person, staff, "Exported their data.")


def _everything(person: Person) -> Rows:
    """What deleting would take along is what belongs to them, whatever tables there are."""
    collector = NestedObjects("default")
    for table, keys in own_rows(person, alone=True).items():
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
