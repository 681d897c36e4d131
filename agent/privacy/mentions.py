"""Strikes a person out of rows that stay, such as another customer's chat."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce
from operator import or_
from typing import Any

from django.contrib.admin.models import DELETION, LogEntry
from django.contrib.admin.utils import NestedObjects
from django.db.models import CharField, JSONField, Model, Q, QuerySet, TextField

from agent.models import ProviderMessage, Run, Step, Verdict
from agent.privacy.deleting import ERASED
from agent.privacy.person import Person
from config.lib.querysets import in_batches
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


def find(person: Person) -> Iterator[Mention]:
    for table in OF_OTHERS if person.email else ():
        holds = (Q(**{f"{name}__icontains": person.email}) for name in _columns(table))
        yield from _among(table._base_manager.filter(reduce(or_, holds)), person.address)
    # An import's problems quote its cells, and the log names rows that have since been deleted.
    deletions = LogEntry.objects.filter(action_flag=DELETION)
    for rows in (OrderImport.objects.all(), Outage.objects.all(), deletions):
        yield from _among(rows, person.details)
    yield from _among(TicketEvent.objects.filter(field="customer"), person.details)


def within(person: Person, records: list[Conversation | Ticket]) -> Iterator[Mention]:
    """Their name, phone number and street in these records, and in the traces and notes of each."""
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
