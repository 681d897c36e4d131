"""Finds a person's name, phone number and street in chats and tickets that are not filed as theirs.

A name or a street may be someone else's too, so what happens depends on whose the record is.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

from django.db.models import Q
from django.urls import reverse

from agent.privacy import others
from agent.privacy.person import PHONE, Detail, Person
from agent.privacy.personal_data import Rows, own_rows
from config.lib.querysets import in_batches
from tickets.models import Conversation, Message, Note, Ticket


@dataclass(frozen=True)
class Kept:
    """A record that stays. It quotes nothing, since it is shown after the erasure too."""

    text: str
    url: str


@dataclass
class Sightings:
    own: Rows  # with the guests' chats that their details show to be theirs
    to_strike: list[Conversation | Ticket] = field(default_factory=list)
    kept: list[Kept] = field(default_factory=list)

    def keep(self, row: Conversation | Ticket, how: str) -> None:
        name = f"Ticket {row.number}" if isinstance(row, Ticket) else f"Chat {str(row.pk)[:8]}"
        url = reverse(f"admin:tickets_{row._meta.model_name}_change", args=[row.pk])
        self.kept.append(Kept(f"{name} is kept {how}.", url))


def find(person: Person) -> Sightings:
    found, theirs = Sightings(own_rows(person)), []
    if not person.known_details:
        return found
    texts = (in_batches(t.objects.values_list("conversation", "text")) for t in (Message, Note))
    held = _holding(person, chain(*texts), found.own[Conversation])
    anothers = others.with_their_orders(person, held)
    for chat in Conversation.objects.filter(pk__in=held).order_by("created_at"):
        is_anothers = bool(chat.customer_id or chat.contact_email) or chat.pk in anothers
        kinds = {detail.kind for detail in held[chat.pk] & person.unique_details}
        if not is_anothers and (PHONE in kinds or len(kinds) > 1):
            theirs.append(chat.pk)
        else:
            _keep(found, person, chat, held[chat.pk], is_anothers)

    if theirs:
        found.own = own_rows(person, also=theirs)
    issues = in_batches(Ticket.objects.values_list("pk", "issue"))
    held = _holding(person, issues, found.own[Ticket])
    for ticket in Ticket.objects.filter(pk__in=held).order_by("pk"):
        known_writer = ticket.conversations.filter(~Q(contact_email="") | ~Q(customer=None))
        is_anothers = bool(ticket.customer_id or ticket.order_id) or known_writer.exists()
        _keep(found, person, ticket, held[ticket.pk], is_anothers)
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


def _keep(
    found: Sightings,
    person: Person,
    row: Conversation | Ticket,
    held: set[Detail],
    is_anothers: bool,
) -> None:
    if is_anothers:
        found.keep(row, f"with their {_kinds(held)} in it, because it is someone else's")
        return
    if unique := held & person.unique_details:
        found.to_strike.append(row)
        found.keep(row, f"without their {_kinds(unique)}, because it may be someone else's")
    if shared := held - unique:
        found.keep(row, f"with their {_kinds(shared)} in it, because another customer has the same")


def _kinds(details: set[Detail]) -> str:
    return " and ".join(sorted({detail.kind for detail in details}))
