"""What a model said in one reply, whichever protocol carried it.

Reading what a server sent, which may be anything at all.
"""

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


class Unusable(Exception):
    """The reply may be neither shown nor acted on."""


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
            raise Unusable("The reply was empty.")
        if MARKUP.search(self.text):
            raise Unusable("The reply held a tool call written as text, which is never run.")
        if len(self.text) > LONGEST_REPLY:
            raise Unusable(f"The reply was longer than {LONGEST_REPLY} characters.")


Turn = list[Call] | Answer


DEEPEST = 30

THINKING = re.compile(
    r"\A(?P<thought>.*)(?:</think(?:ing)?>|\[/THINK\])", re.DOTALL | re.IGNORECASE
)
THINKING_OPENER = re.compile(r"<think(?:ing)?>|\[THINK\]", re.IGNORECASE)


def parse_json(raw: str | bytes) -> Any:
    """None unless it is JSON. What comes back can be stored in any of our databases."""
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
    """The value at a path, or None wherever the shape is not the expected one."""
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
    """Content comes as a string, or as a list of parts."""
    if isinstance(content, str):
        return content
    return "".join(part["text"] for part in objects(content) if isinstance(part.get("text"), str))


def tokens_used(usage: Any) -> tuple[int, int]:
    """Input and output. Gemini bills thinking as output, and reports it only within the total."""
    read = _count(dig(usage, "input_tokens") or dig(usage, "prompt_tokens"))
    written = _count(dig(usage, "output_tokens") or dig(usage, "completion_tokens"))
    return read, max(written, _count(dig(usage, "total_tokens")) - read)


def _count(value: Any) -> int:
    return value if isinstance(value, int) and 0 <= value < 10**8 else 0


def without_thinking(text: str) -> str:
    """Drop a model's private reasoning. The opening tag can be missing, and so can the closing."""
    return THINKING_OPENER.split(THINKING.sub("", text))[0].strip()
