"""Reads a first mail together with its subject, which may be the request, or only name an order."""

from dataclasses import replace

from agent.core.goal import CHANGES, Intent, Request
from agent.deciders.reading.dialogue import NO_REQUEST, SMALL_TALK
from agent.deciders.reading.requests import ABOUT_ORDERS, Reader


def with_subject(asked: tuple[Request, ...], subject: str, reader: Reader) -> tuple[Request, ...]:
    """`asked` is what the mail's text asks by itself."""
    titled = tuple(reader.requests(subject))
    if all(request.intent in SMALL_TALK for request in asked):
        return asked if titled[0].intent in SMALL_TALK else titled
    title, text = titled[0], "\n".join([subject, *(request.text for request in asked)])
    if title.intent in CHANGES and all(_is_a_reason(request, title) for request in asked):
        return (replace(title, text=text, orders=title.orders or asked[0].orders),)
    if all(request.intent is Intent.OPEN for request in asked):
        return tuple(reader.requests(text))
    return tuple(
        replace(request, orders=title.orders, parcels=title.parcels)
        if request.intent in ABOUT_ORDERS and not (request.orders or request.parcels)
        else request
        for request in asked
    )


def _is_a_reason(request: Request, change: Request) -> bool:
    """As "It is taking too long" is, under "Cancel order 125"."""
    is_statement = request.intent is Intent.ORDER_STATUS and "?" not in request.text
    is_same_order = not change.orders or set(request.orders) <= set(change.orders)
    return is_same_order and (request.intent in NO_REQUEST or is_statement)
