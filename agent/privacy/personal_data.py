"""Finds the rows that are about one person. It only reads, so it needs no transaction."""

import json
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from email import message_from_bytes
from typing import Any

from django.db.models import Model, OuterRef, Q, QuerySet
from django.urls import reverse

from agent.models import Analysis, Case, RouterExample, Run, Trial
from agent.privacy.person import Person
from agent.tools.identity import EMAIL
from config.lib.querysets import in_batches
from orders.models import Customer, Fulfilment, OrderChange, Shipment, StoreUpdate, Watch, Webhook
from tickets.models import (
    Article,
    Conversation,
    EmailCode,
    IncomingMail,
    Mail,
    Message,
    OriginalMail,
    Ticket,
    title_key,
)

Rows = dict[type[Model], list[Any]]  # primary keys
LONGEST_TITLE = 300


def own_rows(person: Person, *, alone: bool = False, also: Sequence[Any] = ()) -> Rows:
    """Returns the rows that erasing deletes, along with their cascades. Orders are not among them.

    `alone` leaves out the guests' chats and the mail that also concern another customer.
    `also` lists more guests' chats to count as theirs.
    """
    orders = person.orders
    chats = [*_guests_chats(person), *also]
    left_out = shared_chats(person, chats) if alone else set()
    conversations = _keys(Conversation.objects.filter(customer__in=person.customers))
    conversations += [each for each in chats if each not in left_out]
    theirs = Q(customer__in=person.customers) | Q(order__in=orders)
    tickets = _keys(
        Ticket.objects.filter(theirs | Q(customer=None, conversations__in=conversations))
    )
    runs = _runs(conversations, tickets)
    parcels = Shipment.objects.filter(order__in=orders)
    shared = Shipment.objects.filter(key__in=parcels.values("key")).exclude(order__in=orders)
    watches = Watch.objects.filter(key__in=parcels.values("key"))
    mails = Mail.objects.filter(to__iexact=person.email)
    return {
        Conversation: conversations,
        Ticket: tickets,
        OrderChange: _keys(OrderChange.objects.filter(theirs)),
        Shipment: _keys(parcels),
        Watch: _keys(watches.exclude(key__in=shared.values("key"))),
        Fulfilment: _keys(Fulfilment.objects.filter(order__in=orders)),
        IncomingMail: _incoming_mail(person, conversations, alone),
        Mail: _keys(mails.exclude(conversation__in=left_out)),
        EmailCode: _keys(EmailCode.objects.filter(customer__in=person.customers)),
        Case: _keys(Case.objects.filter(run__in=runs)),
        RouterExample: _keys(RouterExample.objects.filter(run__in=runs)),
        Webhook: _webhooks(person, tickets),
        StoreUpdate: _store_updates(person),
    }


def staff_rows(person: Person, own: Rows) -> Rows:
    """Returns what staff wrote or were sent about them. It may name others, so is not exported."""
    runs = _runs(own[Conversation], own[Ticket]).exclude(verdict=None)
    asked = {_title(text) for run in runs for text in (run.asked, run.missed_question)}
    drafts = Article.objects.filter(published=False).values_list("pk", "title", "body")
    links = [reverse("admin:tickets_ticket_change", args=[pk]) for pk in own[Ticket]]
    alerts = Mail.objects.filter(conversation=None).exclude(body="").values_list("pk", "body")
    return {
        Article: [
            pk
            for pk, title, body in drafts
            if _title(title) in asked or person.details.search(f"{title}\n{body}")
        ],
        RouterExample: matching(person.details, RouterExample.objects.values_list("pk", "text")),
        Analysis: matching(person.details, Analysis.objects.values_list("pk", "question")),
        Mail: [pk for pk, body in alerts if any(link in body for link in links)],
        Trial: _trials(person),
    }


def _trials(person: Person) -> list[Any]:
    """Returns the trials that were held as them, hold a copy of their records, or name them."""
    held = Trial.objects.values_list("pk", "customer", "copied")
    theirs = [pk for pk, chosen, copied in held if {chosen, *copied} & {*person.customers}]
    return _once(theirs + matching(person.details, Trial.objects.values_list("pk", "rows")))


def matching(pattern: re.Pattern[str], rows: QuerySet[Any, tuple[Any, Any]]) -> list[Any]:
    """Returns the keys of the rows whose text or bytes match the pattern."""
    return [pk for pk, content in in_batches(rows, 20) if pattern.search(_as_text(content))]


def _guests_chats(person: Person) -> list[Any]:
    """Returns the guests' chats that opened their order or left their address for a reply.

    A typed address, or a code sent to them, counts only if the chat opened nobody else's order.
    """
    guests = Conversation.objects.filter(customer=None)
    coded = EmailCode.objects.filter(customer__in=person.customers).values("conversation")
    found = _keys(guests.filter(looked_up__in=person.orders))
    likely = _keys(guests.filter(pk__in=coded, contact_email=""))
    if person.email:
        typed = Message.objects.filter(
            conversation__in=guests.filter(contact_email=""),
            author=Message.Author.CUSTOMER,
            text__icontains=person.email,
        )
        likely += matching(person.address, typed.values_list("conversation", "text"))
        found += _keys(guests.filter(contact_email__iexact=person.email))
    anothers = chats_with_others_orders(person, likely)
    return _once(found + [each for each in likely if each not in anothers])


def _runs(conversations: list[Any], tickets: list[Any]) -> QuerySet[Run]:
    suggested = Q(suggested_in__in=conversations) | Q(suggested_on__in=tickets)
    return Run.objects.filter(Q(conversation__in=conversations) | Q(ticket__in=tickets) | suggested)


def _incoming_mail(person: Person, conversations: list[Any], alone: bool) -> list[Any]:
    """Returns their mail, and set-aside mail that holds their address, such as a bounce."""
    unfiled = OriginalMail.objects.filter(mail__message=None).exclude(mail__set_aside="")
    texts = (
        (pk, _unpacked(raw)) for pk, raw in in_batches(unfiled.values_list("mail", "content"), 5)
    )
    naming = [
        pk
        for pk, text in (texts if person.email else ())
        if person.address.search(text) and not (alone and names_another_customer(person, text))
    ]
    return _once(
        _keys(IncomingMail.objects.filter(message__conversation__in=conversations))
        + _keys(IncomingMail.objects.filter(sender=person.email).exclude(sender=""))
        + naming
    )


def _unpacked(raw: bytes | memoryview) -> str:
    """Returns a mail's headers and its decoded text parts."""
    pieces: list[Any] = []
    with suppress(Exception):  # Python's parser has no one way to report a broken mail
        for part in message_from_bytes(bytes(raw)).walk():
            pieces += [str(value) for _, value in part.raw_items()]
            if part.get_content_maintype() in ("text", "multipart", "message"):
                pieces.append(part.get_payload(decode=True) or "")
        return "\n".join(map(_as_text, pieces))
    return _as_text(raw)


def _webhooks(person: Person, tickets: list[Any]) -> list[Any]:
    orders = set(person.orders.values_list("number", flat=True))
    numbers = {Ticket(pk=pk).number for pk in tickets}
    sent = in_batches(Webhook.objects.values_list("pk", "body"))
    return [
        pk
        for pk, news in ((pk, json.loads(body)["data"]) for pk, body in sent)
        if news.get("order") in orders
        or news.get("number") in numbers
        or (person.email and news.get("customer_email") == person.email)
    ]


def _store_updates(person: Person) -> list[Any]:
    """Returns their pending store updates. A finished update no longer has its body."""
    waiting = StoreUpdate.objects.exclude(due_at=None)
    ids = person.orders.filter(store=OuterRef("store")).exclude(external_id="")
    held = _keys(waiting.filter(waits_for__in=ids.values("external_id")))
    return _once(held + matching(person.address, waiting.values_list("pk", "body")))


def _keys(rows: QuerySet[Any]) -> list[Any]:
    return _once(rows.values_list("pk", flat=True))


def _once(keys: Iterable[Any]) -> list[Any]:
    return list(dict.fromkeys(keys))


def _title(text: str) -> str:
    return title_key(" ".join(text.split())[:LONGEST_TITLE])


def _as_text(content: str | bytes | memoryview) -> str:
    return content if isinstance(content, str) else bytes(content).decode(errors="replace")


def names_another_customer(person: Person, text: str) -> bool:
    addresses = {each.lower() for each in EMAIL.findall(text)} - {person.email}
    return Customer.objects.filter(email__in=addresses).exists()


def chats_with_others_orders(person: Person, conversations: Iterable[Any]) -> set[Any]:
    """Returns the conversations in which a guest opened someone else's order."""
    links: QuerySet[Any] = Conversation.looked_up.through.objects.all()
    links = links.filter(conversation__in=conversations)
    foreign = links.exclude(order__customer__in=person.customers)
    return set(foreign.values_list("conversation", flat=True))


def shared_chats(person: Person, conversations: list[Any]) -> set[Any]:
    """Returns the chats that show another customer's order or give their address."""
    typed = Message.objects.filter(conversation__in=conversations, text__contains="@")
    return chats_with_others_orders(person, conversations) | {
        conversation
        for conversation, text in typed.values_list("conversation", "text")
        if names_another_customer(person, text)
    }
