"""Reads the unanswered messages in context: as answers, corrections or new requests."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from agent.core.goal import CHANGES, MOST_ASKS, Answer, Intent, Question, Request
from agent.deciders.reading.addresses import find_address
from agent.deciders.reading.answers import is_thanks, plain_consent, wants_new_code, withdraws
from agent.deciders.reading.claims import find_claims
from agent.deciders.reading.mentions import TOKEN, Mentions
from agent.deciders.reading.requests import ABOUT_ORDERS, Reader, asks_nothing
from agent.deciders.reading.returns import COMPLAINT
from agent.tools.identity import EMAIL, read_code, read_details
from orders.numbers import plain

SHORT_ANSWER_WORDS = 6
MOST_REQUESTS = 8  # a message with more goes to a person, whole
SMALL_TALK = {Intent.GREETING, Intent.THANKS}
NO_REQUEST = {Intent.OPEN, *SMALL_TALK}
FREE_FORM = (Question.REASON, Question.FREE)  # "no" is an answer to these, not a way out

ADDS = re.compile(r"\b(?:and|also|too|as well|dan|juga|và)\b|还有|還有", re.IGNORECASE)
CORRECTS = re.compile(
    r"\b(?:sorry|meant?|actually|oops|typo|wrong number|maaf|salah|nhầm)\b|[错錯]了|不[对對]", re.I
)


@dataclass(frozen=True)
class Dialogue:
    reader: Reader
    waiting: Sequence[Request] = ()  # what our last reply left open; it asked about the first
    wants_email: bool = False  # a guest waits for a person, and staff cannot reach them

    def read(self, messages: Sequence[str]) -> tuple[Request, ...]:
        requests = self._first(messages[0], messages[1:]) if messages else self._carried()
        for text in messages[1:]:
            requests = self._further(requests, text)
        requests = [each for request in requests for each in _one_change_each(request)]
        requests = [each for each in requests if each.intent not in SMALL_TALK] or requests[-1:]
        if len(requests) > MOST_REQUESTS:
            return (Request(Intent.HUMAN, "\n".join(messages)),)
        return tuple(requests)

    def _carried(self) -> list[Request]:
        """With no yes or no, a proposal is made afresh. A code is good for one try."""
        return [
            replace(
                request,
                change="",
                answers=tuple(a for a in request.answers if a.question is not Question.CODE),
            )
            for request in self.waiting
        ]

    def _first(self, text: str, further: Sequence[str]) -> list[Request]:
        """Only this message was written with our last reply in view, so only it can answer."""
        asked = self.reader.requests(text)
        intents = {each.intent for each in asked}
        if not self.waiting:
            if self.wants_email and EMAIL.search(plain(text)) and intents.isdisjoint(ABOUT_ORDERS):
                return [Request(Intent.HUMAN, text, answers=(Answer(Question.EMAIL, text),))]
            return asked

        open_one, *others = self._carried()
        consent = False if withdraws(text) else plain_consent(text, open_one)
        if open_one.asked is Question.CONFIRMATION:
            if (consent := self._consent(consent, further)) is not None:
                return [replace(self.waiting[0], consent=consent), *others]
            if open_one.times_asked >= MOST_ASKS and not self._brings_news(open_one, text):
                # Asked often enough: a later "ok" must not find the proposal still open.
                return [
                    replace(self.waiting[0], consent=False),
                    *(r for r in asked if r.intent not in NO_REQUEST),
                    *others,
                ]
        elif withdraws(text) or (consent is False and open_one.asked not in FREE_FORM):
            return others or [Request(Intent.THANKS, text, consent=False)]
        if self._answers(open_one, text, intents):
            return [self._amended(open_one, text), *others]
        moved_on = not intents.isdisjoint([*CHANGES, Intent.HUMAN])
        still_open = open_one.asked in (Question.CONFIRMATION, Question.CODE) and not moved_on
        return [*asked, *[open_one] * still_open, *others]

    def _consent(self, said: bool | None, later: Sequence[str]) -> bool | None:
        """A yes stands only if nothing but another yes, or thanks, has followed it."""
        proposal = self.waiting[0]
        if said is False or any(plain_consent(text, proposal) is False for text in later):
            return False
        if said is None:
            return None
        stands = (plain_consent(text, proposal) or is_thanks(text) for text in later)
        return True if all(stands) else None

    def _brings_news(self, request: Request, text: str) -> bool:
        return self._answers(request, text, {Intent.OPEN}) and bool(re.search(r"\d", text))

    def _further(self, requests: list[Request], text: str) -> list[Request]:
        """A message that came before we could answer the last one."""
        asked, last = self.reader.requests(text), requests[-1]
        intents, found = {each.intent for each in asked}, self.reader.numbers(text, last.intent)
        if intents <= SMALL_TALK or (last.consent is not None and asks_nothing(found)):
            return requests
        if last.intent in ABOUT_ORDERS and last.consent is None:
            same_matter = intents <= {Intent.OPEN, last.intent}
            if same_matter and read_details(text, last.orders, asked=False):
                return [*requests[:-1], self._amended(replace(last, asked=Question.DETAILS), text)]
            if asks_nothing(found) or (same_matter and found.orders and CORRECTS.search(text)):
                return [*requests[:-1], self._amended(last, text)]
        return requests + asked

    def _answers(self, request: Request, text: str, intents: set[Intent]) -> bool:
        if Intent.HUMAN in intents:
            return False
        found = self.reader.numbers(text, request.intent, asked=True)
        no_other_request = intents <= {*NO_REQUEST, request.intent}
        match request.asked:
            case Question.CODE if read_code(text) or (wants_new_code(text) and not found.orders):
                return True
            case Question.DETAILS if read_details(text, found.labelled, asked=True):
                return intents <= {*NO_REQUEST, Intent.HELP, request.intent} or asks_nothing(found)
            case Question.ADDRESS | Question.CONFIRMATION if (
                request.intent is Intent.CHANGE_ADDRESS
            ):
                if find_address(text, asked=True) or intents == {Intent.OPEN}:
                    return True
            case Question.REASON | Question.ITEMS if set(found.labelled) <= set(request.orders):
                # "It came broken" sounds like a question about a delivery.
                complains = COMPLAINT.search(text) or find_claims(text)
                if no_other_request or (complains and intents.isdisjoint(CHANGES)):
                    return True
        is_short = len(found.rest.split()) <= SHORT_ANSWER_WORDS
        return asks_nothing(found) or (is_short and no_other_request)

    def _amended(self, request: Request, text: str) -> Request:
        found = self.reader.numbers(text, request.intent, asked=request.asked is not None)
        orders, parcels = _numbers_in_answer(request, text, found)
        is_new = bool({*orders, *parcels} - {*request.orders, *request.parcels})
        if is_new and request.asked is Question.CODE:
            request = replace(request, asked=None)  # the code went to another order's address
        adds = ADDS.search(text) and not CORRECTS.search(text)
        if request.asked is not Question.ORDER and (adds or not (orders or parcels)):
            orders, parcels = request.orders + orders, request.parcels + parcels
        # A number, a code or an email address is a real try, and other limits apply to those.
        is_progress = is_new or (
            re.search(r"[\d@]", text) and request.asked is not Question.ADDRESS
        )
        return replace(
            request,
            orders=tuple(dict.fromkeys(orders)),
            parcels=tuple(dict.fromkeys(parcels)),
            claims=tuple(dict.fromkeys(request.claims + find_claims(text))),
            answers=(*request.answers[-10:], Answer(request.asked or Question.ORDER, text)),
            times_asked=0 if is_progress else request.times_asked,
        )


def _numbers_in_answer(
    request: Request, text: str, found: Mentions
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Depending on the question, a number may be a postcode, a phone number or a code instead."""
    if request.asked in (None, Question.ORDER, Question.CONFIRMATION, Question.FREE):
        is_about_address = request.intent is Intent.CHANGE_ADDRESS and request.orders
        if not is_about_address or request.asked is not Question.CONFIRMATION:
            return found.orders, found.parcels
    if CORRECTS.search(text) and asks_nothing(found) and not read_code(text):
        return tuple(n for n in found.orders if _is_like_an_order(n, request, found)), ()
    if request.asked is Question.DETAILS and not request.orders:
        tokens = [t for t in TOKEN.findall(EMAIL.sub("", plain(text))) if re.search(r"\d", t)]
        return found.labelled or tuple(tokens[:1]), ()
    return (found.labelled if request.asked is Question.DETAILS else ()), ()


def _is_like_an_order(number: str, request: Request, found: Mentions) -> bool:
    return number in found.labelled or any(len(number) == len(each) for each in request.orders)


def _one_change_each(request: Request) -> list[Request]:
    if request.intent not in CHANGES or len(request.orders) < 2:
        return [request]
    return [replace(request, orders=(number,)) for number in request.orders]
