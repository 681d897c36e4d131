"""Asks for JSON under a schema that is rebuilt at each step to hold only the possible actions.

If the server enforces the schema, a small model cannot misspell a tool or an argument.
"""

import json
import re
from collections.abc import Mapping
from typing import Any

from agent.core.steps import Action
from agent.deciders.model.output import (
    Answer,
    Call,
    Output,
    UnusableOutput,
    dig,
    parse_json,
    text_of,
)
from agent.deciders.model.prompt import Prompt
from agent.deciders.model.protocols.common import chat_text, text_messages
from agent.tools.dispatcher import Offer

PATH = "/chat/completions"

# Small models ramble, and each character costs time.
THOUGHT, ARGUMENT, REPLY = 140, 300, 700
LONGER_ARGUMENTS = {"sql": 1000}


def request(prompt: Prompt) -> dict[str, Any]:
    actions = [_action(offer) for offer in prompt.offers()]
    if prompt.may_reply or not actions:
        actions.append(_object(tool=_one_of(["reply"]), text=_text(REPLY)))
    schema = _object(thought=_text(THOUGHT), action={"anyOf": actions})
    return {
        "messages": list(text_messages(prompt, "schema.md", _write)),
        "response_format": {
            "type": "json_schema",
            "json_schema": {"name": "step", "strict": True, "schema": schema},
        },
        "temperature": 0,
    }


def _action(offer: Offer) -> dict[str, Any]:
    arguments = {}
    for name, rules in offer.tool.basic_parameters.items():
        if name in offer.choices:
            arguments[name] = _one_of(offer.choices[name])
        elif rules.get("type") == "string" and "enum" not in rules:
            longest = LONGER_ARGUMENTS.get(name, ARGUMENT)
            arguments[name] = _text(min(longest, rules.get("maxLength", longest)))
        else:
            arguments[name] = {key: rule for key, rule in rules.items() if key != "default"}
    return _object(tool=_one_of([offer.tool.name]), **arguments)


def _object(**properties: Any) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


def _one_of(values: list[str]) -> dict[str, Any]:
    return {"type": "string", "enum": values}


def _text(longest: int) -> dict[str, Any]:
    return {"type": "string", "maxLength": longest}


def _write(thought: str, action: Action) -> str:
    step = {"thought": thought, "action": {"tool": action.tool, **action.arguments}}
    return json.dumps(step, ensure_ascii=False)


def read(body: Mapping[str, Any]) -> Output:
    step = parse_json(re.sub(r"\A```\w*|```\Z", "", chat_text(body)))
    thought, action = text_of(dig(step, "thought")), dig(step, "action")
    if not isinstance(dig(action, "tool"), str):
        raise UnusableOutput("The reply was not a JSON object with a thought and an action.")
    if action["tool"] == "reply":
        return Answer(text_of(action.get("text")).strip(), thought)
    arguments = {name: value for name, value in action.items() if name != "tool"}
    return [Call.read(action["tool"], arguments, thought)]
