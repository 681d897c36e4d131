"""Reads a first mail together with its subject, which may be the request, or only name an order."""

from collections.abc import Sequence
from dataclasses import replace

from agent.core.goal import Intent, Request
from agent.deciders.reading.mentions import find_mentions
from agent.deciders.reading.requests import ABOUT_ORDERS, SMALL_TALK, Reader


def with_subject(asked: Sequence[Request], subject: str, reader: Reader) -> Sequence[Request]:
    """`asked` is what the mail's text asks by itself."""
    if all(request.intent in SMALL_TALK for request in asked):
        titled = reader.requests(subject)
        return asked if titled[0].intent in SMALL_TALK else titled
    if all(request.intent is Intent.OPEN for request in asked):
        return reader.requests("\n".join([subject, *(request.text for request in asked)]))
    named = find_mentions(subject, reader.own)
    return [
        replace(request, orders=named.orders, parcels=named.parcels)
        if request.intent in ABOUT_ORDERS and not (request.orders or request.parcels)
        else request
        for request in asked
    ]
