"""Uses OpenAI's Responses API. OpenAI stores nothing, so each request resends the reasoning."""

from collections.abc import Iterator, Mapping
from typing import Any

from agent.deciders.model.output import (
    MOST_CALLS,
    Answer,
    Call,
    Output,
    UnusableOutput,
    dig,
    objects,
    text_of,
    without_thinking,
)
from agent.deciders.model.prompt import Prompt, Round, as_json
from agent.deciders.model.protocols.common import (
    function_definition,
    replayed_arguments,
    unique_id,
)

PATH = "/responses"


def request(prompt: Prompt) -> dict[str, Any]:
    items: list[dict[str, Any]] = []
    call_ids: set[str] = set()
    for entry in prompt.history:
        if isinstance(entry, Round):
            items += _replay(entry, call_ids)
        else:
            items.append({"role": "user", "content": entry})
    return {
        "instructions": prompt.instructions,
        "input": items,
        "tools": [
            {"type": "function", **function_definition(tool), "strict": False}
            for tool in prompt.tools
        ],
        "store": False,
        "include": ["reasoning.encrypted_content"],
    }


def _replay(reply: Round, call_ids: set[str]) -> Iterator[dict[str, Any]]:
    steps, results = iter(reply.steps), []
    for item in objects(reply.body.get("output")):
        if item.get("type") != "function_call":
            yield item
        elif (step := next(steps, None)) and step.action:
            call_id = unique_id(item.get("call_id"), call_ids)
            arguments = replayed_arguments(item.get("arguments"), step.action)
            yield {**item, "call_id": call_id, "arguments": arguments}
            results.append(
                {"type": "function_call_output", "call_id": call_id, "output": as_json(step)}
            )
    yield from results


def read(body: Mapping[str, Any]) -> Output:
    cut_off = dig(body, "incomplete_details", "reason")
    if cut_off or body.get("status") in ("incomplete", "failed", "cancelled"):
        raise UnusableOutput(f"The reply was cut off ({str(cut_off or body['status'])[:50]}).")
    output = objects(body.get("output"))
    messages = [item for item in output if item.get("type") == "message"]
    if any(part.get("type") == "refusal" for m in messages for part in objects(m.get("content"))):
        raise UnusableOutput("The model refused to answer.")

    def said(*, commentary: bool) -> str:
        wanted = (m for m in messages if (m.get("phase") == "commentary") == commentary)
        return without_thinking("\n".join(text_of(m.get("content")) for m in wanted))

    thought = said(commentary=True)
    calls = [item for item in output if item.get("type") == "function_call"][:MOST_CALLS]
    if calls:
        return [Call.read(call.get("name"), call.get("arguments"), thought) for call in calls]
    return Answer(said(commentary=False), thought)
