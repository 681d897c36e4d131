"""Whom a request is about, and how to know them in free text."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from django.db.models import QuerySet

from orders.models import Customer, Order, OrderChange
from orders.records import is_email

NOTHING = "(?!)"
# Not inside a longer address. In JSON, what looks like a letter before it may be a line break.
WHOLE = r"(?:(?<![a-z0-9._%+-])|(?<=\\[nrt]))(?:{})(?![a-z0-9_-]|\.[a-z0-9])"
SHORTEST_DETAIL = 7  # bytes


class BadAddress(ValueError):
    pass


@dataclass(frozen=True)
class Person:
    """Someone who only wrote has no customer record, and a guest who ordered may have no email."""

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
        """For logs."""
        return f"Customer {self.customer.pk}" if self.customer else "A visitor"

    @cached_property
    def address(self) -> re.Pattern[str]:
        """Their email address, which is the one detail that nobody shares."""
        return _any_of([self.email])

    @cached_property
    def details(self) -> re.Pattern[str]:
        """Also their names, phone numbers and streets, for text that is no other customer's."""
        known = [self.customer.name] if self.customer else []
        for row in self.orders.values_list(
            "contact_name", "contact_phone", "ship_name", "ship_line1"
        ):
            known += row
        changes = OrderChange.objects.filter(customer__in=self.customers)
        for addresses in changes.values_list("address", "former_address"):
            known += [each.get("line1", "") for each in addresses]
        return _any_of([self.email, *filter(_is_telling, known)])


def _is_telling(detail: str) -> bool:
    """A lone word, such as "Michael" or "Reception", may be anyone's, or no name at all."""
    return len(detail.encode()) >= SHORTEST_DETAIL and not (detail.isascii() and detail.isalpha())


def _any_of(texts: Iterable[str]) -> re.Pattern[str]:
    longest_first = sorted(set(texts) - {""}, key=len, reverse=True)
    return re.compile(WHOLE.format("|".join(map(re.escape, longest_first)) or NOTHING), re.I)
