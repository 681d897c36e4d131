"""The scenario file format. docs/evaluation.md describes it."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal

import yaml
from django.core.exceptions import ValidationError as DjangoValidationError
from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from agent.core.steps import DecidedBy, Outcome
from orders.importers.jsonl import explain
from orders.importers.text_files import NOT_TEXT, UNDECODABLE, open_text
from orders.models import ShopPolicy
from orders.records import Moment, OrderRecord

SUFFIXES = (".yaml", ".yml", ".json")


class BadScenarios(Exception):
    pass


class Strict(BaseModel):
    """A misspelt expectation would otherwise be one that cannot fail."""

    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)


class HelpArticle(Strict):
    title: str
    body: str


class Shop(Strict):
    demo: bool = False
    orders: list[OrderRecord] = []
    articles: list[HelpArticle] = []
    policy: dict[str, str | list[str]] = {}

    @field_validator("policy")
    @classmethod
    def _is_a_policy(cls, fields: dict[str, Any]) -> dict[str, Any]:
        try:
            ShopPolicy(**fields).clean_fields()
        except (TypeError, DjangoValidationError) as error:
            raise ValueError(str(error)) from error
        return fields


class Turn(Strict):
    say: str = ""
    staff: Literal["approve", "decline"] | None = None
    meanwhile: list[OrderRecord] = []  # saved before the turn
    route: str | None = None
    tools: list[str] | None = None
    outcome: Outcome | None = None
    written_by: DecidedBy | None = None
    says: list[re.Pattern[str]] = []
    never_says: list[re.Pattern[str]] = []


class Records(Strict):
    tickets: list[str] | None = None  # the order of each, or "" for none
    changes: list[str] | None = None  # each confirmed one, as "order kind status"
    orders: dict[str, dict[Literal["status", "address"], str]] = {}


class Scenario(Strict):
    name: str
    clock: Moment
    shop: Shop
    customer: str = ""
    turns: Annotated[list[Turn], Field(min_length=1)]
    records: Records = Records()


def load_scenarios(path: Path) -> list[Scenario]:
    files = sorted(f for f in path.rglob("*") if f.suffix in SUFFIXES) if path.is_dir() else [path]
    scenarios = [scenario for file in files for scenario in _load_file(file)]
    if not scenarios:
        raise BadScenarios(f"{path} holds no scenarios.")
    return scenarios


def _load_file(file: Path) -> list[Scenario]:
    content = _read(file)
    listed = content.pop("scenarios", None) if isinstance(content, dict) else None
    if not isinstance(listed, list) or not all(isinstance(each, dict) for each in listed):
        raise BadScenarios(f"{file}: expected a list of scenarios under `scenarios`.")
    scenarios = []
    for number, fields in enumerate(listed, start=1):
        try:
            scenarios.append(Scenario.model_validate(content | fields))
        except ValidationError as error:
            raise BadScenarios(f"{file}, scenario {number}: {'; '.join(explain(error))}") from error
    return scenarios


def _read(file: Path) -> Any:
    try:
        with open_text(file) as opened:
            text = opened.read()
        if UNDECODABLE in text:
            raise BadScenarios(f"{file}: {NOT_TEXT}.")
        # Every value stays text, or YAML would read `no` as false and order 0123 as 83.
        return yaml.load(text, yaml.BaseLoader)
    except OSError as error:
        raise BadScenarios(f"Cannot read {file}: {error.strerror}.") from error
    except yaml.YAMLError as error:
        raise BadScenarios(f"{file} is not YAML: {error}") from error
