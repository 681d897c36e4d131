"""Reading what a server sent, which may be anything at all."""

import json
import math
import re
from typing import Any

from tickets.conversations.services import UNSTORABLE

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
