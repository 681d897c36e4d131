"""Finds out whether a model can make a tool call under a protocol."""

import time
from dataclasses import dataclass

from django.conf import settings

from agent.core.steps import Action
from agent.deciders.model.client import Deadline, Model
from agent.deciders.model.errors import ModelError
from agent.deciders.model.prompt import Prompt
from agent.deciders.model.protocols import PROTOCOLS
from agent.deciders.model.turns import Answer, Unusable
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
        turn = protocol.read(model.post(protocol.PATH, protocol.request(prompt), deadline))
    except ModelError as error:
        return Finding(False, str(error), error.wrong_protocol)
    except Unusable as cause:
        return Finding(False, str(cause), True)
    if isinstance(turn, Answer):
        return Finding(False, "The model answered in words and called no tool.", True)
    if (action := turn[0].action).key != EXPECTED.key:
        return Finding(False, f"Expected {EXPECTED}, and the model called {action}.", True)
    return Finding(True, f"Called {EXPECTED} in {time.monotonic() - started:.1f} s.")
