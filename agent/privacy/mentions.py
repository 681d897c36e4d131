"""Strikes a person out of rows that stay, such as another customer's chat."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce
from operator import or_
from typing import Any

from django.contrib.admin.models import DELETION, LogEntry
from django.db.models import CharField, JSONField, Model, Q, QuerySet, TextField

from agent.models import ProviderMessage, Run, Step, Verdict
from agent.privacy.deleting import ERASED
from agent.privacy.person import Person
from orders.models import OrderChange, OrderImport, Outage, StoreUpdate, Webhook
from tickets.models import Conversation, IncomingMail, Mail, Message, Note, Ticket, TicketEvent

# Another customer may have the same name or street, so only the address is struck from these.
OF_OTHERS: tuple[type[Model], ...] = (
    *(Conversation, Message, Note, Ticket, TicketEvent, IncomingMail, Mail, OrderChange),
    *(Run, Step, ProviderMessage, Verdict, Webhook, StoreUpdate),
)


@dataclass(frozen=True)
class Mention:
    table: type[Model]
    key: Any
    pattern: re.Pattern[str]

    def strike(self) -> None:
        """Read afresh under a lock, since the row is still in use."""
        row = self.table._base_manager.filter(pk=self.key)
        for values in row.select_for_update().values(*_columns(self.table)):
            written = json.dumps(list(values.values()), ensure_ascii=False)
            struck = json.loads(self.pattern.sub(ERASED, written))
            row.update(**dict(zip(values, struck, strict=True)))


def find(person: Person) -> Iterator[Mention]:
    for table in OF_OTHERS if person.email else ():
        holds = (Q(**{f"{name}__icontains": person.email}) for name in _columns(table))
        yield from _among(table._base_manager.filter(reduce(or_, holds)), person.address)
    # An import's problems quote its cells, and the log names rows that have since been deleted.
    deletions = LogEntry.objects.filter(action_flag=DELETION)
    for rows in (OrderImport.objects.all(), Outage.objects.all(), deletions):
        yield from _among(rows, person.details)
    yield from _among(TicketEvent.objects.filter(field="customer"), person.details)


def _among(rows: QuerySet[Any], pattern: re.Pattern[str]) -> Iterator[Mention]:
    for key, *values in rows.values_list("pk", *_columns(rows.model)).iterator():
        if pattern.search(json.dumps(values, ensure_ascii=False)):
            yield Mention(rows.model, key, pattern)


def _columns(table: type[Model]) -> list[str]:
    kinds = CharField | TextField | JSONField
    return [
        each.name for each in table._meta.fields if isinstance(each, kinds) and not each.choices
    ]
