"""What a run sets out to do, and for whom."""

from dataclasses import dataclass
from enum import StrEnum, auto

from agent.core.facts import TicketFact


class Intent(StrEnum):
    ORDER_STATUS = auto()
    CANCEL_ORDER = auto()
    CHANGE_ADDRESS = auto()
    RETURN = auto()
    REFUND_STATUS = auto()
    HUMAN = auto()
    HELP = auto()
    GREETING = auto()
    THANKS = auto()
    OPEN = auto()  # the router was not sure

    @property
    def route(self) -> str:
        """The coarser name that the API reports."""
        match self:
            case Intent.REFUND_STATUS:
                return "return"
            case Intent.GREETING | Intent.THANKS:
                return "small_talk"
        return self.value


class Claim(StrEnum):
    """Something that the customer says and that no record can confirm."""

    NOT_RECEIVED = auto()
    DISPUTES_DELIVERY = auto()  # they know that it is marked as delivered, and do not have it


@dataclass(frozen=True)
class Request:
    """One thing that the customer asks for."""

    intent: Intent
    text: str
    orders: tuple[str, ...] = ()
    parcels: tuple[str, ...] = ()
    claims: tuple[Claim, ...] = ()
    answers: tuple[str, ...] = ()  # what they added when we asked, oldest first


@dataclass(frozen=True)
class Principal:
    """Whose records a run may read. It comes from the channel, never from a decider."""

    customer_id: int | None = None

    @property
    def level(self) -> str:
        return "verified" if self.customer_id else "anonymous"


@dataclass(frozen=True)
class Line:
    author: str
    text: str


@dataclass(frozen=True)
class Goal:
    text: str  # all that the customer has written since the last reply
    requests: tuple[Request, ...] = ()
    language: str = "en"
    earlier: tuple[Line, ...] = ()  # the end of the conversation before that
    recalled_orders: tuple[str, ...] = ()  # what the last reply was about
    inherited: tuple[TicketFact, ...] = ()  # effects of superseded runs, still to be reported

    @property
    def route(self) -> str:
        return self.requests[0].intent.route if self.requests else Intent.OPEN.route
