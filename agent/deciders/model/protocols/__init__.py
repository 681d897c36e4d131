"""The four ways to talk to a model. Each lays a prompt out as a request, and reads the reply."""

from collections.abc import Mapping
from typing import Any, Protocol

from agent.deciders.model.output import Turn
from agent.deciders.model.prompt import Prompt
from agent.deciders.model.protocols import responses, schema, text, tools


class ModelProtocol(Protocol):
    PATH: str

    def request(self, prompt: Prompt) -> dict[str, Any]: ...

    def read(self, body: Mapping[str, Any]) -> Turn:
        """Raises `Unusable`."""


PROTOCOLS: dict[str, ModelProtocol] = {
    "responses": responses,
    "tools": tools,
    "schema": schema,
    "text": text,
}
