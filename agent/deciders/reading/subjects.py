"""Reads a first mail together with its subject, which may be the request, or only name an order."""

from collections.abc import Sequence
from dataclasses import replace

from agent.core.goal import Intent, Request
from agent.deciders.reading.mentions import find_mentions
from agent.deciders.reading.requests import ABOUT_ORDERS, SMALL_TALK, Reader


def first_mail(subject: str, text: str, reader: Reader) -> Sequence[Request]:
    """Read as one text, a subject such as "A question" would hide a plain request."""
    asked = reader.requests(text) if text else []
    return with_subject(asked, subject, reader) if subject else asked


def with_subject(asked: Sequence[Request], subject: str, reader: Reader) -> Sequence[Request]:
    """`asked` is what the mail's text asks by itself."""
    titled = reader.requests(subject)
    if all(request.likely in SMALL_TALK and not request.orders for request in titled):
        return asked or titled
    if all(request.intent in SMALL_TALK for request in asked):
        return titled
    if all(request.intent is Intent.OPEN for request in asked):
        return reader.requests("\n".join([subject, *(request.text for request in asked)]))
    named = find_mentions(subject, reader.own)
    return [
        replace(request, orders=named.orders, parcels=named.parcels)
        if request.intent in ABOUT_ORDERS and not (request.orders or request.parcels)
        else request
        for request in asked
    ]
