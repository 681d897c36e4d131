"""Asks for Thought, Action and Final Answer lines in plain text, which any server supports."""

import json
import re
from collections.abc import Mapping
from typing import Any

from agent.core.steps import Action
from agent.deciders.model.output import Answer, Call, Output, UnusableOutput, parse_json
from agent.deciders.model.prompt import Prompt
from agent.deciders.model.protocols.common import chat_text, text_messages

PATH = "/chat/completions"

LABEL = re.compile(
    r"^[ *#]*(Thought|Action Input|Action|Observation|Final Answer)\**:\** *", re.I | re.M
)
# `get_order`, `get_order("123")`, `get_order[123]` or `get_order {"order_id": "123"}`
CALL = re.compile(
    r"[`\s]*(?P<tool>[\w.-]*)[`\s]*(?:[(\[](?P<inner>.*)[)\]]|(?P<rest>.*?))[`\s]*", re.S
)
SOLE_PARAMETER = "*"  # stands for the name of a tool's only parameter


def request(prompt: Prompt) -> dict[str, Any]:
    messages = list(text_messages(prompt, "text.md", _write))
    messages[-1]["content"] += f"\nPossible now: {'; '.join(map(str, prompt.offers()))}."
    return {"messages": messages}


def _write(thought: str, action: Action) -> str:
    if action.tool == "reply":
        return f"Thought: {thought}\nFinal Answer: {action.arguments['text']}"
    arguments = json.dumps(action.arguments, ensure_ascii=False)
    return f"Thought: {thought}\nAction: {action.tool}\nAction Input: {arguments}"


def read(body: Mapping[str, Any]) -> Output:
    _, *pieces = LABEL.split(chat_text(body))
    parts: dict[str, str] = {}
    for label, content in zip(pieces[::2], pieces[1::2], strict=True):
        if label.lower() == "observation":
            break  # only tools observe: the rest is the model's invention
        parts.setdefault(label.lower(), content.strip())
    thought = parts.get("thought", "")
    call = CALL.fullmatch(parts.get("action", ""))
    if call and call["tool"].lower() not in ("", "none"):
        given = parts.get("action input") or call["inner"] or call["rest"] or ""
        return [Call.read(call["tool"], _arguments(given), thought)]
    if "final answer" in parts:
        return Answer(parts["final answer"], thought)
    raise UnusableOutput('The reply had neither an "Action:" line nor a "Final Answer:" line.')


def _arguments(given: str) -> object:
    given = re.sub(r"\A```\w*|```\Z", "", given).strip()
    if not given or given.startswith("{"):
        return parse_json(given[: given.rfind("}") + 1]) or given
    named = re.fullmatch(r"(\w+)\s*=\s*(.*)", given, re.S)
    name, value = named.groups() if named else (SOLE_PARAMETER, given)
    is_quoted = value.startswith(("'", '"'))  # a bare query may well end in a quote
    return {name: value.strip(value[0]) if is_quoted else value}
