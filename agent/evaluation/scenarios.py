"""The scenario file format. docs/evaluation.md describes it."""

import re
from datetime import date, time
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import yaml
from django.core.exceptions import ValidationError as DjangoValidationError
from django.core.management import CommandError
from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    ValidationError,
    field_validator,
    model_validator,
)

from agent.core.facts import ItemFact
from agent.core.goal import Intent
from agent.core.steps import DecidedBy, Outcome
from config.lib.text_files import MEGABYTE, Unreadable, open_text
from orders.catalogue.records import ProductRecord
from orders.changes.kinds import get_kind
from orders.importers.jsonl import explain
from orders.models import ShopPolicy
from orders.numbers import order_key
from orders.records import Moment, Money, OrderRecord
from orders.skills.definitions import Action, Procedure
from orders.statuses import ChangeStatus, Progress
from tickets.models import Message, Ticket

SUFFIXES = (".yaml", ".yml", ".json")

Hours = Annotated[int, Field(ge=1, le=32_767)]


class Strict(BaseModel):
    """Rejects unknown fields, because a misspelt expectation could never fail."""

    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)


class HelpArticle(Strict):
    title: str
    body: str
    url: str = ""
    other_ways_to_ask: str = ""


class Shift(Strict):
    weekday: int = Field(ge=0, le=6)  # from Monday
    opens: time
    closes: time


class ShopInstructions(Strict):
    version: int = Field(1, ge=1)
    text: str


class EarlierChange(Strict):
    order: str
    kind: Annotated[str, AfterValidator(lambda name: get_kind(name).name)]
    status: ChangeStatus
    amount: Money | None = None
    address: str = ""
    items: list[ItemFact] = []
    resolution: str = Field("", max_length=20)
    problem: str = Field("", max_length=20)
    replacements: list[ItemFact] = []
    to_pay: Money | None = None
    to_get: Money | None = None
    fee: Money | None = None
    progress: Progress | None = None
    progress_on: date | None = None


class OpenTicket(Strict):
    order: str
    category: Ticket.Category


class ActionAnswer(Strict):
    """What one of the shop's own actions answers, if it is called with these inputs."""

    action: str
    inputs: dict[str, str] = {}
    order: str = ""
    status: int = 200  # 0 if no answer comes
    fields: dict[str, str] = {}


def _checked_as(shape: type[BaseModel]) -> AfterValidator:
    return AfterValidator(lambda fields: shape.model_validate(fields) and fields)


class Shop(Strict):
    demo: bool = False
    name: str = Field("", max_length=100)
    tone: str = Field("", max_length=200)  # empty for the default
    orders: list[OrderRecord] = []
    products: list[ProductRecord] = []
    changes: list[EarlierChange] = []
    tickets: list[OpenTicket] = []
    articles: list[HelpArticle] = []
    policy: dict[str, str | list[str]] = {}
    hours: list[Shift] = []
    holidays: list[date] = []
    answer_hours: dict[Literal["urgent", "high", "normal", "low"], Hours] = {}
    router_examples: dict[str, Intent] = {}
    instructions: ShopInstructions | None = None
    actions: list[Annotated[dict[str, Any], _checked_as(Action)]] = []
    procedures: list[Annotated[dict[str, Any], _checked_as(Procedure)]] = []
    action_answers: list[ActionAnswer] = []

    @field_validator("policy")
    @classmethod
    def _is_a_policy(cls, fields: dict[str, Any]) -> dict[str, Any]:
        try:
            ShopPolicy(**fields).clean_fields()
        except (TypeError, DjangoValidationError) as error:
            raise ValueError(str(error)) from error
        return fields

    @model_validator(mode="after")
    def _has_the_orders_named(self) -> Self:
        keys = {order_key(order.number) for order in self.orders}
        named = [each.order for each in self.changes] + [each.order for each in self.tickets]
        if missing := [number for number in named if order_key(number) not in keys]:
            raise ValueError(f"order {missing[0]} has a change or a ticket, but is not in `orders`")
        return self


class Line(Strict):
    author: Message.Author
    text: str


class Thread(Strict):
    sender: str = Field(min_length=1, max_length=254)
    subject: str = Field("", max_length=200)


class Turn(Strict):
    say: str = ""
    link: Literal["confirm", "decline"] | None = None  # the customer's answer to a mailed proposal
    staff: Literal["approve", "decline"] | None = None
    note: str = ""  # from staff, with their decision
    at: Moment | None = None
    before: list[Line] = []  # messages that got no run of their own
    meanwhile: list[OrderRecord] = []  # saved before the turn
    products: list[ProductRecord] = []  # and so are these

    route: str | None = None
    tools: list[str] | None = None
    uses: list[str] = []
    never_uses: list[str] = []
    outcome: Outcome | None = None
    written_by: DecidedBy | None = None
    says: list[re.Pattern[str]] = []
    never_says: list[re.Pattern[str]] = []
    includes: list[str] = []
    excludes: list[str] = []
    differs_from: str = ""
    never_gives_up: bool = False  # by handing off, or by offering suggestions


class Records(Strict):
    tickets: list[str] | None = None  # the order of each, or "" for none
    changes: list[str] | None = None  # each confirmed one, as "order kind status"
    orders: dict[str, dict[Literal["status", "address"], str]] = {}


class Scenario(Strict):
    name: str
    clock: Moment
    shop: Shop
    customer: str = ""
    email: Thread | None = None  # or it is a chat
    turns: Annotated[list[Turn], Field(min_length=1)]
    records: Records = Records()

    def given(self, **settings: Any) -> Self:
        """Returns a copy with these fields of its shop replaced."""
        shop = Shop.model_validate(as_data(self.shop) | settings)
        return self.model_copy(update={"shop": shop})


def as_data(part: BaseModel) -> dict[str, Any]:
    return part.model_dump(mode="json", exclude_unset=True, exclude_none=True)


def as_yaml(scenario: Scenario) -> str:
    return yaml.safe_dump({"scenarios": [as_data(scenario)]}, allow_unicode=True, sort_keys=False)


def load_scenarios(path: Path) -> list[Scenario]:
    files = sorted(f for f in path.rglob("*") if f.suffix in SUFFIXES) if path.is_dir() else [path]
    scenarios = [scenario for file in files for scenario in _load_file(file)]
    if not scenarios:
        raise CommandError(f"{path} holds no scenarios.")
    return scenarios


def _load_file(file: Path) -> list[Scenario]:
    content = _read(file)
    listed = content.pop("scenarios", None) if isinstance(content, dict) else None
    if not isinstance(listed, list) or not all(isinstance(each, dict) for each in listed):
        raise CommandError(f"{file}: expected a list of scenarios under `scenarios`.")
    scenarios = []
    for number, fields in enumerate(listed, start=1):
        try:
            scenarios.append(Scenario.model_validate(content | fields))
        except ValidationError as error:
            raise CommandError(f"{file}, scenario {number}: {'; '.join(explain(error))}") from error
    return scenarios


def _read(file: Path) -> Any:
    try:
        text = "".join(open_text(file, 10 * MEGABYTE).lines())
        # Every value stays text, or YAML would read `no` as false and order 0123 as 83.
        return yaml.load(text, yaml.BaseLoader)
    except Unreadable as error:
        raise CommandError(f"Cannot read {file}: {error}.") from error
    except yaml.YAMLError as error:
        raise CommandError(f"{file} is not YAML: {error}") from error
