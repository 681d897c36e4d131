"""Parses a message as new requests.

A request is plain if code understands every word of it. Any other message becomes one open request,
which carries the router's guesses.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import lru_cache

from agent.core.facts import Address
from agent.core.goal import CHANGES, Answer, Claim, Intent, Question, Request, Slots
from agent.deciders.parsing.addresses import find_address
from agent.deciders.parsing.consent import CLAUSE_END, REASONS, read_consent
from agent.deciders.parsing.mentions import (
    DETAIL,
    Mentions,
    OwnRecords,
    find_mentions,
    item_phrases,
)
from agent.deciders.router import Example, Part, guesses, is_filler, plain_requests
from agent.deciders.router.rules import LONGEST_PLAIN
from agent.languages import codes, pack_file
from agent.languages.phrases import (
    Phrases,
    has_question_mark,
    listed,
    ordinal,
    pattern,
    phrases,
    says,
    spelled_out,
    words,
    words_without,
)
from agent.tools.identity import EMAIL, read_details
from orders.addresses import country_code

ABOUT_ITEMS = (Intent.RETURN, Intent.ITEM_PROBLEM, Intent.ORDER_STATUS, Intent.REFUND_STATUS)
ABOUT_ORDERS = (*ABOUT_ITEMS, *CHANGES, Intent.ORDER_DETAILS)
SMALL_TALK = (Intent.GREETING, Intent.THANKS, Intent.ASIDE)
BECAUSE = pattern("because")
TICKET_NUMBER = re.compile(r"\bT-\d{4,}\b", re.IGNORECASE)


class Fallback(Enum):
    """Who handles a message that is not a plain request."""

    SUGGESTIONS = auto()
    STAFF = auto()  # they read each draft, so a sure guess is good enough
    SMALL_MODEL = auto()
    MODEL = auto()  # it also reads items, reasons and addresses better than code


@dataclass(frozen=True)
class RequestParser:
    own: OwnRecords
    language: str
    fallback: Fallback = Fallback.STAFF
    examples: tuple[Example, ...] = ()
    listed_orders: Sequence[str] = ()  # in our last reply, for "the second one"

    def requests(self, text: str) -> list[Request]:
        return self.plain_requests(text) or [self.open_request(text)]

    def plain_requests(self, text: str) -> list[Request]:
        """Returns the message's requests, or none if code does not understand every word.

        With no model, a plain request that only asks for facts may stand beside an open one.
        """
        found = find_mentions(text, self.own)
        if (found.orders or found.parcels) and self.is_filler(text):
            is_meant = found.labelled or found.parcels or len(text.split()) < 3 or "@" in text
            return self._requests([Part(Intent.ORDER_STATUS, text, True)]) if is_meant else []
        requests = self._requests(self._parts(text))
        if TICKET_NUMBER.search(text) and not found.orders:  # the router takes it for an order's
            asks_for_news = [each.intent for each in requests] == [Intent.ORDER_STATUS]
            if asks_for_news or self.is_filler(text):
                return [Request(Intent.TICKET_STATUS, text)]
        if requests:
            return requests
        if read_consent(text, self.language):  # with nothing to agree to
            return [Request(Intent.ASIDE, text)]
        return [] if self.fallback is Fallback.MODEL else self._with_details(text)

    def open_request(self, text: str) -> Request:
        found, ranked = find_mentions(text, self.own), guesses(text, self.examples)
        # A guest's orders are not known, so a bare number may be one. A model tells for itself.
        has_details = read_details(text, found.labelled, asked=False)
        may_prove = self.own.is_guest and (has_details or self.fallback is Fallback.SUGGESTIONS)
        request = Request(
            Intent.OPEN,
            text,
            found.labelled or (found.orders[:1] if may_prove else ()),
            tuple(number for number in found.parcels if number in self.own.parcels.values()),
            guesses=tuple(guess.intent for guess in ranked),
            is_sure=any(guess.is_sure for guess in ranked),
        )
        trusted: Sequence[Intent] = {
            Fallback.STAFF: [*ABOUT_ORDERS, Intent.HELP, Intent.HUMAN],
            Fallback.SMALL_MODEL: [Intent.ORDER_STATUS, Intent.REFUND_STATUS, Intent.HELP],
        }.get(self.fallback, [])
        if trusted:  # they only steer a small model or a draft, and open no ticket by themselves
            request = replace(request, claims=self.claims(text))
        if request.likely not in trusted:
            return request
        return replace(
            request,
            intent=request.likely,
            is_guess=self.fallback is Fallback.SMALL_MODEL,
        )

    def is_filler(self, text: str, *lists: str, items: bool = False) -> bool:
        """Returns whether the text holds only numbers, filler, these lists' phrases and `items`."""
        if len(text) > LONGEST_PLAIN:
            return False
        extra = [*listed(self.language, *lists), *self._item_phrases() * items]
        return is_filler(text, [*extra, *self._numbers_and_details(text)])

    def names_an_item(self, text: str) -> bool:
        return Phrases(*self._item_phrases()).found_in(words(text))

    def claims(self, text: str) -> tuple[Claim, ...]:
        if not says(text, self.language, "not_received"):
            return ()
        disputes = says(text, self.language, "marked_delivered")
        return (Claim.DISPUTES_DELIVERY if disputes else Claim.NOT_RECEIVED,)

    def _parts(self, text: str, extra: Sequence[str] = ()) -> Sequence[Part]:
        if len(text) > LONGEST_PLAIN:  # then only an example of the shop's own can match
            return plain_requests(text, examples=self.examples)
        # A guest's postcode is no order number, and belongs to each of the requests.
        details = "".join(f"\n{found[0]}" for found in DETAIL.finditer(text))
        rest = DETAIL.sub("", text) if self.own.is_guest else text
        place = ordinal(rest, self.language)
        extra = [*extra, *self._numbers_and_details(rest), *(place[1] if place else ())]
        parts = plain_requests(rest, extra, self.examples)
        return parts if rest == text else [replace(p, text=p.text + details) for p in parts]

    def _requests(self, parts: Sequence[Part]) -> list[Request]:
        has_model = self.fallback in (Fallback.MODEL, Fallback.SMALL_MODEL)
        plainness = [part.is_plain for part in parts]
        if not any(plainness) or (has_model and not all(plainness)):
            return []
        requests: list[Request] = []
        for part in parts:
            found = find_mentions(part.text, self.own)
            if not part.is_plain:
                requests.append(self.open_request(part.text))
            elif part.intent in CHANGES and self._has_loose_number(found):
                return []  # such as the count in "cancel 1 from order 125"
            else:
                earlier = requests[-1].orders if requests and part.intent in ABOUT_ORDERS else ()
                orders = found.orders or self._listed_order(part.text) or earlier
                claims = self.claims(part.text) if part.intent is Intent.ORDER_STATUS else ()
                request = Request(part.intent, part.text, orders, found.parcels, claims)
                requests.append(
                    _with_guest_detail(request, found) if self.own.is_guest else request
                )
        return requests

    def _with_details(self, text: str) -> list[Request]:
        """Parses a request that is plain apart from an item, a common reason or an address."""
        if len(text) > LONGEST_PLAIN:
            return []
        if address := find_address(text):
            return self._with_address(text, address)
        if self._reports_damage(text):
            return self._requests([Part(Intent.ITEM_PROBLEM, text, True)])
        rest, reason = self._without_reason(text)
        requests = self._requests(self._parts(rest)) if reason else []
        if not requests:
            extra = [*self._item_phrases(), *listed(self.language, "everything")]
            requests = self._requests(self._parts(rest, extra))
            if any(request.intent not in ABOUT_ITEMS for request in requests):
                return []  # "cancel the mug" must not cancel its whole order
        if reason and [r.intent for r in requests] not in ([Intent.CANCEL_ORDER], [Intent.RETURN]):
            return []
        return [replace(request, slots=Slots(reason=reason)) for request in requests]

    def _reports_damage(self, text: str) -> bool:
        """Returns whether the text says only that an item of theirs is damaged or faulty."""
        problems = phrases(self.language, "damaged", "faulty")
        said = words(find_mentions(text, self.own).rest)
        is_question = has_question_mark(text) or says(text, self.language, "question")
        if is_question or not problems.found_in(said):
            return False
        rest = phrases(self.language, "beside_problem").removed_from(problems.removed_from(said))
        return self.names_an_item(text) and self.is_filler(" ".join(rest), items=True)

    def _with_address(self, text: str, address: dict[str, str]) -> list[Request]:
        """Routes the text with a number in place of the address: "send order 125 to 0"."""
        typed = {word for value in address.values() for word in words(value)}
        starts = [
            text.find(value) for value in address.values() if len(value) > 2 and value in text
        ]
        ends = [found.end() for found in re.finditer(r"\w+", text) if set(words(found[0])) <= typed]
        head, tail = text[: min(starts, default=0)], text[max(ends, default=0) :]
        tail = " ".join(each for each in CLAUSE_END.split(tail) if not country_code(each))
        found = find_mentions(f"{head} {tail}", self.own)
        asked = [part.intent for part in self._parts(f"{head} 0 {tail}") if part.is_plain]
        if asked != [Intent.CHANGE_ADDRESS] or len(found.orders) > 1:
            return []
        slots = Slots(address=Address(**address))
        return [Request(Intent.CHANGE_ADDRESS, f"{head} {tail}", found.orders, slots=slots)]

    def _without_reason(self, text: str) -> tuple[str, str]:
        """Returns the text without the clauses that only give a reason, and that reason."""
        kept, reasons = [], []
        for clause in CLAUSE_END.split(text):
            starts = [0, *(found.start() for found in re.finditer(BECAUSE, clause, re.IGNORECASE))]
            start = next((at for at in starts if self._is_reason(clause[at:])), len(clause))
            kept.append(clause[:start])
            reasons.append(re.sub(f"(?i)^{BECAUSE}", "", clause[start:].strip()).strip())
        reason = ", ".join(filter(None, reasons))
        return ", ".join(kept) if reason else text, reason

    def _is_reason(self, text: str) -> bool:
        rest = words_without(text, self.language, *REASONS, "because", "neutral", "beside_reason")
        return says(text, self.language, *REASONS) and not rest

    def _listed_order(self, text: str) -> tuple[str, ...]:
        place = ordinal(text, self.language)
        return tuple(self.listed_orders[place[0] : place[0] + 1]) if place else ()

    def _has_loose_number(self, found: Mentions) -> bool:
        rest = EMAIL.sub("", found.rest)
        has_detail = read_details(rest, (), asked=False) or ordinal(rest, self.language)
        return bool(re.search(r"\d", rest)) and not has_detail

    def _item_phrases(self) -> list[str]:
        return item_phrases(self.own.item_names()) if self.fallback is not Fallback.MODEL else []

    def _numbers_and_details(self, text: str) -> list[str]:
        """Returns numbers that hold letters, and a guest's postcode or phone with its label."""
        found, details = find_mentions(text, self.own), read_details(text, (), asked=False)
        typed = [each for each in found.typed if re.search("[A-Za-z]", each)]
        given = [*filter(None, [details.phone, details.postcode])]
        return [*typed, *given, *(listed(self.language, "detail_words") if given else ())]


def _with_guest_detail(request: Request, found: Mentions) -> Request:
    """Treats the second number in a guest's "order 125, 97201" as a postcode or phone."""
    lengths = {len(number) for number in found.labelled}
    orders = tuple(number for number in request.orders if len(number) in lengths)
    if not orders or orders == request.orders:
        return request
    return replace(request, orders=orders, answers=(Answer(Question.DETAILS, request.text),))


def first_mail(subject: str, text: str, parser: RequestParser) -> Sequence[Request]:
    """Parses a first mail. Its subject is parsed apart, as "A question" would hide a request."""
    asked = parser.requests(text) if text else []
    return with_subject(asked, subject, parser) if subject else asked


def with_subject(
    asked: Sequence[Request], subject: str, parser: RequestParser
) -> Sequence[Request]:
    """Combines the requests of a mail's body with its subject, which may ask or name an order."""
    titled = parser.requests(subject)
    if all(request.likely in SMALL_TALK and not request.orders for request in titled):
        return asked or titled
    if all(request.intent in SMALL_TALK for request in asked):
        return titled
    if all(request.intent is Intent.OPEN for request in asked):
        return parser.requests("\n".join([subject, *(request.text for request in asked)]))
    named = find_mentions(subject, parser.own)
    return [
        replace(request, orders=named.orders, parcels=named.parcels)
        if request.intent in ABOUT_ORDERS and not (request.orders or request.parcels)
        else request
        for request in asked
    ]


def raises_topic(text: str, topics: str, language: str) -> bool:
    """Returns whether the text raises a topic that the shop always wants a person to handle."""
    said = words_without(text, language, "not_a_topic")
    return _with_translations(topics).found_in(said)


@lru_cache(maxsize=1)
def _with_translations(topics: str) -> Phrases:
    """Returns the shop's topic words, with each pack's translations of the English ones."""
    own = Phrases(topics)
    translated = (pack_file(code, "dialogue").get("topics", {}) for code in codes())
    kept = [text for pack in translated for key, text in pack.items() if own.found_in([key])]
    return Phrases(topics, *spelled_out("\n".join(kept)))
