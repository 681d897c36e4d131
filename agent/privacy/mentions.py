"""Finds a person in records that are not filed as theirs: chats, tickets, logs and uploads.

Their email address is always struck out. A name, phone number or street may be someone else's
too, so what happens to it depends on who owns the record.
"""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import reduce
from itertools import chain
from operator import or_
from pathlib import Path
from typing import IO, Any
from zipfile import BadZipFile, ZipFile, is_zipfile

from django.contrib.admin.models import DELETION, LogEntry
from django.contrib.admin.utils import NestedObjects
from django.db.models import CharField, JSONField, Model, Q, QuerySet, TextField
from django.urls import reverse

from agent.models import OpenQuestion, ProviderMessage, Run, Step, Verdict
from agent.privacy import personal_data
from agent.privacy.deletion import ERASED
from agent.privacy.person import PHONE, Detail, Person
from agent.privacy.personal_data import Rows, own_rows
from config.lib.querysets import in_batches
from orders.models import Order, OrderChange, OrderImport, Outage, StoreUpdate, Webhook
from tickets.models import (
    Conversation,
    IncomingMail,
    Mail,
    Message,
    Note,
    Summary,
    Ticket,
    TicketEvent,
    Translation,
)

# Another customer may have the same name or street, so only the address is struck from these.
OF_OTHERS: tuple[type[Model], ...] = (
    *(Conversation, Message, Note, Ticket, TicketEvent, IncomingMail, Mail, OrderChange),
    *(Run, Step, ProviderMessage, Verdict, Webhook, StoreUpdate, Order, OpenQuestion),
    *(Summary, Translation),
)
CHUNK, OVERLAP = 2**20, 1000
MAX_CHUNKS = 2000  # for each part of a workbook, since its declared size may be false


@dataclass(frozen=True)
class Mention:
    """A row that stays, and the pattern to strike out of it."""

    table: type[Model]
    key: Any
    pattern: re.Pattern[str]

    def strike(self) -> None:
        """Replaces the matches. The row is read again under a lock, since it is still in use."""
        row = self.table._base_manager.filter(pk=self.key)
        for values in row.select_for_update().values(*_columns(self.table)):
            row.update(**self._struck(values))

    def _struck(self, value: Any) -> Any:
        match value:
            case str():
                return self.pattern.sub(ERASED, value)
            case list():
                return [self._struck(each) for each in value]
            case dict():
                return {key: self._struck(each) for key, each in value.items()}
        return value


def find_mentions(person: Person) -> Iterator[Mention]:
    """Yields the rows that hold their email address, and the reports that name them."""
    for table in OF_OTHERS if person.email else ():
        holds = (Q(**{f"{name}__icontains": person.email}) for name in _columns(table))
        yield from _among(table._base_manager.filter(reduce(or_, holds)), person.address)
    # An import's problems quote its cells, and the log names rows that have since been deleted.
    deletions = LogEntry.objects.filter(action_flag=DELETION)
    for rows in (OrderImport.objects.all(), Outage.objects.all(), deletions):
        yield from _among(rows, person.details)
    yield from _among(TicketEvent.objects.filter(field="customer"), person.details)


def mentions_within(person: Person, records: list[Conversation | Ticket]) -> Iterator[Mention]:
    """Yields these records and their traces and notes, to strike their unique details from."""
    collector = NestedObjects("default")
    for record in records:
        collector.collect([record])
    parts: dict[Any, Any] = collector.model_objs
    for table in parts.keys() & set(OF_OTHERS):
        yield from (Mention(table, row.pk, person.unique) for row in parts[table])


def _among(rows: QuerySet[Any], pattern: re.Pattern[str]) -> Iterator[Mention]:
    for key, *values in in_batches(rows.values_list("pk", *_columns(rows.model))):
        if pattern.search(json.dumps(values, ensure_ascii=False)):
            yield Mention(rows.model, key, pattern)


def _columns(table: type[Model]) -> list[str]:
    kinds = CharField | TextField | JSONField
    return [
        each.name for each in table._meta.fields if isinstance(each, kinds) and not each.choices
    ]


@dataclass(frozen=True)
class Kept:
    """A record that is kept. The text quotes nothing, since it is shown after the erasure too."""

    text: str
    url: str


@dataclass
class Sightings:
    person: Person
    own: Rows  # with the guests' chats that their details show to be theirs
    to_strike: list[Conversation | Ticket] = field(default_factory=list)
    kept: list[Kept] = field(default_factory=list)

    def keep(self, row: Conversation | Ticket, held: set[Detail], is_anothers: bool) -> None:
        """Lists a record that stays. Unless it is someone else's, their unique details go."""
        if is_anothers:
            self._explain(row, f"with their {_kinds(held)} in it, because it is someone else's")
            return
        if unique := held & self.person.unique_details:
            self.to_strike.append(row)
            self._explain(row, f"without their {_kinds(unique)}, because it may be someone else's")
        if shared := held - unique:
            how = f"with their {_kinds(shared)} in it, because another customer has the same"
            self._explain(row, how)

    def _explain(self, row: Conversation | Ticket, how: str) -> None:
        name = f"Ticket {row.number}" if isinstance(row, Ticket) else f"Chat {str(row.pk)[:8]}"
        url = reverse(f"admin:tickets_{row._meta.model_name}_change", args=[row.pk])
        self.kept.append(Kept(f"{name} is kept {how}.", url))


def find_sightings(person: Person) -> Sightings:
    """Sorts the chats and tickets that name them into those to delete, strike or keep."""
    found, theirs = Sightings(person, own_rows(person)), []
    if not person.known_details:
        return found
    texts = (in_batches(t.objects.values_list("conversation", "text")) for t in (Message, Note))
    held = _holding(person, chain(*texts), found.own[Conversation])
    anothers = personal_data.chats_with_others_orders(person, held)
    for chat in Conversation.objects.filter(pk__in=held).order_by("created_at"):
        is_anothers = bool(chat.customer_id or chat.contact_email) or chat.pk in anothers
        kinds = {detail.kind for detail in held[chat.pk] & person.unique_details}
        if not is_anothers and (PHONE in kinds or len(kinds) > 1):
            theirs.append(chat.pk)
        else:
            found.keep(chat, held[chat.pk], is_anothers)

    if theirs:
        found.own = own_rows(person, also=theirs)
    issues = in_batches(Ticket.objects.values_list("pk", "issue"))
    held = _holding(person, issues, found.own[Ticket])
    for ticket in Ticket.objects.filter(pk__in=held).order_by("pk"):
        known_writer = ticket.conversations.filter(~Q(contact_email="") | ~Q(customer=None))
        is_anothers = bool(ticket.customer_id or ticket.order_id) or known_writer.exists()
        found.keep(ticket, held[ticket.pk], is_anothers)
    return found


def _holding(
    person: Person, texts: Iterable[tuple[Any, str]], own: list[Any]
) -> dict[Any, set[Detail]]:
    held: dict[Any, set[Detail]] = defaultdict(set)
    skipped = set(own)
    for key, text in texts:
        if key not in skipped and (details := person.details_in(text)):
            held[key] |= details
    return held


def _kinds(details: set[Detail]) -> str:
    return " and ".join(sorted({detail.kind for detail in details}))


def find_uploads(person: Person) -> list[OrderImport]:
    """Returns the uploaded order files that name them and are not being imported."""
    waiting = OrderImport.objects.filter(due_at=None).exclude(file="")
    return [upload for upload in waiting if _holds(Path(upload.file.path), person.details)]


def _holds(path: Path, pattern: re.Pattern[str]) -> bool:
    with suppress(OSError, BadZipFile):  # discarded meanwhile, or of no use to an import either
        return any(map(pattern.search, _texts(path)))
    return False


def _texts(path: Path) -> Iterator[str]:
    if not is_zipfile(path):
        with path.open("rb") as file:
            yield from _chunks(file)
        return
    with ZipFile(path) as workbook:
        for member in workbook.infolist():
            with workbook.open(member) as file:
                yield from _chunks(file)


def _chunks(file: IO[bytes]) -> Iterator[str]:
    """Yields overlapping chunks of text. Dropping zero bytes makes UTF-16 addresses match too."""
    chunk = b""
    for _ in range(MAX_CHUNKS):
        if not (more := file.read(CHUNK)):
            return
        chunk = chunk[-OVERLAP:] + more
        yield chunk.replace(b"\0", b"").decode(errors="replace")
