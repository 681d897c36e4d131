"""Prepares a step for `review/step.html`."""

import re
from functools import cached_property

from agent import models
from agent.core.facts import Passages
from agent.core.formats import words
from agent.core.run_summary import STOPS
from agent.core.steps import POSSIBLE_NOW, DecidedBy, Fault, Kind, Reply
from agent.review.fields import Field, fields, label
from orders.changes.kinds import KINDS

TITLES = {  # a tool that is not listed is shown by its name
    "get_order": "Look up the order",
    "list_orders": "List the customer's orders",
    "track_shipping": "Track the parcel",
    "search_help": "Search the help articles",
    "search_products": "Search the products",
    **{kind.tool: kind.tool_title for kind in KINDS if kind.tool},
    "resolve_change": "Act on the customer's yes or no",
    "send_action": "Send the action that the customer confirmed",
    "open_skill": "Open one of the shop's procedures or actions",
    "check_details": "Check the visitor's details",
    "send_code": "Email a code",
    "check_code": "Check the code",
    "calculate": "Work out a figure",
    "get_tickets": "List the customer's tickets",
    "create_ticket": "Open a ticket",
    "report_item_problem": "Report a problem with an item",
    "hand_off": "Hand over to a person",
    "leave_email": "Save the visitor's email address",
    "file_ticket": "File the ticket",
    "query_db": "Query the database",
    "plot_chart": "Draw the chart",
    "export_csv": "Prepare the download",
}
LONGEST_SUMMARY = 300
FINDINGS = {
    Kind.FOUND: "Found",
    Kind.EMPTY: "Nothing found",
    Kind.ERROR: "Error",
    Kind.DENIED: "Refused",
}


class TraceStep:
    def __init__(self, row: models.Step, price: models.ModelPrice | None = None) -> None:
        self.row, self.step = row, row.load()
        self.number = row.index + 1
        self.cost = format_cost(row, price)
        observation = self.step.observation
        self.summary = observation.summary if observation else ""
        self.fact = observation.fact if observation else None

    @property
    def title(self) -> str:
        match move := self.step.decision.move:
            case Reply():
                return "Reply, not sent" if self.step.failed else "Reply"
            case Fault():
                return "No usable answer"
        return TITLES.get(move.tool) or label(move.tool)

    @property
    def decider(self) -> str:
        is_model = self.step.decision.by is DecidedBy.MODEL
        return self.row.decider if is_model else words(self.row.decider)

    @property
    def decided_by(self) -> str:
        if self.step.is_look_ahead:
            return "Code: fetched in advance for the model"
        return f"{self.row.get_decided_by_display()}: {self.decider}"

    @property
    def alert(self) -> str:
        """The label of the step's red warning, or an empty string."""
        if self.step.decision.by is DecidedBy.GUARD and self.row.decider in STOPS:
            return "Hit a limit"
        return self.finding if self.step.failed else ""

    @property
    def cause(self) -> str:
        """The reason for the alert, without the list of possible actions meant for the model."""
        told = self.summary if self.step.failed else self.row.reasoning
        return told.partition(POSSIBLE_NOW)[0]

    @property
    def finding(self) -> str:
        if self.step.observation is None:
            return ""
        if self.row.state_update.startswith("Done:"):
            return "Done"
        return "Failed the check" if self.reply else FINDINGS[self.step.observation.kind]

    @property
    def is_long(self) -> bool:
        """Whether the observation is shortened in the row and shown in full under it."""
        return len(self.summary) > LONGEST_SUMMARY and not self.step.failed

    @property
    def reply(self) -> str:
        return move.whole_text if isinstance(move := self.step.decision.move, Reply) else ""

    @property
    def arguments(self) -> list[Field]:
        return fields(self.step.action.arguments) if self.step.action else []

    @cached_property
    def data(self) -> list[Field]:
        return fields(self.row.fact or {})

    @property
    def articles(self) -> dict[int, str]:
        passages = self.fact.passages if isinstance(self.fact, Passages) else ()
        return {each.article: each.title for each in passages if each.article}

    @property
    def updates(self) -> list[str]:
        """Splits the state update into what is known, unknown and unverified, and its skills."""
        parts = "Unknown|Unverified|Procedures given|Following|Action"
        return re.split(rf"(?<=\.) (?=(?:{parts}): )", self.row.state_update)


def format_cost(used: models.Run | models.Step, price: models.ModelPrice | None) -> str:
    """Prices the tokens used, with enough decimals that a fraction of a cent is not zero."""
    if price is None:
        return ""
    amount = price.cost(used.input_tokens, used.output_tokens)
    places = max(2, 1 - amount.adjusted()) if amount else 2
    return f"{amount:,.{places}f} {price.currency}"
