"""Finds out whether a model can make a tool call under a protocol."""

import time
from dataclasses import dataclass, replace
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError

from agent.core.steps import Action
from agent.deciders.model.client import Deadline, Model, ModelError, configured_model
from agent.deciders.model.output import Answer, UnusableOutput
from agent.deciders.model.prompt import Prompt
from agent.deciders.model.protocols import PROTOCOLS
from agent.tools.dispatcher import Offer
from agent.tools.registry import toolset

EXPECTED = Action.of("get_order", order_id="123")


@dataclass(frozen=True)
class Finding:
    works: bool
    text: str
    try_another_protocol: bool = False


def probe(model: Model) -> Finding:
    tools = toolset("customer")
    prompt = Prompt(
        tools=[tool for tool in tools.values() if not tool.hidden],
        offers=lambda: [Offer(tools["get_order"], {"order_id": ["123"]})],
        may_reply=False,
        is_small=model.is_small,
        history=['Customer: "Where is order 123?"\nNext: look the order up.'],
    )
    protocol, started = PROTOCOLS[model.protocol], time.monotonic()
    deadline = Deadline(until=started + settings.DESKHAND_DEADLINE_SECONDS)
    try:
        output = protocol.read(model.post(protocol.PATH, protocol.request(prompt), deadline))
    except ModelError as error:
        return Finding(False, str(error), error.wrong_protocol)
    except UnusableOutput as cause:
        return Finding(False, str(cause), True)
    if isinstance(output, Answer):
        return Finding(False, "The model answered in words and called no tool.", True)
    if (action := output[0].action).key != EXPECTED.key:
        return Finding(False, f"Expected {EXPECTED}, and the model called {action}.", True)
    return Finding(True, f"Called {EXPECTED} in {time.monotonic() - started:.1f} s.")


class Command(BaseCommand):
    help = "Ask the configured model for a real tool call, and say what works."

    def handle(self, **options: Any) -> None:
        model = configured_model()
        if model is None:
            raise CommandError("No model is set. Set OPENAI_API_KEY or OPENAI_BASE_URL.")
        finding = self.attempt(model)
        if finding.works:
            return
        if finding.try_another_protocol:
            for other in PROTOCOLS:
                if other != model.protocol and self.attempt(replace(model, protocol=other)).works:
                    raise CommandError(
                        f"{finding.text} Set DESKHAND_PROTOCOL={other}, which works."
                    )
        raise CommandError(finding.text)

    def attempt(self, model: Model) -> Finding:
        self.stderr.write(f"Trying {model.name} under {model.protocol} ...", style_func=str)
        finding = probe(model)
        self.stdout.write(
            f"{model.protocol}: {'works' if finding.works else 'fails'}. {finding.text}"
        )
        return finding
