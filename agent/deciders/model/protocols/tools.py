"""Uses Chat Completions with native tool calls, for OpenAI-compatible servers."""

from collections.abc import Iterator, Mapping
from typing import Any

from agent.deciders.model.output import MOST_CALLS, Answer, Call, Output, dig, objects
from agent.deciders.model.prompt import Prompt, Round, as_json
from agent.deciders.model.protocols.common import (
    chat_message,
    chat_text,
    function_definition,
    replayed_arguments,
    unique_id,
)

PATH = "/chat/completions"


def request(prompt: Prompt) -> dict[str, Any]:
    messages: list[dict[str, Any]] = [{"role": "system", "content": prompt.instructions}]
    call_ids: set[str] = set()
    for entry in prompt.history:
        if isinstance(entry, Round):
            messages += _replay(entry, call_ids)
        else:
            messages.append({"role": "user", "content": entry})
    tools = [{"type": "function", "function": function_definition(tool)} for tool in prompt.tools]
    return {"messages": messages, "tools": tools}


def _replay(reply: Round, call_ids: set[str]) -> Iterator[dict[str, Any]]:
    """Yields an earlier output and its results. Unknown fields stay, as providers sign calls."""
    message = chat_message(reply.body)
    calls, results = [], []
    for call, step in zip(objects(message.get("tool_calls")), reply.steps, strict=False):
        assert step.action
        call_id = unique_id(call.get("id"), call_ids)
        arguments = replayed_arguments(dig(call, "function", "arguments"), step.action)
        function = {"name": step.action.tool or "unnamed", "arguments": arguments}
        calls.append({**call, "id": call_id, "type": "function", "function": function})
        results.append({"role": "tool", "tool_call_id": call_id, "content": as_json(step)})
    yield {**message, "role": "assistant", "tool_calls": calls}
    yield from results


def read(body: Mapping[str, Any]) -> Output:
    text = chat_text(body)
    calls = objects(chat_message(body).get("tool_calls"))[:MOST_CALLS]
    return [
        Call.read(dig(call, "function", "name"), dig(call, "function", "arguments"), text)
        for call in calls
    ] or Answer(text)
