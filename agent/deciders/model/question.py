"""Puts one question to the model, with no tools, in the form that its protocol takes."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from agent.deciders.model.client import Deadline, Model
from agent.deciders.model.output import Answer
from agent.deciders.model.protocols import PROTOCOLS, responses
from agent.deciders.model.protocols.common import chat_text

TOOL_OPTIONS = ("tool_choice", "parallel_tool_calls")  # servers refuse these without tools


def post_question(
    model: Model, deadline: Deadline, instructions: str, question: str
) -> dict[str, Any]:
    """Returns the body of the server's answer, or raises `ModelError`."""
    options = {name: value for name, value in model.options.items() if name not in TOOL_OPTIONS}
    request = _request(model.protocol, instructions, question)
    return replace(model, options=options).post(PROTOCOLS[model.protocol].PATH, request, deadline)


def read_answer(protocol: str, body: Mapping[str, Any]) -> str:
    """Returns the text of the model's answer, or raises `UnusableOutput`."""
    if protocol != "responses":
        return chat_text(body)
    output = responses.read(body)
    return output.text if isinstance(output, Answer) else ""


def _request(protocol: str, instructions: str, question: str) -> dict[str, Any]:
    asked = {"role": "user", "content": question}
    if protocol == "responses":
        return {"instructions": instructions, "input": [asked], "store": False}
    messages = [{"role": "system", "content": instructions}, asked]
    # Hosted reasoning models refuse a temperature, and `schema` is for small local ones.
    return {"messages": messages, **({"temperature": 0} if protocol == "schema" else {})}
