"""The input of a run: the customer's parsed requests, and the conversation's context."""

from dataclasses import dataclass, replace
from enum import StrEnum, auto
from typing import Any, Self

from agent.core.facts import Address, Effect, Fact
from agent.core.skills import OfferedSkill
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
    OPEN = auto()  # code did not understand every word of the message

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
    """The question that a reply asked, which decides how the next message is parsed."""

    ORDER = auto()
    DETAILS = auto()
    CODE = auto()
    ADDRESS = auto()
    ITEMS = auto()
    REASON = auto()
    WANTED = auto()  # the replacement, in an exchange
    PROBLEM = auto()
    REMEDY = auto()  # for a claim: a replacement or a refund
    EDIT = auto()
    QUANTITY = auto()
    INPUTS = auto()  # of one of the shop's own actions
    CONFIRMATION = auto()
    EMAIL = auto()
    FREE = auto()  # a model's own question


@dataclass(frozen=True)
class Answer:
    question: Question
    text: str


@dataclass(frozen=True)
class Slots:
    """The details that the customer has given so far, by button, form or typed text."""

    items: tuple[str, ...] = ()  # a SKU or name for each unit
    reason: str = ""
    resolution: str = ""
    wanted: str = ""  # as typed: the replacement in an exchange, or the change in an order edit
    replacements: tuple[str, ...] = ()  # the variant that was chosen for each of `items`
    removed: tuple[str, ...] = ()  # the units that an edit takes off
    added: tuple[str, ...] = ()
    quantity: str = ""  # as typed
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
    asked: Question | None = None  # our last question about this request
    answers: tuple[Answer, ...] = ()  # oldest first
    change: str = ""  # the key of the change that was proposed for it
    consent: bool | None = None  # the customer's yes or no to that change, as parsed by code
    slots: Slots = Slots()
    guesses: tuple[Intent, ...] = ()  # an open request's possible intents, likeliest first
    is_sure: bool = False  # the classifier is sure of the first guess
    is_guess: bool = False  # the intent only guides a small model, and no playbook replies
    procedure: str = ""  # the name of the shop's own procedure that the customer chose
    action: str = ""  # and of its own action
    inputs: tuple[tuple[str, str], ...] | None = None  # for that action, by name and as typed

    @property
    def likely(self) -> Intent:
        return self.guesses[0] if self.is_sure else self.intent

    def with_slots(self, **slots: Any) -> Self:
        return replace(self, slots=replace(self.slots, **slots))

    def for_skill(self, skill: OfferedSkill) -> Self:
        chosen = replace(self, intent=Intent.OPEN, asked=None, inputs=None)
        if skill.is_procedure:
            return replace(chosen, procedure=skill.name, action="")
        return replace(chosen, action=skill.name)

    def said(self, *questions: Question) -> list[str]:
        """Returns the answers to these questions, newest first, and then the request's text."""
        return [
            *(each.text for each in self.answers[::-1] if each.question in questions),
            self.text,
        ]

    def answer_to(self, question: Question) -> str:
        return next((each.text for each in self.answers[::-1] if each.question is question), "")


@dataclass(frozen=True)
class ChangeTraits:
    """Describes a kind of change to the core, which cannot import the kind's class.

    The defaults suit any kind that has no playbook and no words in the language packs.
    """

    intent: Intent = Intent.OPEN
    is_proposed: bool = True  # if not, the customer reports it and staff decide
    lists_chosen_items: bool = True  # if not, its items also hold lines that are only removed
    claims_if_requested: tuple[str, ...] = ()  # the claims that a model's reply may then make
    claims_if_done: tuple[str, ...] = ()
    trouble_if_refused: Trouble | None = None  # it gets a ticket once the order has arrived


TRAITS = {
    "cancellation": ChangeTraits(Intent.CANCEL_ORDER, claims_if_done=("cancelled",)),
    "address": ChangeTraits(Intent.CHANGE_ADDRESS, claims_if_done=("address_changed",)),
    "edit": ChangeTraits(Intent.EDIT_ORDER, lists_chosen_items=False),
    "claim": ChangeTraits(Intent.ITEM_PROBLEM, is_proposed=False),
    "return": ChangeTraits(
        Intent.RETURN,
        claims_if_requested=("return_started",),
        claims_if_done=("return_started",),
        trouble_if_refused=Trouble.RETURN_REFUSED,
    ),
}
CHANGES: dict[Intent, str] = {
    each.intent: kind
    for kind, each in TRAITS.items()
    if each.is_proposed and each.intent is not Intent.OPEN
}


def traits_of(kind: str) -> ChangeTraits:
    return TRAITS.get(kind, ChangeTraits())


@dataclass(frozen=True)
class Line:
    author: str
    text: str


@dataclass(frozen=True)
class MemoryEntry:
    """An observation from an earlier turn, or a summary of the shop's policy."""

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
    as_staff: bool = False  # staff asked for the draft, and `earlier` is the whole conversation
    for_translation: bool = False  # `language` is then the staff's, and not the customer's
    by_mail: bool = False  # mail can be forged, so it proves no identity and confirms no change
    awaits_person: bool = False  # an earlier turn asked for a person, who has not come yet
    earlier: tuple[Line, ...] = ()  # the last messages before `text`
    memory: tuple[MemoryEntry, ...] = ()  # oldest first
    recalled_orders: tuple[str, ...] = ()  # the orders that the last reply was about
    recalled_article: str = ""  # the title of the article that the last reply quoted
    recalled_product: str = ""  # the product that the last reply was about, with its options
    has_catalogue: bool = False  # this and the next are found out only if a request is open
    names_product: bool = False  # a word of the message is in the catalogue
    paused: tuple[Request, ...] = ()  # requests left waiting, as our last question got no answer
    open_tickets: tuple[str, ...] = ()  # the numbers of this conversation's open tickets
    is_foreign: bool = False  # the customer writes a language that has no pack
    inherited: tuple[Effect, ...] = ()  # effects of superseded runs, still to be reported
    skills: tuple[int, ...] = ()  # the versions of the shop's actions and procedures within reach
    offered: tuple[OfferedSkill, ...] = ()  # those on offer, with the best fit first
    index: tuple[str, ...] = ()  # the names of the others, which a model may open

    @property
    def procedures(self) -> list[OfferedSkill]:
        return [each for each in self.offered if each.is_procedure]

    def skill(self, name: str, *, is_procedure: bool = False) -> OfferedSkill | None:
        return next((each for each in self.offered if each.key == (is_procedure, name)), None)

    @property
    def closed_proposal(self) -> bool:
        """Whether the last reply proposed a change, and the answer was neither yes nor no."""
        return any(request.asked is Question.CONFIRMATION for request in self.paused[:1])

    @property
    def route(self) -> str:
        return self.requests[0].intent.route if self.requests else Intent.OPEN.route
