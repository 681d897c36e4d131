"""The shapes of an action and a procedure, whether they come from a file or a staff page."""

import json
import keyword
import re
from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Literal, Self
from urllib.parse import unquote, urlsplit

from django.conf import settings
from pydantic import (
    BaseModel,
    Field,
    JsonValue,
    ValidationInfo,
    field_validator,
    model_validator,
)

from orders.skills import placeholders
from orders.skills.inputs import Definition, Input, Title
from orders.skills.placeholders import RECORD_FIELDS, SECRET, BadValue, Value

NAME = r"^[a-z][a-z0-9_]{0,49}$"
Name = Annotated[str, Field(pattern=NAME)]

LONGEST_JSON, DEEPEST_JSON = 10_000, 10
STORED = {"is_stored": True}  # the context for reading a version that was checked when it was saved
BUILT_IN_TOOLS = frozenset({
    "calculate", "check_code", "check_details", "create_ticket", "file_ticket", "get_order",
    "get_tickets", "hand_off", "leave_email", "list_orders", "open_skill", "reply",
    "report_item_problem", "resolve_change", "search_help", "search_products", "send_action",
    "send_code", "track_shipping",
})  # fmt: skip
RESERVED_INPUTS = {"reason", "context", "order_id", "customer", "order", "secret"}
OWN_HEADERS = {"host", "content-length", "transfer-encoding", "connection", "idempotency-key"}


def taken_tool_names() -> set[str]:
    from orders.changes.kinds import KINDS  # the kind for actions imports this module

    own = {path.rpartition(".")[2] for path in settings.DESKHAND_TOOLS}
    return {*BUILT_IN_TOOLS, *(kind.tool for kind in KINDS), *own}


class HttpRequest(Definition):
    method: Literal["GET", "POST", "PUT", "PATCH", "DELETE"] = "GET"
    url: str = Field(max_length=2000)
    headers: dict[str, Annotated[str, Field(max_length=4000)]] = Field({}, max_length=20)
    body: JsonValue = Field(None, alias="json")

    @field_validator("method", mode="before")
    @classmethod
    def _in_capitals(cls, method: Any) -> Any:
        return method.strip().upper() if isinstance(method, str) else method

    @field_validator("url")
    @classmethod
    def has_a_fixed_origin(cls, text: str) -> str:
        try:
            url = urlsplit(text)
            is_whole = url.scheme in ("http", "https") and url.hostname and url.port != 0
        except ValueError:
            is_whole = False
        if not is_whole or re.search(r"[\s\\#]", text) or not text.isprintable():
            raise ValueError(
                "Give a whole address that starts with https:// or http://, with no space or #."
            )
        if not unquote(text).isprintable():
            raise ValueError("The address holds an encoded control character.")
        is_secret = re.compile(r"\{secret\.\w+\}").fullmatch  # a key may have no name
        keys = [pair.partition("=")[0] for pair in url.query.split("&") if not is_secret(pair)]
        if "{" in url.netloc or placeholders.names_in(keys):
            raise ValueError("A placeholder can only be in the path or in a value of the query.")
        return text

    @field_validator("headers")
    @classmethod
    def _are_valid_headers(cls, headers: dict[str, str]) -> dict[str, str]:
        for name, value in headers.items():
            if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_-]{0,59}", name):
                raise ValueError("A header's name holds only letters, digits, - and _.")
            if name.lower() in OWN_HEADERS:
                raise ValueError(f"Deskhand sets the {name} header itself.")
            if not value or not value.isprintable():
                raise ValueError(f"The {name} header needs a value, on one line.")
        return headers

    @field_validator("body")
    @classmethod
    def _can_be_sent(cls, body: JsonValue, info: ValidationInfo) -> JsonValue:
        # Most servers ignore a GET's body, and would answer as if no customer had been named.
        if body is not None and info.data.get("method") == "GET" and info.context != STORED:
            raise ValueError(
                "A GET request carries no data. Choose another method, or put the values at the "
                "end of the address, as in ?email={customer.email}"
            )
        return checked_json(body)

    @property
    def origin(self) -> str:
        url = urlsplit(self.url)
        return f"{url.scheme}://{url.netloc.rpartition('@')[2].lower()}"


def checked_json(template: JsonValue, depth: int = 0) -> JsonValue:
    if depth > DEEPEST_JSON:
        raise ValueError(f"It is nested more than {DEEPEST_JSON} deep.")
    if isinstance(template, dict) and placeholders.names_in([*template]):
        raise ValueError("A placeholder can be a value, and not a key.")
    if isinstance(template, dict | list):
        for each in template.values() if isinstance(template, dict) else template:
            checked_json(each, depth + 1)
    if not depth and len(json.dumps(template, ensure_ascii=False, allow_nan=False)) > LONGEST_JSON:
        raise ValueError(f"It is longer than {LONGEST_JSON:,} characters.")
    return template


class McpCall(Definition):
    server: str = Field(max_length=500)  # its address. Saving masks any key in it
    tool: str = Field(min_length=1, max_length=128)
    arguments: dict[str, JsonValue] = {}
    numbers: tuple[str, ...] = ()  # the arguments whose text is sent as a number
    token: str = Field("", exclude=True, repr=False)  # from a file. It is kept with the server

    @field_validator("server")
    @classmethod
    def _is_a_fixed_address(cls, text: str) -> str:
        if "{" in HttpRequest.has_a_fixed_origin(text):
            raise ValueError("A server's address cannot hold a placeholder.")
        return text

    @field_validator("tool", "token", mode="before")
    @classmethod
    def _is_one_word(cls, text: Any) -> Any:
        if isinstance(text, str) and not re.fullmatch("[!-~]{0,4000}", text.strip()):
            raise ValueError("It is too long, or holds a space or an unusual character.")
        return text

    @field_validator("arguments")
    @classmethod
    def _are_within_limits(cls, arguments: JsonValue) -> JsonValue:
        return checked_json(arguments)

    @model_validator(mode="after")
    def _numbers_are_arguments(self) -> Self:
        if not self.arguments.keys() >= {*self.numbers}:
            raise ValueError("Each name in `numbers` must be one of the arguments.")
        return self

    @property
    def as_request(self) -> HttpRequest:
        """What is filled in, checked and kept secret, in the terms of any other action."""
        return HttpRequest.model_construct(method="POST", url=self.server, body=self.arguments)


class Action(Definition):
    kind: ClassVar = "action"

    name: Name
    title: Title = ""  # what customers see on its button
    description: str = Field(min_length=1, max_length=500)
    inputs: dict[Name, Input] = Field({}, max_length=10)
    http: HttpRequest | None = Field(None, alias="request")
    mcp: McpCall | None = None
    show: tuple[Title, ...] = Field((), max_length=20)  # the answer's fields that the agent may see
    confirm: str = Field("", max_length=300)  # the question for the customer, if it is a change
    needs_approval: bool = False
    only_reads: bool = False

    @property
    def request(self) -> HttpRequest:
        request = self.mcp.as_request if self.mcp else self.http
        assert request
        return request

    @property
    def shows_every_field(self) -> bool:
        return not (self.confirm or self.show)

    @property
    def label(self) -> str:
        return self.title or self.name.replace("_", " ").capitalize()

    def label_of(self, name: str) -> str:
        return self.inputs[name].label or name.replace("_", " ").capitalize()

    @property
    def templates(self) -> list[JsonValue]:
        """The parts of the call that are filled in."""
        url = urlsplit(self.request.url)
        query: JsonValue = {str(n): p.split("=", 1)[-1] for n, p in enumerate(url.query.split("&"))}
        return [url.path, query, {**self.request.headers}, self.request.body]

    @property
    def placeholders(self) -> list[str]:
        return placeholders.names_in([self.templates, self.confirm])

    @property
    def uses_order(self) -> bool:
        return any(name.startswith("order.") for name in self.placeholders)

    @property
    def needs_customer(self) -> bool:
        return bool(self.confirm) or any(name in RECORD_FIELDS for name in self.placeholders)

    def parse_inputs(self, given: Mapping[str, object]) -> dict[str, Value]:
        """Returns the inputs as they are sent, without blank ones, or raises `BadValue`."""
        if unknown := given.keys() - self.inputs.keys():
            raise BadValue(f"There is no input named {min(unknown)[:50]!r}.")
        values = {}
        for name, rules in self.inputs.items():
            if (value := given.get(name)) is not None and str(value).strip():
                try:
                    values[name] = rules.parse(value)
                except BadValue as fault:
                    raise BadValue(f"{name}: {fault}.") from None
            elif rules.required:
                raise BadValue(f"{name}: It is required.")
        return values

    @field_validator("name")
    @classmethod
    def _is_not_taken(cls, name: str, info: ValidationInfo) -> str:
        if info.context != STORED and name in taken_tool_names():
            raise ValueError(f"The agent already has a tool named {name}. Choose another name.")
        return name

    @field_validator("inputs")
    @classmethod
    def _are_not_reserved(cls, inputs: dict[str, Input]) -> dict[str, Input]:
        for name in inputs:
            if is_reserved(name):
                raise ValueError(f"The name {name} is reserved. Use another, such as given_{name}.")
        return inputs

    @field_validator("confirm", mode="before")
    @classmethod
    def _is_a_question(cls, confirm: Any) -> Any:
        if str(confirm).strip().lower() in ("true", "false", "yes", "no", "on", "off"):
            raise ValueError("Write the question that the customer answers, or leave it out.")
        return confirm

    @model_validator(mode="after")
    def _changes_need_a_yes(self) -> Self:
        if bool(self.http) == bool(self.mcp):
            raise ValueError("An action needs `request` or `mcp`, and only one of them.")
        if self.request.method != "GET" and not (self.confirm or self.only_reads):
            what = "An MCP tool" if self.mcp else f"A {self.request.method} request"
            raise ValueError(
                f"{what} needs `confirm`, the question that the customer answers first. "
                "If it changes nothing, set `only_reads`."
            )
        if self.confirm and self.only_reads:
            raise ValueError("An action that only reads has no `confirm`. Remove one of the two.")
        if self.needs_approval and not self.confirm:
            raise ValueError("Only an action with `confirm` can need approval.")
        return self

    @model_validator(mode="after")
    def _placeholders_are_known(self) -> Self:
        known = [*self.inputs, *RECORD_FIELDS]
        for name in self.placeholders:
            is_secret = name.startswith(SECRET) and re.match(NAME, name.removeprefix(SECRET))
            if name not in known and not is_secret:
                listing = ", ".join(f"{{{each}}}" for each in [*known, f"{SECRET}name"])
                raise ValueError(f"There is no placeholder {{{name}}}. You can use {listing}.")
        for text in placeholders.texts_in([self.templates, self.confirm]):
            if re.fullmatch(f"[“”‘’]{placeholders.PLACEHOLDER.pattern}[“”‘’]", text):
                raise ValueError(f"Put straight quotes around {text[1:-1]}, and not curly ones.")
            for found in re.finditer(r"\{\{ *([\w.]+) *\}\}|\{ +([\w.]+) +\}", text):
                if (name := found[1] or found[2]) in known or name.startswith(SECRET):
                    raise ValueError(f"Write the placeholder {found[0]} as {{{name}}}.")
        if any(name.startswith(SECRET) for name in placeholders.names_in(self.confirm)):
            raise ValueError("The customer reads `confirm`, so it cannot hold a secret.")
        always = {name: "x" for name in self.placeholders if name not in self._optional}
        try:
            placeholders.fill_json([self.templates, self.confirm], always)
        except KeyError as error:
            raise ValueError(
                f"The input {error.args[0]} is optional, so it can only be the whole value of a "
                "query parameter, a header or a JSON key."
            ) from None
        return self

    @property
    def _optional(self) -> list[str]:
        return [name for name, rules in self.inputs.items() if not rules.required]


class Procedure(Definition):
    kind: ClassVar = "procedure"

    name: Name
    title: Annotated[Title, Field(min_length=1)]  # what customers see on its button
    when: str = Field(min_length=1, max_length=500)
    steps: tuple[Annotated[str, Field(min_length=1, max_length=500)], ...] = Field(
        min_length=1, max_length=12
    )


def is_reserved(name: str) -> bool:
    """Says whether an input cannot have this name."""
    is_pydantics = name in dir(BaseModel) or re.match("model_(dump|validate)", name)
    return bool(name in RESERVED_INPUTS or is_pydantics or keyword.iskeyword(name))
