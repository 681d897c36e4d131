"""Fills in an action's request, sends it, and reads the answer."""

import json
import re
from collections.abc import Callable, Mapping
from contextvars import ContextVar
from dataclasses import dataclass
from http import HTTPStatus
from typing import Any

from django.conf import settings

from config.lib import http
from orders.models import Customer, McpServer, Order, Skill, SkillVersion
from orders.skills import answers, placeholders, secrets
from orders.skills.definitions import Action
from orders.skills.placeholders import RECORD_FIELDS, SECRET, BadValue, Value
from orders.skills.versions import read_action

MAX_BYTES = 200_000

# While a scenario plays, this gives each call its status and answer, and nothing is sent.
StandIn = Callable[[Action, Mapping[str, Value], Order | None], tuple[int, Any]]
stand_in: ContextVar[StandIn | None] = ContextVar("stand_in", default=None)


class NotFilled(http.Unreachable):
    """A placeholder has no usable value, so nothing was sent."""


class BadInput(NotFilled):
    """The fault is in an input, so the customer can correct it."""


@dataclass(frozen=True)
class Result:
    status: int
    answer: Any  # the whole of it, as JSON or else as text, with secrets masked. It is for staff
    fields: dict[str, str]  # what the agent may see. There are none if the request failed

    @property
    def ok(self) -> bool:
        return 200 <= self.status < 300

    @property
    def is_made(self) -> bool:
        """Whether a change surely worked.

        Status 202 only promises to try, and some systems report a failure with status 200.
        """
        said = self.answer if isinstance(self.answer, dict) else {}
        is_denied = said.get("ok") is False or said.get("success") is False
        has_failed = said.get("status") in ("error", "fail", "failed")
        reports_failure = is_denied or has_failed or said.get("error") or said.get("errors")
        return self.ok and self.status != HTTPStatus.ACCEPTED and not reports_failure


def call(
    version: SkillVersion,
    inputs: Mapping[str, object],
    *,
    customer: Customer | None,
    order: Order | None,
    key: str = "",
) -> Result:
    """Sends the request, or raises `http.RemoteError`. With `Unreachable`, nothing was sent."""
    action = read_action(version)
    hidden = secrets_of(version)
    values = values_for(action, inputs, customer, order, hidden)
    if answer_for := stand_in.get():
        return _result(action, *answer_for(action, action.parse_inputs(inputs), order))
    url, headers, body = _fill(action, values)
    limits: dict[str, Any] = {
        "seconds": settings.DESKHAND_TOOL_SECONDS,
        "max_bytes": MAX_BYTES,
        "public_only": not version.is_from_operator,
    }
    if mcp := action.mcp:
        from orders.skills.mcp_client import Connection

        server = McpServer.objects.filter(url=mcp.server).first() or McpServer(url=mcp.server)
        status, content = Connection(server, **limits).call_tool(mcp.tool, body, key)
        return _result(action, status, answers.masked(content, hidden.values()))
    if not any(name.lower() == "accept" for name in headers):
        headers["Accept"] = "application/json"
    if key:
        headers["Idempotency-Key"] = key
    try:
        encoded = {name: value.encode() for name, value in headers.items()}
        answer = http.request(action.request.method, url, headers=encoded, json=body, **limits)
    except http.RemoteError as fault:
        # The library's own error, which lies under this one, can quote the address or a header.
        kind = type(fault) if isinstance(fault, http.Unreachable) else http.RemoteError
        raise kind(secrets.mask(str(fault), hidden.values())) from None
    return _result(action, answer.status, answers.parse(answer.body, hidden.values()))


def secrets_of(version: SkillVersion) -> dict[str, str]:
    return secrets.values(Skill.objects.get(pk=version.skill_id), read_action(version))


def _result(action: Action, status: int, answer: Any) -> Result:
    """The customer reads a change's fields as they are, so it has only those that `show` names."""
    is_shown = 200 <= status < 300 and (action.show or not action.confirm)
    return Result(status, answer, answers.fields(answer, action.show) if is_shown else {})


def values_for(
    action: Action,
    inputs: Mapping[str, object],
    customer: Customer | None,
    order: Order | None,
    hidden: Mapping[str, str] | None = None,
) -> dict[str, Value]:
    """Returns a checked value for each placeholder. Without `hidden`, secrets get a mask."""
    try:
        values = action.parse_inputs(inputs)
    except BadValue as fault:
        raise BadInput(str(fault)) from None
    if action.needs_customer and customer is None:
        raise NotFilled("This action needs a verified customer.")
    values |= placeholders.from_records(customer, order)
    if absent := [n for n in action.placeholders if n in RECORD_FIELDS and n not in values]:
        raise NotFilled(f"There is no {{{absent[0]}}} on record.")
    for name in secrets.needed(action):
        if hidden is not None and name not in hidden:
            raise NotFilled(f"The secret {name} is not set for {action.request.origin}.")
        values[SECRET + name] = secrets.MASK if hidden is None else hidden[name]
    _fill(action, values)
    return values


def _fill(action: Action, values: Mapping[str, Value]) -> tuple[str, dict[str, str], Any]:
    """Returns the request's address, headers and body, or raises `NotFilled`."""
    try:
        url = placeholders.fill_url(action.request.url, values)
        headers = placeholders.fill_headers(action.request.headers, values)
    except BadValue as fault:
        is_input = placeholders.names_in(str(fault))[0] in action.inputs
        raise (BadInput if is_input else NotFilled)(str(fault)) from None
    body: Any = placeholders.fill_json(action.request.body, values)
    for name in action.mcp.numbers if action.mcp else ():
        if isinstance(text := body.get(name), str):
            if not (number := re.fullmatch(r"#?(\d{1,15})(\.\d{1,6})?", text, re.ASCII)):
                raise NotFilled(f"The tool takes {name} as a number, and its value is not one.")
            body[name] = float(number[1] + number[2]) if number[2] else int(number[1])
    return url, headers, body


def preview(
    version: SkillVersion,
    inputs: Mapping[str, object],
    *,
    customer: Customer | None,
    order: Order | None,
) -> str:
    """Returns the request that `call` would send, as text for staff, with its secrets masked."""
    action = read_action(version)
    url, headers, body = _fill(action, values_for(action, inputs, customer, order))
    url = url.replace("%5Bsecret%5D", secrets.MASK)
    what = f"MCP tool {action.mcp.tool} at" if action.mcp else action.request.method
    lines = [f"{what} {url}", *(f"{name}: {each}" for name, each in headers.items())]
    if body is not None:
        lines.append(json.dumps(body, ensure_ascii=False))
    return "\n".join(lines)
