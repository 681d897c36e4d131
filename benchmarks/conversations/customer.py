"""A model that plays a customer, at any endpoint that speaks Chat Completions."""

import os
import re
from argparse import ArgumentParser, Namespace
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

from openai import OpenAI

LONGEST_WAIT_SECONDS = 3000
END = re.compile(r"[*#`]*\bDONE\W*$")


@dataclass(frozen=True)
class Endpoint:
    url: str
    model: str
    key: str = field(repr=False)

    @staticmethod
    def add_arguments(parser: ArgumentParser, *, required: bool) -> None:
        about = "of a model that plays the customer; its key is read from CUSTOMER_API_KEY"
        parser.add_argument("--customer", metavar="URL", required=required, help=about)
        parser.add_argument("--customer-model", metavar="NAME", default="customer")

    @classmethod
    def of(cls, options: Namespace) -> Self:
        key = os.environ.get("CUSTOMER_API_KEY") or "no-key-set"
        return cls(options.customer, options.customer_model, key)


@dataclass
class Customer:
    endpoint: Endpoint
    instructions: str  # the same for every conversation
    part: str  # what this customer knows and wants
    calls: int = 0
    tokens: int = 0

    def next_message(self, seen: list[str]) -> tuple[str, bool]:
        """Returns the next message, which may be empty, and whether the customer then leaves."""
        chat = "\n".join(seen) or "Nothing has been written yet."
        self.calls += 1
        completion = self._client.chat.completions.create(
            model=self.endpoint.model,
            messages=[
                {"role": "system", "content": self.instructions},
                {"role": "user", "content": f"{self.part}\n\nThe chat so far:\n{chat}"},
            ],
        )
        if usage := completion.usage:
            self.tokens += (usage.prompt_tokens or 0) + (usage.completion_tokens or 0)
        said = (completion.choices[0].message.content or "").strip().removeprefix("CUSTOMER:")
        if not said:
            raise ValueError("The customer's model wrote nothing.")
        text, ends = END.subn("", said)
        return text.strip(), bool(ends)

    @cached_property
    def _client(self) -> OpenAI:
        url, key = self.endpoint.url, self.endpoint.key
        return OpenAI(base_url=url, api_key=key, timeout=LONGEST_WAIT_SECONDS, max_retries=4)
