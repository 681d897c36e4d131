"""Parses a model's output into tool calls or an answer. A server may send anything at all."""

import json
import math
import re
from dataclasses import dataclass
from typing import Any

from agent.core.steps import Action
from tickets.conversations.services import UNSTORABLE

MOST_CALLS = 5  # from one reply; the model can ask for the rest again
LONGEST_REPLY = 4000

MARKUP = re.compile(
    r"</?tool_call|</?function|<invoke|\[TOOL_CALLS\]|<[|｜]|\A(?:```\w*\s*)?\[?\s*\{"
    r"|\{\s*\"(?:name|tool|action|function|arguments)\"\s*:"
    r"|^[^\w\n]*(?:Thought|Action|Action Input|Observation)\W*:|\b[a-z]+_[a-z_]+\(",
    re.MULTILINE,
)

DEEPEST = 30

THINKING = re.compile(
    r"\A(?P<thought>.*)(?:</think(?:ing)?>|\[/THINK\])", re.DOTALL | re.IGNORECASE
)
THINKING_OPENER = re.compile(r"<think(?:ing)?>|\[THINK\]", re.IGNORECASE)


class UnusableOutput(Exception):
    """The model's output may be neither shown to the customer nor acted on."""


@dataclass(frozen=True)
class Call:
    action: Action
    reasoning: str = ""

    @classmethod
    def read(cls, name: Any, arguments: Any, thought: str = "") -> "Call":
        tool = str(name or "")[:100]
        parsed = arguments or {}
        if isinstance(arguments, str):
            parsed = parse_json(arguments.strip() or "{}")
        if not isinstance(parsed, dict):
            return cls(Action(tool, garbled=str(arguments)[:200]), thought)
        reason = parsed.get("reason")
        action = Action(tool, {key: value for key, value in parsed.items() if key != "reason"})
        return cls(action, reason if reason and isinstance(reason, str) else thought)


@dataclass(frozen=True)
class Answer:
    text: str
    reasoning: str = ""

    def __post_init__(self) -> None:
        if not self.text.strip():
            raise UnusableOutput("The reply was empty.")
        if MARKUP.search(self.text):
            raise UnusableOutput("The reply held a tool call written as text, which is never run.")
        if len(self.text) > LONGEST_REPLY:
            raise UnusableOutput(f"The reply was longer than {LONGEST_REPLY} characters.")


Output = list[Call] | Answer


def parse_json(raw: str | bytes) -> Any:
    """Returns the JSON without values that a database would refuse, or None if it is invalid."""
    try:
        return _storable(json.loads(raw, strict=False), DEEPEST)
    except (ValueError, RecursionError):
        return None


def _storable(value: Any, depth: int) -> Any:
    if depth == 0:
        raise RecursionError
    match value:
        case str():
            return UNSTORABLE.sub("", value)
        case float() if not math.isfinite(value):
            return None
        case list():
            return [_storable(each, depth - 1) for each in value]
        case dict():
            return {_storable(k, depth): _storable(each, depth - 1) for k, each in value.items()}
    return value


def dig(value: Any, *path: str | int) -> Any:
    """Returns the value at a path, or None if the data has another shape."""
    for step in path:
        if isinstance(step, str) and isinstance(value, dict):
            value = value.get(step)
        elif isinstance(step, int) and isinstance(value, list) and step < len(value):
            value = value[step]
        else:
            return None
    return value


def objects(value: Any) -> list[dict[str, Any]]:
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []


def text_of(content: Any) -> str:
    """Returns a message's text, which servers send as a string or as a list of parts."""
    if isinstance(content, str):
        return content
    return "".join(part["text"] for part in objects(content) if isinstance(part.get("text"), str))


def tokens_used(usage: Any) -> tuple[int, int]:
    """Returns the input and output tokens. Gemini reports its thinking only in the total."""
    read = _count(dig(usage, "input_tokens") or dig(usage, "prompt_tokens"))
    written = _count(dig(usage, "output_tokens") or dig(usage, "completion_tokens"))
    return read, max(written, _count(dig(usage, "total_tokens")) - read)


def _count(value: Any) -> int:
    return value if isinstance(value, int) and 0 <= value < 10**8 else 0


def without_thinking(text: str) -> str:
    """Removes a model's private reasoning, even if its opening or closing tag is missing."""
    return THINKING_OPENER.split(THINKING.sub("", text))[0].strip()
