"""Defines a tool as a typed function with a docstring, and derives its schema from those."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Annotated, Any, get_args, get_origin, get_type_hints

from django.utils.functional import Promise
from pydantic import BaseModel, ConfigDict, Field, create_model

from agent.core.state import State
from agent.core.steps import Observation
from agent.tools.references import Reference
from tickets.models import Conversation, Ticket


@dataclass(frozen=True)
class Context:
    """A tool's first parameter. The dispatcher passes it, and no model sees or sets it."""

    state: State
    subject: Conversation | Ticket | None
    now: datetime

    @property
    def conversation(self) -> Conversation:
        assert isinstance(self.subject, Conversation), "This tool needs a conversation."
        return self.subject


def no_objection(state: State) -> str | None:
    return None


@dataclass(frozen=True)
class Tool:
    function: Callable[..., Observation]
    progress: str | Promise  # what the customer sees once it has run
    writes: bool  # if so, it runs inside its step's transaction and must not use the network
    objection: Callable[[State], str | None]  # returns why it cannot run now, or None
    lookup: bool = False  # whether an order that was only looked up is enough for it
    hidden: bool = False  # only code decides on it, so no model is told of it
    finer: tuple[str, ...] = ()  # optional parameters that a small model is not told of
    takes_reply: bool = False  # it proposes a change, so a model may write its reply in the call
    is_action: bool = False  # one of the shop's own, so it is listed only while it is on offer

    @property
    def name(self) -> str:
        return self.function.__name__

    @cached_property
    def description(self) -> str:
        return " ".join((self.function.__doc__ or "").split())

    @cached_property
    def _parameters(self) -> Mapping[str, tuple[Any, Any]]:
        hints = get_type_hints(self.function, include_extras=True)
        _context, *parameters = inspect.signature(self.function).parameters.values()
        return {
            p.name: (hints[p.name], ... if p.default is p.empty else p.default) for p in parameters
        }

    @cached_property
    def references(self) -> Mapping[str, Reference]:
        """Returns the parameters that name one of the customer's records."""
        return {
            name: mark
            for name, (hint, _) in self._parameters.items()
            if get_origin(hint) is Annotated
            for mark in get_args(hint)
            if isinstance(mark, Reference)
        }

    @cached_property
    def arguments(self) -> type[BaseModel]:
        fields: dict[str, Any] = dict(self._parameters)
        for name, reference in self.references.items():
            described = Field(min_length=1, max_length=200, description=f"The {reference.noun}")
            fields[name] = (str, described)
        config = ConfigDict(extra="forbid", coerce_numbers_to_str=True, str_strip_whitespace=True)
        return create_model(self.name, __config__=config, **fields)

    @cached_property
    def schema(self) -> Mapping[str, Any]:
        schema = self.arguments.model_json_schema()
        return {
            "type": "object",
            "properties": {
                name: _written_out(rules, schema.get("$defs", {}))
                for name, rules in schema["properties"].items()
            },
            "required": schema.get("required", []),
            "additionalProperties": False,
        }

    @cached_property
    def basic_parameters(self) -> Mapping[str, Any]:
        return {k: rules for k, rules in self.schema["properties"].items() if k not in self.finer}


def _written_out(rules: Mapping[str, Any], definitions: Mapping[str, Any]) -> dict[str, Any]:
    """Inlines each `$ref`, such as an enum's, since not every model server follows one."""
    if "$ref" in rules:
        name = rules["$ref"].rpartition("/")[2]
        rules = {**definitions.get(name, {}), **rules}  # inside itself, a type is left open
        definitions = {key: each for key, each in definitions.items() if key != name}
    written = {key: rule for key, rule in rules.items() if key not in ("$ref", "title")}
    for key, rule in written.items():
        if key in ("items", "additionalProperties", "propertyNames") and isinstance(rule, dict):
            written[key] = _written_out(rule, definitions)
        elif key in ("anyOf", "oneOf", "allOf", "prefixItems"):
            written[key] = [_written_out(each, definitions) for each in rule]
        elif key == "properties":
            written[key] = {field: _written_out(each, definitions) for field, each in rule.items()}
    return written


def tool(
    *,
    progress: str | Promise,
    writes: bool = False,
    objection: Callable[[State], str | None] = no_objection,
    lookup: bool = False,
    hidden: bool = False,
    finer: tuple[str, ...] = (),
) -> Callable[[Callable[..., Observation]], Tool]:
    return lambda function: Tool(function, progress, writes, objection, lookup, hidden, finer)
