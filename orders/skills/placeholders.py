"""Finds the placeholders in an action, such as `{weeks}`, and puts values in their place.

Each template is read once, so a value that looks like a placeholder stays as it is.
"""

import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any
from urllib.parse import quote, urlsplit

from django.utils.timezone import localdate
from pydantic import JsonValue

from orders.models import Customer, Order

Value = str | int | float | bool
Values = Mapping[str, Value]

PLACEHOLDER = re.compile(r"\{([A-Za-z_][\w.-]*)\}")
SECRET = "secret."
CUSTOMER_FIELDS: dict[str, Callable[[Customer], Value | None]] = {
    "customer.email": lambda customer: customer.email,
    "customer.name": lambda customer: customer.name,
}
ORDER_FIELDS: dict[str, Callable[[Order], Value | None]] = {
    "order.number": lambda order: order.number,
    "order.external_id": lambda order: order.external_id,
    "order.placed_on": lambda order: str(localdate(order.placed_at)) if order.placed_at else None,
    "order.total": lambda order: None if order.total is None else str(order.money(order.total)),
    "order.currency": lambda order: order.currency,
    "order.phone": lambda order: order.contact_phone,
    "order.postal_code": lambda order: order.ship_postal_code,
    "order.country": lambda order: order.ship_country,
}
RECORD_FIELDS = (*CUSTOMER_FIELDS, *ORDER_FIELDS)


class BadValue(ValueError):
    """A value cannot go where its placeholder is. The message names it, and never quotes it."""


def from_records(customer: Customer | None, order: Order | None) -> dict[str, Value]:
    """Returns the values that are on record. An order counts only if it is this customer's."""
    if customer is None:
        return {}
    found = {name: read(customer) for name, read in CUSTOMER_FIELDS.items()}
    if order and order.customer_id == customer.pk:
        found |= {name: read(order) for name, read in ORDER_FIELDS.items()}
    return {name: value for name, value in found.items() if value}


def texts_in(template: Any) -> Iterator[str]:
    """Yields each text of a JSON value, without its keys."""
    if isinstance(template, str):
        yield template
    elif isinstance(template, dict | list):
        for each in template.values() if isinstance(template, dict) else template:
            yield from texts_in(each)


def names_in(template: Any) -> list[str]:
    found = (name for text in texts_in(template) for name in PLACEHOLDER.findall(text))
    return list(dict.fromkeys(found))


def as_text(value: Value) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def fill_text(template: str, values: Values) -> str:
    return PLACEHOLDER.sub(lambda found: as_text(values[found[1]]), template)


def fill_json(template: JsonValue, values: Values) -> JsonValue:
    """A value that is one placeholder keeps its type. If it was not given, its key is left out."""
    match template:
        case str() if whole := PLACEHOLDER.fullmatch(template):
            return values[whole[1]]
        case str():
            return fill_text(template, values)
        case list():
            return [fill_json(each, values) for each in template]
        case dict():
            given = (pair for pair in template.items() if not _is_left_out(pair[1], values))
            return {key: fill_json(each, values) for key, each in given}
    return template


def fill_headers(templates: Mapping[str, str], values: Values) -> dict[str, str]:
    for name in names_in(dict(templates)):
        if not as_text(values.get(name, "")).isprintable():
            raise BadValue(f"{{{name}}} holds a character that cannot go in a header.")
    given = (pair for pair in templates.items() if not _is_left_out(pair[1], values))
    return {name: fill_text(template, values) for name, template in given}


def fill_url(template: str, values: Values) -> str:
    url = urlsplit(template)
    encoded = {name: quote(as_text(value), safe="") for name, value in values.items()}
    for segment in url.path.split("/"):
        _check_segment(segment, values)
    pairs = [each for each in url.query.split("&") if not _is_left_out(_value_of(each), values)]
    path, query = fill_text(url.path, encoded), fill_text("&".join(pairs), encoded)
    return url._replace(path=path, query=query).geturl()


def _check_segment(segment: str, values: Values) -> None:
    """Some servers decode a path before they route it, so encoding a value is not enough."""
    for name in names_in(segment):
        parts = re.split(r"[/\\]", fill_text(segment, values))
        is_input = "." not in name  # an order's number can hold a slash
        has_slash = is_input and re.search(r"[/\\]", as_text(values[name]))
        if has_slash or any(not part.partition(";")[0].strip(". ") for part in parts):
            raise BadValue(f"{{{name}}} goes in a path, so it cannot hold a slash or be only dots.")


def _value_of(pair: str) -> str:
    return pair.partition("=")[2]


def _is_left_out(template: JsonValue, values: Values) -> bool:
    whole = PLACEHOLDER.fullmatch(template) if isinstance(template, str) else None
    return whole is not None and whole[1] not in values
