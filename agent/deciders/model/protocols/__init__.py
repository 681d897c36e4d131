"""The four protocols for talking to a model. Each builds a request and reads the response."""

from collections.abc import Mapping
from typing import Any, Protocol

from agent.deciders.model.output import Output
from agent.deciders.model.prompt import Prompt
from agent.deciders.model.protocols import responses, schema, text, tools


class ModelProtocol(Protocol):
    PATH: str

    def request(self, prompt: Prompt) -> dict[str, Any]: ...

    def read(self, body: Mapping[str, Any]) -> Output:
        """Returns the tool calls or the answer, or raises `UnusableOutput`."""


PROTOCOLS: dict[str, ModelProtocol] = {
    "responses": responses,
    "tools": tools,
    "schema": schema,
    "text": text,
}
