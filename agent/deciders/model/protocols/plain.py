"""One question and its answer, with no tools, in the form that a protocol's server takes."""

from collections.abc import Mapping
from typing import Any

from agent.deciders.model.protocols import responses
from agent.deciders.model.protocols.common import chat_text
from agent.deciders.model.turns import Answer


def request(protocol: str, instructions: str, question: str) -> dict[str, Any]:
    asked = {"role": "user", "content": question}
    if protocol == "responses":
        return {"instructions": instructions, "input": [asked], "store": False}
    messages = [{"role": "system", "content": instructions}, asked]
    # Hosted reasoning models refuse a temperature, and `schema` is for small local ones.
    return {"messages": messages, **({"temperature": 0} if protocol == "schema" else {})}


def read(protocol: str, body: Mapping[str, Any]) -> str:
    """Raises `Unusable`."""
    if protocol != "responses":
        return chat_text(body)
    turn = responses.read(body)
    return turn.text if isinstance(turn, Answer) else ""
