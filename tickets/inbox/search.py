"""Searches conversations and tickets. Each kind of record is read once, newest first."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, reduce
from operator import and_, or_
from typing import Any

from django.contrib.auth.models import User
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse

from config.lib.admin import render_page, require
from orders.models import Customer, Order, Shipment
from orders.numbers import order_key, tracking_key, without_label
from tickets.conversations.services import UNSTORABLE
from tickets.inbox import queues
from tickets.inbox.views import staff_of
from tickets.models import Conversation, Message, Note, Ticket, TicketEvent

SHOWN = 25  # of conversations, and of tickets
MOST_MATCHES = 200  # from each kind of record; reading stops there
MOST_TERMS = 6
LONGEST_SEARCH = 200
BEFORE, AFTER = 60, 160  # characters of a snippet, around the first match
AUTHORS = {"customer": "The customer wrote", "agent": "The agent wrote", "staff": "Staff wrote"}


@dataclass(frozen=True)
class Hit:
    row: Conversation | Ticket
    where: str
    snippet: list[str]  # the parts at odd positions are the matches


def results(request: HttpRequest) -> HttpResponse:
    """Show the page of results, with only what the reader's role may view."""
    staff = staff_of(request)
    reads_conversations = staff.has_perm("tickets.view_conversation")
    reads_tickets = staff.has_perm("tickets.view_ticket")
    require(reads_conversations or reads_tickets)
    words = UNSTORABLE.sub("", request.GET.get("q", "")).strip()[:LONGEST_SEARCH]
    search = Search(words, staff)
    context: dict[str, Any] = {"words": words, "search": search}
    if words and reads_tickets:
        context["tickets"] = search.tickets()
    if words and reads_conversations:
        context["conversations"] = search.conversations()
    return render_page(request, "staff/inbox/search.html", "Search", context)


class Search:
    """Finds the records in which one text holds all the words, and those with that number."""

    def __init__(self, words: str, staff: User) -> None:
        self.words, self.staff = words, staff
        self.terms = list(dict.fromkeys(words.split()))[:MOST_TERMS]
        self.is_cut_short = False

    def conversations(self) -> list[Hit]:
        found: dict[Any, tuple[str, str]] = {}
        said = self._texts(Message.objects.all(), "conversation", "author", "text")
        noted = self._texts(Note.objects.all(), "conversation", "text")
        for key, author, text in said:
            found.setdefault(key, (AUTHORS[author], text))
        for key, text in noted:
            found.setdefault(key, ("Private note", text))
        links: QuerySet[Any] = Ticket.conversations.through.objects.all()
        numbered = list(
            links.filter(ticket__in=self._numbered).values_list("conversation", flat=True)
        )
        lookups: QuerySet[Any] = Conversation.looked_up.through.objects.all()
        begun = queues.begun()
        buyers = Order.objects.filter(pk__in=self._orders).values("customer")
        keys = _keys_of(
            begun.filter(customer__in=self._customers).values("pk"),
            begun.filter(customer__in=buyers).values("pk"),
            begun.filter(
                ~Q(contact_email="", subject=""), self._has("contact_email", "subject")
            ).values("pk"),
            lookups.filter(order__in=self._orders).values("conversation"),
            links.filter(ticket__order__in=self._orders).values("conversation"),
        )
        rows = queues.with_row_details(Conversation.objects.order_by("-last_message_at"))
        return self._results(rows, numbered, keys, found)

    def tickets(self) -> list[Hit]:
        found: dict[Any, tuple[str, str]] = {}
        for key, issue in self._texts(Ticket.objects.all(), "pk", "issue"):
            found[key] = ("Issue", issue)
        events = self._texts(TicketEvent.objects.exclude(text=""), "ticket", "kind", "text")
        for key, kind, text in events:
            found.setdefault(key, ("Comment" if kind == "commented" else "History", text))
        keys = _keys_of(
            Ticket.objects.filter(customer__in=self._customers).values("pk"),
            Ticket.objects.filter(order__in=self._orders).values("pk"),
        )
        rows = Ticket.objects.select_related("customer", "order", "origin").order_by("-pk")
        return self._results(rows, self._numbered, keys, found)

    @cached_property
    def _numbered(self) -> list[int]:
        """The ticket with this number, and the one that it was merged into."""
        named = Ticket.objects.filter(Ticket.numbered(without_label(self.words)))
        return [key for pair in named.values_list("pk", "merged_into") for key in pair if key]

    @cached_property
    def _customers(self) -> list[int]:
        return self._newest(Customer.objects.filter(self._has("name", "email")))

    @cached_property
    def _orders(self) -> list[int]:
        number = without_label(self.words)
        parcels = Shipment.objects.filter(key=tracking_key(self.words)).exclude(key="")
        named = Order.objects.filter(Q(key=order_key(number)) | Q(pk__in=parcels.values("order")))
        keys = self._newest(named)
        if keys or not self.staff.has_perm("orders.view_order"):
            return keys
        return self._newest(
            Order.objects.filter(self._has("ship_line1", "ship_postal_code", "ship_city"))
        )

    def _has(self, *fields: str) -> Q:
        each_term = (
            reduce(or_, (Q(**{f"{name}__icontains": term}) for name in fields))
            for term in self.terms
        )
        return reduce(and_, each_term)

    def _newest(self, rows: QuerySet[Any]) -> list[int]:
        return self._bounded(rows.values_list("pk", flat=True))

    def _texts(self, rows: QuerySet[Any], *columns: str) -> list[Any]:
        """Return these columns of the rows whose last column holds the words."""
        return self._bounded(rows.filter(self._has(columns[-1])).values_list(*columns))

    def _bounded(self, rows: QuerySet[Any, Any]) -> list[Any]:
        newest = list(rows.order_by("-pk")[:MOST_MATCHES])
        self.is_cut_short |= len(newest) == MOST_MATCHES
        return newest

    def _results(
        self,
        rows: QuerySet[Any],
        numbered: list[Any],
        related: QuerySet[Any, Any],
        texts: dict[Any, tuple[str, str]],
    ) -> list[Hit]:
        """List the matches by number first, then by customer or order, and then by text."""
        groups = (numbered, related, list(texts))
        listed = [row for keys in groups for row in rows.filter(pk__in=keys)[: SHOWN + 1]]
        listed = list(dict.fromkeys(listed))
        self.is_cut_short |= len(listed) > SHOWN
        hits = []
        for row in listed[:SHOWN]:
            where, text = texts.get(row.pk, ("", ""))
            hits.append(Hit(row, where, snippet(text, self.terms) if text else []))
        return hits


def snippet(text: str, terms: Iterable[str]) -> list[str]:
    longest_first = sorted(map(re.escape, terms), key=len, reverse=True)
    pattern = re.compile(f"({'|'.join(longest_first)})", re.IGNORECASE)
    text = " ".join(text.split())
    at = found.start() if (found := pattern.search(text)) else 0
    start, end = max(at - BEFORE, 0), at + AFTER
    parts = pattern.split(text[start:end])
    parts[0] = "…" * (start > 0) + parts[0]
    parts[-1] += "…" * (end < len(text))
    return parts


def _keys_of(first: QuerySet[Any, Any], *others: QuerySet[Any, Any]) -> QuerySet[Any, Any]:
    """Join the queries in a union, in which each uses its index. An OR would read every row."""
    return first.union(*others, all=True)
