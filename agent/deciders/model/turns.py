"""What a model said in one reply, whichever protocol carried it."""

import re
from dataclasses import dataclass
from typing import Any

from agent.core.steps import Action
from agent.deciders.model.wire import parse_json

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
