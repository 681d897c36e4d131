"""What a run sets out to do, and for whom."""

from dataclasses import dataclass
from enum import StrEnum, auto

from agent.core.facts import Address, Effect, Fact
from orders.statuses import Trouble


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
    OPEN = auto()  # code cannot account for every word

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
    WANTED = auto()  # in an exchange
    PROBLEM = auto()
    EDIT = auto()
    CONFIRMATION = auto()
    EMAIL = auto()
    FREE = auto()  # a model's own question


@dataclass(frozen=True)
class Answer:
    question: Question
    text: str


@dataclass(frozen=True)
class Slots:
    """What the customer has chosen so far, by button, form or plain words."""

    items: tuple[str, ...] = ()  # a SKU or name for each unit
    reason: str = ""
    resolution: str = ""
    wanted: str = ""  # in an exchange or an edit
    address: Address | None = None
    problem: str = ""  # damaged, wrong, missing or faulty
    description: str = ""  # the customer's own words, for staff
    new_code: bool = False


@dataclass(frozen=True)
class Request:
    """One thing that the customer asks for. It stays open, across turns, until it is settled."""

    intent: Intent
    text: str
    orders: tuple[str, ...] = ()
    parcels: tuple[str, ...] = ()
    claims: tuple[Claim, ...] = ()
    asked: Question | None = None  # what we last asked about it
    answers: tuple[Answer, ...] = ()  # oldest first
    change: str = ""  # the key of the change that was proposed for it
    consent: bool | None = None  # to that change, as code read it from a plain yes or no
    slots: Slots = Slots()
    guesses: tuple[Intent, ...] = ()  # for an open request: what it may be, likeliest first
    is_sure: bool = False  # of the first guess
    is_guess: bool = False  # the intent only steers a small model, and no playbook speaks

    @property
    def likely(self) -> Intent:
        return self.guesses[0] if self.is_sure else self.intent

    def said(self, *questions: Question) -> list[str]:
        """The answers to these questions, newest first, and then the request itself."""
        return [
            *(each.text for each in self.answers[::-1] if each.question in questions),
            self.text,
        ]

    def answer_to(self, question: Question) -> str:
        return next((each.text for each in self.answers[::-1] if each.question is question), "")


@dataclass(frozen=True)
class ChangeTraits:
    """What the core knows about a kind of change, since it cannot import the kind's class.

    The defaults suit any kind that has no playbook and no words in the language packs.
    """

    intent: Intent = Intent.OPEN
    claims_if_requested: tuple[str, ...] = ()  # that the reply check then lets a model make
    claims_if_done: tuple[str, ...] = ()
    trouble_if_refused: Trouble | None = None  # which gets a ticket, once the order has arrived


TRAITS = {
    "cancellation": ChangeTraits(Intent.CANCEL_ORDER, claims_if_done=("cancelled",)),
    "address": ChangeTraits(Intent.CHANGE_ADDRESS, claims_if_done=("address_changed",)),
    "return": ChangeTraits(
        Intent.RETURN,
        claims_if_requested=("return_started",),
        claims_if_done=("return_started",),
        trouble_if_refused=Trouble.RETURN_REFUSED,
    ),
}
CHANGES: dict[Intent, str] = {
    each.intent: kind for kind, each in TRAITS.items() if each.intent is not Intent.OPEN
}


def traits_of(kind: str) -> ChangeTraits:
    return TRAITS.get(kind, ChangeTraits())


def intent_of(kind: str) -> Intent:
    return traits_of(kind).intent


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
    is_policy: bool = False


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
    recalled_article: str = ""  # the title of the one that it quoted
    paused: tuple[Request, ...] = ()  # the last reply asked about the first, and got no answer
    open_tickets: tuple[str, ...] = ()  # this conversation's
    is_foreign: bool = False  # the customer writes a language that has no pack
    inherited: tuple[Effect, ...] = ()  # effects of superseded runs, still to be reported

    @property
    def closed_proposal(self) -> bool:
        """The last reply proposed a change, and the answer was neither a yes nor a no."""
        return any(request.asked is Question.CONFIRMATION for request in self.paused[:1])

    @property
    def route(self) -> str:
        return self.requests[0].intent.route if self.requests else Intent.OPEN.route
