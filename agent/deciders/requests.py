"""Turns the customer's unanswered messages into requests."""

import re
from collections.abc import Sequence
from dataclasses import replace

from agent.core.goal import Intent, Request
from agent.deciders.claims import find_claims
from agent.deciders.mentions import Mentions, OwnNumbers, find_mentions
from agent.deciders.router import route

# Words that come with a number without asking for anything.
FILLER = re.compile(
    r"\b(?:it|its|s|is|was|that|this|the|my|one|order|no|number|tracking|id|please|pls|yes|oh|oops"
    r"|sorry|i|meant?|actually|wait|typo|wrong|not|make|rather|and|also|too|what|about|how|hi|hey"
    r"|hello|anyone|there|thanks|pesanan|nomor|maaf|maksud|saya|đơn|hàng|số|xin|lỗi)\b"
    r"|订单|訂單|号|號|是|抱歉|[\W_]",
    re.IGNORECASE,
)
ADDS = re.compile(r"\b(?:and|also|too|as well|dan|juga|và)\b|还有|還有", re.IGNORECASE)
CORRECTS = re.compile(
    r"\b(?:sorry|meant?|actually|oops|typo|wrong number|maaf|nhầm)\b|错了|錯了", re.I
)
ANOTHER = re.compile(r"\b(?:other|another|different|orders|lain|khác)\b|另|其他", re.IGNORECASE)
REFERS_BACK = re.compile(r"\b(?:it|that|this|itu|nó)\b|nya\b|它|这个|這個", re.IGNORECASE)
SHORT_ANSWER_WORDS = 6


def read_requests(
    messages: Sequence[str],
    own: OwnNumbers,
    waiting: Sequence[Request] = (),
    recalled: Sequence[str] = (),
) -> tuple[Request, ...]:
    """`waiting` are the requests that our last reply asked about; `recalled`, its orders."""
    requests: list[Request] = []
    for text in messages:
        mentions = find_mentions(text, own)
        asked = [_request(part.intent, part.text, own) for part in route(text)]
        if waiting and not requests and _is_answer(asked, mentions, waiting[0]):
            requests = [_amended(waiting[0], text, mentions), *waiting[1:]]
        elif requests and _is_afterthought(asked, text, mentions, requests[-1]):
            requests[-1] = _amended(requests[-1], text, mentions)
        elif _only_numbers(mentions):
            requests.append(_request(Intent.ORDER_STATUS, text, own))
        else:
            requests += asked
    return tuple(_with_recalled(request, recalled) for request in requests)


def _request(intent: Intent, text: str, own: OwnNumbers) -> Request:
    mentions = find_mentions(text, own)
    return Request(intent, text, _meant(mentions.orders, text), mentions.parcels, find_claims(text))


def _meant(orders: tuple[str, ...], text: str) -> tuple[str, ...]:
    """In "123, not 124" only the first is meant."""
    return tuple(
        number
        for number in orders
        if not re.search(
            rf"(?i)\b(?:not|bukan)\s+(?:order\s+)?#?{re.escape(number.lstrip('#'))}", text
        )
    )


def _says_nothing_more(mentions: Mentions) -> bool:
    return not FILLER.sub("", mentions.rest)


def _only_numbers(mentions: Mentions) -> bool:
    return bool(mentions.orders or mentions.parcels) and _says_nothing_more(mentions)


def _is_answer(asked: list[Request], mentions: Mentions, waiting: Request) -> bool:
    is_short = len(mentions.rest.split()) <= SHORT_ANSWER_WORDS
    no_new_request = all(each.intent in (Intent.OPEN, waiting.intent) for each in asked)
    return _only_numbers(mentions) or (no_new_request and is_short)


def _is_afterthought(asked: list[Request], text: str, mentions: Mentions, last: Request) -> bool:
    same_matter = all(each.intent in (Intent.OPEN, last.intent) for each in asked)
    has_number = bool(mentions.orders or mentions.parcels)
    return _says_nothing_more(mentions) or bool(
        same_matter and has_number and CORRECTS.search(text)
    )


def _amended(request: Request, text: str, mentions: Mentions) -> Request:
    orders, parcels = _meant(mentions.orders, text), mentions.parcels
    if not (orders or parcels) or (ADDS.search(text) and not CORRECTS.search(text)):
        orders, parcels = request.orders + orders, request.parcels + parcels
    return replace(
        request,
        orders=tuple(dict.fromkeys(orders)),
        parcels=tuple(dict.fromkeys(parcels)),
        claims=tuple(dict.fromkeys(request.claims + find_claims(text))),
        answers=(*request.answers, text),
    )


def _with_recalled(request: Request, recalled: Sequence[str]) -> Request:
    """After a reply about one order, "I never got it" is about that order."""
    if request.orders or request.parcels or len(recalled) != 1:
        return request
    if ANOTHER.search(request.text) or not (request.claims or REFERS_BACK.search(request.text)):
        return request
    intent = (
        Intent.ORDER_STATUS if request.claims and request.intent is Intent.OPEN else request.intent
    )
    return replace(request, intent=intent, orders=tuple(recalled))
