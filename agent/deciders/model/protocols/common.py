"""The parts of requests and responses that several protocols share."""

import json
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from agent.core.steps import Action
from agent.deciders.model.output import UnusableOutput, dig, text_of, without_thinking
from agent.deciders.model.prompt import Prompt, Round, as_text, prompt_file
from agent.tools.tool import Tool

REASON = {"type": "string", "description": "Why this step is next, in one sentence"}
REPLY = "reply"  # the argument in which a model writes what goes before its proposal
# Servers keep adding ways to break off, so only these ways to end count as a whole reply.
FINISHED = {
    *("stop", "tool_calls", "function_call"),  # OpenAI's
    *("eos", "eos_token", "stop_sequence", "end_turn", "end", "complete", "completed"),
    *("tool_call", "tool_use"),
}


def function_definition(tool: Tool) -> dict[str, Any]:
    properties = {"reason": REASON, **tool.schema["properties"]}
    if tool.takes_reply:
        properties[REPLY] = {"type": "string", "description": prompt_file("reply_argument.md")}
    parameters = {**tool.schema, "properties": properties}
    return {"name": tool.name, "description": tool.description, "parameters": parameters}


def replayed_arguments(sent: Any, action: Action) -> str:
    """Returns a call's arguments as sent, unless they were invalid JSON, which servers refuse."""
    if isinstance(sent, str) and sent.strip() and not action.garbled:
        return sent
    return json.dumps(action.arguments)


def unique_id(sent: Any, taken: set[str]) -> str:
    """Replaces a missing or repeated call id with nine characters, which every server accepts."""
    call_id = sent if isinstance(sent, str) and sent and sent not in taken else f"dh{len(taken):07}"
    taken.add(call_id)
    return call_id


def chat_message(body: Mapping[str, Any]) -> dict[str, Any]:
    """Returns the message of a Chat Completions response, unless it was cut off or refused."""
    message, finish = dig(body, "choices", 0, "message"), dig(body, "choices", 0, "finish_reason")
    if not isinstance(message, dict):
        raise UnusableOutput("The reply held no message.")
    if finish and str(finish).lower() not in FINISHED:
        raise UnusableOutput(f"The reply was cut off ({str(finish)[:50]}).")
    if message.get("refusal"):
        raise UnusableOutput("The model refused to answer.")
    return message


def chat_text(body: Mapping[str, Any]) -> str:
    return without_thinking(text_of(chat_message(body).get("content")))


def text_messages(
    prompt: Prompt, format_file: str, write: Callable[[str, Action], str]
) -> Iterator[dict[str, str]]:
    """Builds the messages for a protocol without tool calls, with a tool list and an example."""
    tools = "\n".join(
        f"- {tool.name}({', '.join(_parameters(tool, prompt))}): {tool.description}"
        for tool in prompt.tools
    )
    layout = prompt.file(format_file).format(tools=tools)
    yield {"role": "system", "content": f"{prompt.instructions}\n\n{layout}"}
    for shown in json.loads(prompt.file("example.json")):
        heard = shown["heard"] if prompt.is_small else shown["heard"].partition("\nNext:")[0]
        yield {"role": "user", "content": heard}
        action = Action(shown["tool"], shown["arguments"])
        yield {"role": "assistant", "content": write(shown["thought"], action)}
    said: list[str] = []
    for entry in prompt.history:
        if not isinstance(entry, Round):
            said.append(entry)
            continue
        for step in entry.steps:
            assert step.action
            yield {"role": "user", "content": "\n\n".join(said)}
            yield {"role": "assistant", "content": write(step.decision.reasoning, step.action)}
            said = [as_text(step, prompt.is_small)]
    yield {"role": "user", "content": "\n\n".join(said)}


def _parameters(tool: Tool, prompt: Prompt) -> Mapping[str, Any]:
    return tool.basic_parameters if prompt.is_small else tool.schema["properties"]
