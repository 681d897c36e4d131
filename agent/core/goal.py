"""What a run sets out to do, and for whom."""

from dataclasses import dataclass
from enum import StrEnum, auto

from agent.core.facts import Effect, Fact
from orders.statuses import ChangeKind

MOST_ASKS = 2  # of one question in a row


class Intent(StrEnum):
    ORDER_STATUS = auto()
    CANCEL_ORDER = auto()
    CHANGE_ADDRESS = auto()
    RETURN = auto()
    REFUND_STATUS = auto()
    ITEM_PROBLEM = auto()  # damaged, wrong, missing or faulty goods
    EDIT_ORDER = auto()
    ORDER_DETAILS = auto()  # what an order holds, what it cost and where it is going
    TICKET_STATUS = auto()
    HUMAN = auto()
    HELP = auto()
    GREETING = auto()
    THANKS = auto()
    ASIDE = auto()  # asks for nothing: "ok", "hmm", "one moment"
    OPEN = auto()  # the router was not sure

    @property
    def route(self) -> str:
        """The coarser name that the API reports."""
        match self:
            case Intent.REFUND_STATUS:
                return "return"
            case Intent.ORDER_DETAILS:
                return "order_status"
            case Intent.TICKET_STATUS:
                return "human"
            case Intent.GREETING | Intent.THANKS | Intent.ASIDE:
                return "small_talk"
        return self.value


class Claim(StrEnum):
    """Something that the customer says and that no record can confirm."""

    NOT_RECEIVED = auto()
    DISPUTES_DELIVERY = auto()  # they know that it is marked as delivered, and do not have it


class Question(StrEnum):
    """What a reply asked for, which tells us how to read the next message."""

    ORDER = auto()
    DETAILS = auto()
    CODE = auto()
    ADDRESS = auto()
    ITEMS = auto()
    REASON = auto()
    CONFIRMATION = auto()
    EMAIL = auto()
    FREE = auto()  # a model's own question


@dataclass(frozen=True)
class Answer:
    question: Question
    text: str


@dataclass(frozen=True)
class Request:
    """One thing that the customer asks for. It stays open, across turns, until it is settled."""

    intent: Intent
    text: str
    orders: tuple[str, ...] = ()
    parcels: tuple[str, ...] = ()
    claims: tuple[Claim, ...] = ()
    asked: Question | None = None  # what we last asked about it
    times_asked: int = 0  # that same question, with nothing to show for it
    answers: tuple[Answer, ...] = ()  # oldest first
    change: str = ""  # the key of the change that was proposed for it
    consent: bool | None = None  # to that change, as code read it from a plain yes or no

    def said(self, *questions: Question) -> list[str]:
        """The answers to these questions, newest first, and then the request itself."""
        return [
            *(each.text for each in self.answers[::-1] if each.question in questions),
            self.text,
        ]

    def answer_to(self, question: Question) -> str:
        return next((each.text for each in self.answers[::-1] if each.question is question), "")


CHANGES = {
    Intent.CANCEL_ORDER: ChangeKind.CANCELLATION,
    Intent.CHANGE_ADDRESS: ChangeKind.ADDRESS,
    Intent.RETURN: ChangeKind.RETURN,
}


def intent_of(kind: str) -> Intent:
    return next(intent for intent, change in CHANGES.items() if change == kind)


@dataclass(frozen=True)
class Line:
    author: str
    text: str


@dataclass(frozen=True)
class Recollection:
    """What an earlier turn observed, or what the shop's settings say."""

    summary: str
    fact: Fact | None = None
    minutes_ago: int = 0


@dataclass(frozen=True)
class Goal:
    text: str  # all that the customer has written since the last reply
    requests: tuple[Request, ...] = ()
    language: str = "en"
    draft: bool = False  # the reply is for staff to send, and nothing may be changed
    by_mail: bool = False  # then nothing that they write proves or confirms anything
    awaits_person: bool = False  # an earlier turn asked for one, and nobody has come yet
    earlier: tuple[Line, ...] = ()  # the end of the conversation before that
    memory: tuple[Recollection, ...] = ()  # oldest first
    recalled_orders: tuple[str, ...] = ()  # what the last reply was about
    inherited: tuple[Effect, ...] = ()  # effects of superseded runs, still to be reported

    @property
    def route(self) -> str:
        return self.requests[0].intent.route if self.requests else Intent.OPEN.route
