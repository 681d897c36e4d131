"""The person whom a privacy request is about, and the patterns that find them in free text."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from django.db.models import QuerySet

from orders.models import Customer, Order, OrderChange
from orders.records import is_email

NOTHING = "(?!)"
# A match must not be part of a longer word or address. In JSON, the n of \n may come before it.
WHOLE = r"(?:(?<![a-z0-9._%+-])|(?<=\\[nrt]))(?:{})(?![a-z0-9_-]|\.[a-z0-9])"
SHORTEST_DETAIL = 7  # bytes
NAME, PHONE, STREET = "name", "phone number", "street"
PHONE_GAP = r"[ ()./-]{0,3}"
PHONE_DIGITS = 8  # the last ones, which are the same at home and from abroad


class BadAddress(ValueError):
    pass


@dataclass(frozen=True)
class Detail:
    kind: str
    spelling: str  # a regular expression


@dataclass(frozen=True)
class Person:
    """A person, known by an email address, a customer record or both.

    Someone who only wrote has no customer record, and a guest who ordered may have no email.
    """

    email: str
    customer: Customer | None

    @classmethod
    def with_email(cls, email: str) -> Self:
        email = email.strip().lower()
        if not is_email(email):
            raise BadAddress(f"{email[:80]!r} is not an email address.")
        return cls(email, Customer.objects.filter(email=email).first())

    @classmethod
    def of(cls, customer: Customer) -> Self:
        return cls(customer.email, customer)

    @property
    def customers(self) -> list[int]:
        return [self.customer.pk] if self.customer else []

    @property
    def orders(self) -> QuerySet[Order]:
        return Order.objects.filter(customer__in=self.customers)

    @property
    def label(self) -> str:
        """A name for logs that holds no personal data."""
        return f"Customer {self.customer.pk}" if self.customer else "A visitor"

    @cached_property
    def address(self) -> re.Pattern[str]:
        """Matches their email address, the one detail that nobody else shares."""
        return _any_of([re.escape(self.email)])

    @cached_property
    def details(self) -> re.Pattern[str]:
        """Matches their email address, names, phone numbers and streets."""
        return _any_of([re.escape(self.email), *(each.spelling for each in self.known_details)])

    @cached_property
    def known_details(self) -> frozenset[Detail]:
        return _details_of(Customer.objects.filter(pk__in=self.customers))

    @cached_property
    def unique_details(self) -> frozenset[Detail]:
        """Their details that no other customer has. A namesake or a flatmate may share one."""
        return self.known_details - _details_of(Customer.objects.exclude(pk__in=self.customers))

    @cached_property
    def unique(self) -> re.Pattern[str]:
        """Matches the details that no other customer has."""
        return _any_of(each.spelling for each in self.unique_details)

    def details_in(self, text: str) -> set[Detail]:
        if not self.details.search(text):
            return set()
        return {each for each in self.known_details if _any_of([each.spelling]).search(text)}


def _details_of(customers: QuerySet[Customer]) -> frozenset[Detail]:
    known = {(NAME, name) for name in customers.values_list("name", flat=True)}
    orders = Order.objects.filter(customer__in=customers)
    for row in orders.values_list("contact_name", "ship_name", "contact_phone", "ship_line1"):
        known.update(zip((NAME, NAME, PHONE, STREET), row, strict=True))
    changes = OrderChange.objects.filter(customer__in=customers)
    for addresses in changes.values_list("address", "former_address"):
        known.update((STREET, each.get("line1", "")) for each in addresses)
    return frozenset(
        Detail(kind, _spelling(kind, text)) for kind, text in known if _is_identifying(text)
    )


def _spelling(kind: str, text: str) -> str:
    """Returns a pattern that allows other spacing, and a phone number without its prefix."""
    digits = re.findall(r"\d", text)
    if kind == PHONE and len(digits) >= SHORTEST_DETAIL:
        return rf"[+(]?(?:\d{PHONE_GAP}){{0,7}}{PHONE_GAP.join(digits[-PHONE_DIGITS:])}"
    return r"[\s,]+".join(map(re.escape, text.lower().replace(",", " ").split())) or NOTHING


def _is_identifying(detail: str) -> bool:
    """Whether a detail can identify someone. A lone word such as "Michael" cannot."""
    return len(detail.encode()) >= SHORTEST_DETAIL and not (detail.isascii() and detail.isalpha())


def _any_of(patterns: Iterable[str]) -> re.Pattern[str]:
    longest_first = sorted(set(patterns) - {""}, key=len, reverse=True)
    return re.compile(WHOLE.format("|".join(longest_first) or NOTHING), re.I)
