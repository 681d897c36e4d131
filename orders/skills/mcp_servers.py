"""Lists an MCP server's tools, and reads each one's JSON Schema into an action's inputs."""

import re
from datetime import datetime
from typing import Any

from django.db import transaction
from django.utils import timezone
from pydantic import BaseModel, ValidationError

from config.lib import http
from orders.models import McpServer, Skill, SkillVersion
from orders.skills import answers, versions
from orders.skills.inputs import LARGEST_NUMBER, Input

LISTING_BYTES, LISTING_SECONDS = 2_000_000, 15
MOST_ARGUMENTS = 30
PLAIN = ("string", "integer", "number", "boolean")
# Arguments that say whose data is meant, by their names in snake case, and what code fills in.
# Where Deskhand has no such value, the manager has to choose.
IDENTITIES = {
    r"(.*_)?e?_?mail(_?address)?": "customer.email",
    r"(.*_)?order(_?(id|number|no|num|name|ref|reference))?": "order.number",
    r"(.*_)?(phone|mobile|telephone)(_?number)?": "order.phone",
    r"(customer|full)_name": "customer.name",
    r"(.*_)?(customer|user|account|member|subscriber|client|contact|username|login)": "",
    r"(.*_)?(customer|user|account|member|subscriber|client)_?(id|name|number|no|ref|key)": "",
    r"(.*_)?(id|uid|uuid|gid)": "",
}


class Argument(BaseModel):
    name: str
    input: Input  # for when the customer gives it

    @property
    def input_name(self) -> str:
        return snake_case(self.name)

    @property
    def identity(self) -> str | None:
        """The placeholder for whom it names, "" if there is none, or None if it names nobody."""
        if self.input.type == "boolean" or self.input.choices:
            return None
        found = (v for pattern, v in IDENTITIES.items() if re.fullmatch(pattern, self.input_name))
        return next(found, None)


class ListedTool(BaseModel):
    """A tool as its server describes it. None of this reaches a model until a manager saves it."""

    name: str
    description: str
    says_it_reads: bool
    arguments: list[Argument] = []
    left_out: dict[str, str] = {}  # why each optional argument cannot be offered
    refusal: str = ""
    changed_at: datetime | None = None  # when a listing last differed from the one before


class UnusableArgument(ValueError):
    """The message completes a sentence about an argument."""


def refresh(server: McpServer) -> None:
    """Stores the tools that the server lists now, or why it does not. No action changes."""
    from orders.skills.mcp_client import Connection

    try:
        connection = Connection(
            server, seconds=LISTING_SECONDS, max_bytes=LISTING_BYTES, public_only=True
        )
        listed = connection.list_tools()
    except http.RemoteError as fault:
        server.fault = str(fault)
    else:
        now, known = timezone.now(), {each.name: each for each in tools_of(server)}
        server.fault, server.listed_at, server.tools = "", now, []
        for each in listed:
            said = [each.name, each.description or "", each.input_schema]
            name, description, schema = answers.masked(said, connection.secrets)
            hint = bool(each.annotations and each.annotations.read_only_hint)
            tool = read_tool(name, description, schema, hint)
            if before := known.get(name):
                tool.changed_at = before.changed_at
                if tool.model_dump() != before.model_dump():
                    tool.changed_at = now
            server.tools.append(tool.model_dump(mode="json"))
    server.save(update_fields=["tools", "listed_at", "fault"])


def tools_of(server: McpServer) -> list[ListedTool]:
    return [ListedTool.model_validate(each) for each in server.tools]


def actions_of(server: McpServer) -> dict[str, list[SkillVersion]]:
    """Returns the current version of each action that calls the server, by the tool's name."""
    found: dict[str, list[SkillVersion]] = {}
    current = versions.in_use(with_drafts=True).filter(definition__mcp__server=server.url)
    for version in current.select_related("skill"):
        found.setdefault(version.definition["mcp"]["tool"], []).append(version)
    return found


@transaction.atomic
def disconnect(server: McpServer) -> None:
    for skill in Skill.objects.filter(live__definition__mcp__server=server.url):
        versions.switch_off(skill)
    server.delete()


def read_tool(
    name: str, description: str, schema: dict[str, Any], says_it_reads: bool
) -> ListedTool:
    """Returns the tool with its arguments as inputs, or with the reason that it cannot be used."""
    tool = ListedTool(name=name, description=description, says_it_reads=says_it_reads)
    properties, required = schema.get("properties") or {}, schema.get("required") or []
    is_plain = isinstance(properties, dict) and isinstance(required, list)
    if not is_plain or schema.keys() & {"anyOf", "oneOf", "allOf", "$ref"}:
        tool.refusal = "Its arguments are not one plain list of names."
    elif len(properties) > MOST_ARGUMENTS:
        tool.refusal = f"It has more than {MOST_ARGUMENTS} arguments."
    elif any(each not in [*properties] for each in required):
        tool.refusal = "It requires an argument that it does not describe."
    else:
        for key, each in properties.items():
            try:
                rules = _input(_resolved(each, schema), key in required)
                tool.arguments.append(Argument(name=key, input=rules))
            except UnusableArgument as why:
                if key in required:
                    tool.refusal = tool.refusal or f"It requires {key}, which {why}."
                else:
                    tool.left_out[key] = str(why)
    return tool


def snake_case(name: str) -> str:
    words = re.findall(r"[a-z0-9]+", re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", name).lower())
    return "_".join(words).lstrip("0123456789_")[:40] or "value"


def _resolved(field: Any, schema: dict[str, Any]) -> dict[str, Any]:
    """Unwraps "this or null" and a reference within the schema, as the SDKs write them."""
    for _ in range(5):
        match field:
            case (
                {"anyOf": [dict(inner), {"type": "null"}], **rest}
                | {"anyOf": [{"type": "null"}, dict(inner)], **rest}
                | {"allOf": [dict(inner)], **rest}
            ):
                field = inner | rest
            case {"type": [kind, "null"] | ["null", kind] | [kind]}:
                field = field | {"type": kind}
            case {"$ref": str(path), **rest} if path.startswith("#/"):
                target: Any = schema
                for part in path.split("/")[1:]:
                    target = target.get(part) if isinstance(target, dict) else None
                field = target | rest if isinstance(target, dict) else None
            case dict():
                return field
    raise UnusableArgument("has no type that Deskhand can read")


def _input(field: dict[str, Any], is_required: bool) -> Input:
    kind = field.get("type")
    if kind in ("array", "object"):
        raise UnusableArgument("is a list" if kind == "array" else "is an object")
    if kind not in PLAIN:
        raise UnusableArgument("has no single type")
    rules = {
        "type": "date" if (kind, field.get("format")) == ("string", "date") else kind,
        "required": is_required,
        "description": " ".join(str(field.get("description") or "").split())[:300],
    }
    if isinstance(choices := [field["const"]] if "const" in field else field.get("enum"), list):
        rules["choices"] = [str(each) for each in choices if each is not None]
    for limit, step in (("minimum", 1), ("maximum", -1)) if kind in ("integer", "number") else ():
        value, strict = field.get(limit), field.get(f"exclusive{limit.capitalize()}")
        if value is None and type(strict) in (int, float):
            value = strict + step * (kind == "integer")
        if isinstance(value, int | float) and abs(value) < LARGEST_NUMBER:
            rules[limit] = value
    try:
        return Input.model_validate(rules)
    except ValidationError:
        raise UnusableArgument(
            "has more choices, or other limits, than an input can have"
        ) from None
