"""Reads a message as new requests."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from agent.core.goal import CHANGES, Intent, Request
from agent.deciders.reading.addresses import find_address
from agent.deciders.reading.answers import plain_consent
from agent.deciders.reading.claims import find_claims
from agent.deciders.reading.mentions import WORD, Mentions, OwnNumbers, find_mentions
from agent.deciders.router import Part
from agent.tools.identity import EMAIL, PHONE, POSTCODE, read_details
from orders.numbers import order_key, plain

ABOUT_ORDERS = (Intent.ORDER_STATUS, Intent.REFUND_STATUS, *CHANGES)
DETAIL_WORDS = 8

# Words that come with a number without asking for anything.
FILLER = re.compile(
    r"\b(?:it|its|s|is|was|that|this|the|my|one|order|no|number|tracking|id|please|pls|yes|oh|oops"
    r"|sorry|i|meant?|actually|wait|typo|wrong|not|make|rather|and|also|too|what|about|how|hi|hey"
    r"|hello|anyone|there|thanks|email|pesanan|nomor|maaf|maksud|saya|salah|bukan|đơn|hàng|số|xin"
    r"|lỗi|nhầm|là)\b|订单|訂單|号|號|是|抱歉|不对|不對|错了|錯了|[\W_]",
    re.IGNORECASE,
)
LABELLED_DETAIL = re.compile(
    r"(?:(?:zip|post|postal) ?code|zip|phone(?: number)?|kode pos|邮编|郵遞區號)(?: is)?[:\s]*"
    rf"(?:{PHONE.pattern}|{POSTCODE.pattern})?",
    re.IGNORECASE,
)
DENIAL = re.compile(r"(?:\b(?:not|bukan)\s+(?:order\s+)?|不是\s*)#?", re.IGNORECASE)
ANOTHER = re.compile(r"\b(?:other|another|different|orders|lain|khác)\b|另|其他", re.IGNORECASE)
REFERS_BACK = re.compile(r"\b(?:it|that|this|itu|nó)\b|nya\b|它|这个|這個", re.IGNORECASE)
REDIRECTS = re.compile(r"(?<!do you )\b(?:send|ship|deliver|redirect) (?!to\b).{1,40}? to\b", re.I)
ORDER_WORD = re.compile(r"#|order|where|change|pesanan|đơn|订单|訂單", re.IGNORECASE)
TICKET = re.compile(r"\bT-\d{4,}\b|\b(?:my|the|that) ticket\b", re.IGNORECASE)


@dataclass(frozen=True)
class Reader:
    route: Callable[[str], Sequence[Part]]
    own: OwnNumbers
    recalled: Sequence[str] = ()  # the orders that our last reply was about

    def requests(self, text: str) -> list[Request]:
        mentions = find_mentions(text, self.own)
        if plain_consent(text) is not None or not re.search(r"\w", text):
            return [Request(Intent.THANKS, text)]
        if TICKET.search(text) and not mentions.orders:
            return [Request(Intent.HUMAN, text)]  # only staff know how a ticket is coming along
        requests: list[Request] = []
        for part in self._parts(text, mentions):
            found = self.numbers(part.text, part.intent)
            claims = find_claims(part.text)
            request = Request(part.intent, part.text, found.orders, found.parcels, claims)
            earlier = next((each.orders for each in requests[::-1] if each.orders), self.recalled)
            requests.append(_with_recalled(request, earlier))
        return requests

    def _parts(self, text: str, mentions: Mentions) -> Sequence[Part]:
        """The router ignores numbers, so it cannot see what they alone make plain."""
        if (mentions.orders or mentions.parcels) and asks_nothing(mentions):
            return [Part(Intent.ORDER_STATUS, text)]
        parts = self.route(text)
        named = {part.intent for part in parts} - {Intent.OPEN, Intent.HELP}
        is_one_request = named in (set(), {Intent.CHANGE_ADDRESS}, {Intent.ORDER_STATUS})
        if (
            is_one_request
            and len(mentions.labelled) <= 1
            and REDIRECTS.search(text)
            and find_address(text)
        ):
            return [Part(Intent.CHANGE_ADDRESS, text)]
        return _with_details(parts)

    def numbers(self, text: str, intent: Intent, *, asked: bool = False) -> Mentions:
        """The numbers that are meant: not a house number, nor the second in "123, not 124"."""
        text = plain(text)
        if intent is Intent.CHANGE_ADDRESS and (address := find_address(text, asked=asked)):
            text = text.replace(address.text, " ")
        found = find_mentions(text, self.own)
        meant = (number for number in found.orders if not _is_denied(order_key(number), text))
        return replace(found, orders=tuple(meant))


def _is_denied(key: str, text: str) -> bool:
    denied = (text[denial.end() :].upper() for denial in DENIAL.finditer(text))
    return any(each.startswith(key) and not WORD.match(each, len(key)) for each in denied)


def asks_nothing(mentions: Mentions) -> bool:
    """There are only numbers, look-up details and filler."""
    return not FILLER.sub("", LABELLED_DETAIL.sub("", EMAIL.sub("", mentions.rest)))


def _with_details(parts: Sequence[Part]) -> list[Part]:
    """A sentence such as "My postcode is 97201" is no request: it belongs to the one beside it."""
    details = [part for part in parts if _is_detail(part.text)]
    asked = {part.intent for part in parts if part not in details}
    if not details or asked.isdisjoint(ABOUT_ORDERS):
        return list(parts)
    added = "".join(f"\n{part.text}" for part in details)
    return [
        replace(part, text=part.text + added) if part.intent in ABOUT_ORDERS else part
        for part in parts
        if part not in details
    ]


def _is_detail(text: str) -> bool:
    is_short = len(text.split()) <= DETAIL_WORDS
    return is_short and not ORDER_WORD.search(text) and bool(read_details(text, (), asked=False))


def _with_recalled(request: Request, recalled: Sequence[str]) -> Request:
    """After a reply about one order, "I never got it" and "cancel it" are about that order."""
    if request.orders or request.parcels or len(recalled) != 1:
        return request
    if ANOTHER.search(request.text) or not (request.claims or REFERS_BACK.search(request.text)):
        return request
    if request.claims and request.intent is Intent.OPEN:
        request = replace(request, intent=Intent.ORDER_STATUS)
    return replace(request, orders=tuple(recalled)) if request.intent in ABOUT_ORDERS else request
