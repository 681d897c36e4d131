"""Parses a conversation's unanswered messages as answers, corrections or new requests."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from agent.core.goal import CHANGES, Answer, Intent, Question, Request
from agent.core.steps import Button, Outcome, Reply
from agent.deciders.parsing.answers import answered, corrected_proposal, numbered, pressed
from agent.deciders.parsing.consent import Consent, has_doubtful_sign, read_consent, withdraws
from agent.deciders.parsing.mentions import find_mentions
from agent.deciders.parsing.requests import ABOUT_ORDERS, SMALL_TALK, Fallback, RequestParser
from agent.deciders.router.rules import LONGEST_PLAIN
from agent.languages.phrases import has_question_mark, says
from agent.tools.identity import EMAIL, read_details
from orders.numbers import order_key, plain

MOST_REQUESTS = 8  # a message with more goes to a person, whole
MOST_CHARACTERS = 12_000  # unanswered messages that are longer in total go to a person too
ONE_ORDER_EACH = (*CHANGES, Intent.ITEM_PROBLEM)


@dataclass(frozen=True)
class ParsedTurn:
    requests: Sequence[Request]
    paused: Sequence[Request] = ()  # what our last reply asked about, if this is no answer to it
    is_answer: bool = False


@dataclass(frozen=True)
class ConversationParser:
    parser: RequestParser
    last: Reply  # our last reply, whose question is about the first of its waiting requests
    has_history: bool = False  # something other than small talk has been said
    by_model: bool = False  # a model wrote that reply
    is_second_showing: bool = False  # an earlier proposal was left unconfirmed
    wants_email: bool = False  # a guest waits for a person, and staff cannot reach them

    def read(self, messages: Sequence[str]) -> ParsedTurn:
        if not messages:  # staff have decided something, so a claim's remedy is not asked again
            return ParsedTurn(
                [each for each in self._waiting() if each.asked is not Question.REMEDY]
            )
        first, *later = messages
        if later and sum(map(len, messages)) > MOST_CHARACTERS:
            return ParsedTurn([Request(Intent.HUMAN, "\n".join(messages))])
        # Only the first was written with our last reply in view, so only it can answer.
        parsed = self._answer(first, later) or self._new(first)
        requests = list(parsed.requests)
        for text in later:
            requests = self._add_later_message(requests, text)
        if later:  # long text that was joined is read here, and not again for each message
            requests = [self.parser.open_request(r.text) if _is_unread(r) else r for r in requests]
        requests = [each for request in requests for each in _one_order_each(request)]
        requests = [each for each in requests if each.intent not in SMALL_TALK] or requests[-1:]
        if len(requests) > MOST_REQUESTS:
            requests = [Request(Intent.HUMAN, "\n".join(messages))]
        return replace(parsed, requests=requests)

    def _waiting(self) -> list[Request]:
        """Returns the requests that our last reply left open, without their proposals and codes.

        A proposal has to be made again, and a code is good for only one try.
        """
        return [
            replace(
                request,
                change="",
                answers=tuple(a for a in request.answers if a.question is not Question.CODE),
                slots=replace(request.slots, new_code=False),
            )
            for request in self.last.waiting
            if request.asked is not Question.FREE
        ]

    def _answer(self, text: str, later: Sequence[str]) -> ParsedTurn | None:
        asked, *others = self._waiting() or [Request(Intent.OPEN, "")]
        if asked.asked is Question.CONFIRMATION:
            request = self._to_proposal(asked, text, later)
        elif chosen := self._chosen(text):
            return ParsedTurn([*chosen, *(r for r in others if r not in chosen)], is_answer=True)
        elif asked.asked is None:
            return None
        elif self._withdraws(asked, text):
            return ParsedTurn(
                others or [Request(Intent.ASIDE, text, consent=False)], is_answer=True
            )
        else:
            request = answered(asked, text, self.last.form, self.parser)
        return ParsedTurn([request, *others], is_answer=True) if request else None

    def _to_proposal(self, request: Request, text: str, later: Sequence[str]) -> Request | None:
        """Parses the answer to a proposal. A yes counts if only another yes or thanks follows."""
        said = [self._consent(request, each) for each in (text, *later)]
        if Consent.NO in said:
            return replace(self.last.waiting[0], consent=False)
        if said[0] is None:
            return corrected_proposal(request, text, self.parser)
        stands = (
            consent or (not has_doubtful_sign(each) and self._is_small_talk(each))
            for consent, each in zip(said[1:], later, strict=True)
        )
        if not all(stands):
            return None
        if self.is_second_showing and Consent.YES not in said:
            return request  # without consent, so the proposal is shown again
        return replace(self.last.waiting[0], consent=True)

    def _consent(self, request: Request, text: str) -> Consent | None:
        if not has_doubtful_sign(text) and (button := pressed(text, self.last.buttons)):
            return Consent.YES if button == self.last.buttons[0] else Consent.NO
        return read_consent(text, self.parser.language, request)

    def _chosen(self, text: str) -> Sequence[Request]:
        """Returns the requests of the buttons that the text picks."""
        buttons, language = self.last.buttons, self.parser.language
        picked: list[Button] = list(filter(None, [pressed(text, buttons)]))
        if not picked and order_key(text) not in self.parser.own.orders:
            picked = numbered(text, buttons, language)
        for button in buttons if not picked else ():
            if button.takes_yes and read_consent(text, language, button.requests[0]) is Consent.YES:
                return button.requests
        chosen = [request for button in picked for request in button.requests]
        if len(picked) > 1 and len(chosen) == len(picked) and all(r.slots.items for r in chosen):
            items = tuple(item for request in chosen for item in request.slots.items)
            return [chosen[0].with_slots(items=items)]
        return chosen

    def _withdraws(self, request: Request, text: str) -> bool:
        """Returns whether the text drops the request. "I don't want it" may only be a reason."""
        language = self.parser.language
        if self.parser.fallback is not Fallback.MODEL and withdraws(text, language, request.intent):
            orders = find_mentions(text, self.parser.own).orders
            return not orders and not self.parser.names_an_item(text)
        is_reason = request.asked is Question.REASON and says(text, language, "reasons")
        return not is_reason and read_consent(text, language, request) is Consent.NO

    def _new(self, text: str) -> ParsedTurn:
        requests = self._requests(text)
        intents = {each.intent for each in requests}
        if self.wants_email and EMAIL.search(plain(text)) and self._leaves_email(text, requests):
            return ParsedTurn(
                [Request(Intent.HUMAN, text, answers=(Answer(Question.EMAIL, text),))]
            )
        waiting = self._waiting()
        asked = waiting[0].asked if waiting else None
        has_moved_on = not intents <= {Intent.OPEN, Intent.HELP, Intent.ASIDE, Intent.GREETING}
        if asked is Question.CODE:
            has_moved_on = not intents.isdisjoint([*CHANGES, Intent.HUMAN])
        if asked is Question.CONFIRMATION or not has_moved_on:
            return ParsedTurn(requests, paused=waiting)
        return ParsedTurn([*requests, *waiting[1:]])

    def _requests(self, text: str) -> list[Request]:
        requests = self.parser.plain_requests(text)
        if self.parser.fallback is Fallback.MODEL and any(self._needs_context(r) for r in requests):
            requests = []
        return requests or [self.parser.open_request(text)]

    def _needs_context(self, request: Request) -> bool:
        """Returns whether the request depends on earlier turns, as "cancel it" or "ok" can."""
        if request.intent in ABOUT_ORDERS:
            is_named = request.orders or request.parcels
            is_bare = self.by_model and self.parser.is_filler(request.text)
            return is_bare or (self.has_history and not is_named)
        has_asked = self.last.outcome is Outcome.NEEDS_INPUT or bool(self.last.buttons)
        return self.by_model and request.intent in (SMALL_TALK if has_asked else (Intent.ASIDE,))

    def _leaves_email(self, text: str, requests: Sequence[Request]) -> bool:
        is_about_orders = any(each.intent in ABOUT_ORDERS or each.orders for each in requests)
        return not is_about_orders and (self.parser.is_filler(text) or not has_question_mark(text))

    def _add_later_message(self, requests: list[Request], text: str) -> list[Request]:
        """Adds a message that arrived before we had answered the previous one."""
        *before, last = requests
        language = self.parser.language
        is_nudge = not any(map(str.isalnum, text))  # such as "??"
        if is_nudge or (self._is_small_talk(text) and not withdraws(text, language, last.intent)):
            is_no = read_consent(text, language) is Consent.NO
            if last.consent is not None or not is_no:
                return requests
        if last.consent is not None:
            is_consent = read_consent(text, language, last)
            return requests if is_consent else [*requests, *self.parser.requests(text)]
        if last.intent in ABOUT_ORDERS and self.parser.is_filler(text, "correction"):
            if read_details(text, last.orders, asked=False):
                return [*before, replace(last, text=f"{last.text}\n{text}")]
            if named := find_mentions(text, self.parser.own).orders:
                kept = () if says(text, language, "correction") else last.orders
                return [*before, replace(last, orders=tuple(dict.fromkeys([*kept, *named])))]
        asked = [each for each in self.parser.plain_requests(text) if each.intent not in SMALL_TALK]
        if asked and all(each.intent is not Intent.OPEN for each in (*requests, *asked)):
            return requests + asked
        # Words that code cannot account for may limit or undo what came before them.
        whole = "\n".join([*(each.text for each in requests if each.consent is None), text])
        kept_ones = [
            r for r in (*requests, *asked) if r.consent is not None or r.intent is Intent.HUMAN
        ]
        joined = Request(Intent.OPEN, whole)
        return [*kept_ones, joined if _is_unread(joined) else self.parser.open_request(whole)]

    def _is_small_talk(self, text: str) -> bool:
        requests = self.parser.plain_requests(text)
        is_doubt = says(text, self.parser.language, "doubt", "withdrawal")
        return bool(requests) and requests[0].intent in SMALL_TALK and not is_doubt


def _is_unread(request: Request) -> bool:
    return len(request.text) > LONGEST_PLAIN and request == Request(Intent.OPEN, request.text)


def _one_order_each(request: Request) -> list[Request]:
    if request.intent not in ONE_ORDER_EACH or len(request.orders) < 2:
        return [request]
    return [replace(request, orders=(number,)) for number in request.orders]
