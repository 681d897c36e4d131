"""Masks the card numbers in a conversation, and spares its customer's own numbers.

Nobody else's numbers are looked up, so the result does not reveal which other numbers exist.
"""

from collections.abc import Iterator
from functools import cache

from config.lib import card_numbers
from orders.models import Order


def mask(text: str, customer_id: int | None = None) -> str:
    return card_numbers.mask(text, _own_numbers(customer_id))


def find(text: str, customer_id: int | None = None) -> Iterator[tuple[int, int, str]]:
    return card_numbers.find(text, _own_numbers(customer_id))


def _own_numbers(customer_id: int | None) -> card_numbers.Spared:
    @cache
    def load() -> set[str | None]:
        orders = Order.objects.filter(customer=customer_id) if customer_id else Order.objects.none()
        rows = orders.values_list("key", "external_id", "shipments__key")
        return {each for row in rows for each in row}

    return load
