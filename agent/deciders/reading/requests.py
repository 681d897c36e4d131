"""Turns the customer's unanswered messages into requests."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from agent.core.goal import CHANGES, Answer, Intent, Question, Request
from agent.deciders.reading.addresses import find_address
from agent.deciders.reading.answers import hesitates, plain_consent, wants_new_code
from agent.deciders.reading.claims import find_claims
from agent.deciders.reading.mentions import Mentions, OwnNumbers, find_mentions
from agent.deciders.router import Part
from agent.tools.identity import EMAIL, read_code, read_details
from orders.numbers import plain

# Words that come with a number without asking for anything.
FILLER = re.compile(
    r"\b(?:it|its|s|is|was|that|this|the|my|one|order|no|number|tracking|id|please|pls|yes|oh|oops"
    r"|sorry|i|meant?|actually|wait|typo|wrong|not|make|rather|and|also|too|what|about|how|hi|hey"
    r"|hello|anyone|there|thanks|email|pesanan|nomor|maaf|maksud|saya|đơn|hàng|số|xin|lỗi)\b"
    r"|订单|訂單|号|號|是|抱歉|[\W_]",
    re.IGNORECASE,
)
ADDS = re.compile(r"\b(?:and|also|too|as well|dan|juga|và)\b|还有|還有", re.IGNORECASE)
CORRECTS = re.compile(
    r"\b(?:sorry|meant?|actually|oops|typo|wrong number|maaf|nhầm)\b|错了|錯了", re.I
)
ANOTHER = re.compile(r"\b(?:other|another|different|orders|lain|khác)\b|另|其他", re.IGNORECASE)
REFERS_BACK = re.compile(r"\b(?:it|that|this|itu|nó)\b|nya\b|它|这个|這個", re.IGNORECASE)
ORDER_WORD = re.compile(r"#|order|where|change|pesanan|đơn|订单|訂單", re.IGNORECASE)
TICKET = re.compile(r"\bT-\d{4,}\b")
SHORT_ANSWER_WORDS = 6
MOST_REQUESTS = 8  # a message with more goes to a person, whole
ABOUT_ORDERS = (Intent.ORDER_STATUS, Intent.REFUND_STATUS, *CHANGES)
NO_REQUEST = (Intent.OPEN, Intent.GREETING, Intent.THANKS)


@dataclass(frozen=True)
class Reader:
    route: Callable[[str], Sequence[Part]]
    own: OwnNumbers
    waiting: Sequence[Request] = ()  # what our last reply left open; it asked about the first
    recalled: Sequence[str] = ()  # the orders that our last reply was about

    def read(self, messages: Sequence[str]) -> tuple[Request, ...]:
        requests = self._first(messages[0], messages[1:]) if messages else self._carried()
        for text in messages[1:]:
            requests = self._further(requests, text)
        requests = [each for request in requests for each in self._one_change_each(request)]
        requests = [each for each in requests if each.intent not in NO_REQUEST[1:]] or requests[-1:]
        if len(requests) > MOST_REQUESTS:
            return (Request(Intent.HUMAN, "\n".join(messages)),)
        return tuple(requests)

    def _first(self, text: str, further: Sequence[str]) -> list[Request]:
        """Only this message was written with our last reply in view, so only it can answer."""
        asked = self._requests(text)
        if not self.waiting:
            return asked
        open_one, *others = self._carried()
        consent = plain_consent(text, open_one)
        if open_one.asked is Question.CONFIRMATION and consent is not None:
            if consent and any(map(hesitates, further)):
                return [open_one, *others]
            return [replace(self.waiting[0], consent=consent), *others]
        if consent is False and open_one.asked is not Question.FREE:
            return others or [Request(Intent.THANKS, text)]
        if self._answers(open_one, text, asked):
            return [self._amended(open_one, text), *others]
        moved_on = any(each.intent in (*CHANGES, Intent.HUMAN) for each in asked)
        still_open = open_one.asked is Question.CONFIRMATION and not moved_on
        return [*asked, *[open_one] * still_open, *others]

    def _further(self, requests: list[Request], text: str) -> list[Request]:
        """A message that came before we could answer the last one."""
        asked, mentions, last = self._requests(text), find_mentions(text, self.own), requests[-1]
        same_matter = all(each.intent in (Intent.OPEN, last.intent) for each in asked)
        corrects = same_matter and (mentions.orders or mentions.parcels) and CORRECTS.search(text)
        if plain_consent(text) is not None or (last.consent is not None and _bare(mentions)):
            return requests
        if last.intent in ABOUT_ORDERS and last.consent is None:
            has_details = read_details(text, last.orders, asked=False)
            if corrects or _bare(mentions) or (same_matter and has_details):
                asking = last.asked or (Question.DETAILS if has_details else None)
                return [*requests[:-1], self._amended(replace(last, asked=asking), text)]
        return requests + asked

    def _carried(self) -> list[Request]:
        """With no yes or no, a proposal is made afresh."""
        return [replace(request, change="") for request in self.waiting]

    def _requests(self, text: str) -> list[Request]:
        if plain_consent(text) is not None or not re.search(r"\w", text):
            return [Request(Intent.THANKS, text)]
        mentions = find_mentions(text, self.own)
        if TICKET.search(text) and not mentions.orders:
            return [Request(Intent.OPEN, text)]  # "the status of T-1001" is no order's status
        is_number = (mentions.orders or mentions.parcels) and _bare(mentions)
        parts = [Part(Intent.ORDER_STATUS, text)] if is_number else _with_details(self.route(text))
        requests: list[Request] = []
        for part in parts:
            found = self._numbers(part.text, part.intent, None)
            request = Request(
                part.intent, part.text, found.orders, found.parcels, find_claims(part.text)
            )
            earlier = next((each.orders for each in requests[::-1] if each.orders), self.recalled)
            requests.append(_with_recalled(request, earlier))
        return requests

    def _numbers(self, text: str, intent: Intent, asked: Question | None) -> Mentions:
        """The numbers that name records: not a house number, a postcode or a code."""
        text = plain(text)
        if intent is Intent.CHANGE_ADDRESS and (address := find_address(text, asked=bool(asked))):
            text = text.replace(address.text, " ")
        found = find_mentions(text, self.own)
        orders = tuple(
            number
            for number in found.orders
            if not re.search(
                rf"(?i)\b(?:not|bukan)\s+(?:order\s+)?#?{re.escape(number.lstrip('#'))}", text
            )
        )
        return replace(found, orders=orders)

    def _answers(self, request: Request, text: str, asked: list[Request]) -> bool:
        intents = {each.intent for each in asked}
        if request.asked is Question.EMAIL:
            return bool(EMAIL.search(plain(text))) and intents.isdisjoint(CHANGES)
        if Intent.HUMAN in intents:
            return False
        mentions = find_mentions(text, self.own)
        match request.asked:
            case Question.CODE if read_code(text) or (wants_new_code(text) and not mentions.orders):
                return True
            case Question.DETAILS if read_details(text, mentions.labelled, asked=True):
                return intents <= {*NO_REQUEST, Intent.HELP, request.intent} or _bare(mentions)
            case Question.ADDRESS | Question.CONFIRMATION if (
                request.intent is Intent.CHANGE_ADDRESS
            ):
                if find_address(text, asked=True) or intents == {Intent.OPEN}:
                    return True
            case Question.REASON | Question.ITEMS:
                return set(mentions.labelled) <= set(request.orders) and "?" not in plain(text)
        is_short = len(mentions.rest.split()) <= SHORT_ANSWER_WORDS
        return _bare(mentions) or (is_short and intents <= {*NO_REQUEST, request.intent})

    def _amended(self, request: Request, text: str) -> Request:
        found = self._numbers(text, request.intent, request.asked)
        orders, parcels = found.orders, found.parcels
        if request.asked is Question.DETAILS:
            # Any other number here is a postcode or a phone number.
            first_time = not request.orders
            orders, parcels = found.labelled or orders[:1] * first_time, ()
        elif request.asked not in (None, Question.ORDER, Question.CONFIRMATION, Question.FREE):
            orders, parcels = (), ()
        adds = ADDS.search(text) and not CORRECTS.search(text)
        if request.asked is not Question.ORDER and (adds or not (orders or parcels)):
            orders, parcels = request.orders + orders, request.parcels + parcels
        return replace(
            request,
            orders=tuple(dict.fromkeys(orders)),
            parcels=tuple(dict.fromkeys(parcels)),
            claims=tuple(dict.fromkeys(request.claims + find_claims(text))),
            answers=(*request.answers[-10:], Answer(request.asked or Question.ORDER, text)),
        )

    @staticmethod
    def _one_change_each(request: Request) -> list[Request]:
        if request.intent not in CHANGES or len(request.orders) < 2:
            return [request]
        return [replace(request, orders=(number,)) for number in request.orders]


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
    is_short = len(text.split()) <= SHORT_ANSWER_WORDS + 2
    return is_short and not ORDER_WORD.search(text) and bool(read_details(text, (), asked=False))


def _bare(mentions: Mentions) -> bool:
    """Nothing is asked: there are only numbers, an email address and filler."""
    return not FILLER.sub("", EMAIL.sub("", mentions.rest))


def _with_recalled(request: Request, recalled: Sequence[str]) -> Request:
    """After a reply about one order, "I never got it" and "cancel it" are about that order."""
    if request.orders or request.parcels or len(recalled) != 1:
        return request
    if ANOTHER.search(request.text) or not (request.claims or REFERS_BACK.search(request.text)):
        return request
    if request.claims and request.intent is Intent.OPEN:
        request = replace(request, intent=Intent.ORDER_STATUS)
    return replace(request, orders=tuple(recalled)) if request.intent in ABOUT_ORDERS else request
