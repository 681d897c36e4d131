"""Finds out whether a model can make a tool call under a protocol."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from agent.core.steps import Action
from agent.deciders.model.client import Deadline, Model, ModelError
from agent.deciders.model.output import Answer, UnusableOutput
from agent.deciders.model.prompt import Prompt
from agent.deciders.model.protocols import PROTOCOLS
from agent.tools.dispatcher import Offer
from agent.tools.registry import toolset

EXPECTED = Action.of("get_order", order_id="123")
NOT_A_CALL = "The answer held no tool call that can be read."


@dataclass(frozen=True)
class Finding:
    works: bool
    text: str
    try_another_protocol: bool = False


def probe_protocols(model: Model, seconds: Callable[[], float]) -> Iterator[tuple[str, Finding]]:
    """Try the model's protocol and then, if that was the fault, the others until one works."""
    yield model.protocol, (first := probe(model, seconds()))
    for other in PROTOCOLS if first.try_another_protocol else ():
        if other != model.protocol and seconds() > 0:
            yield other, (finding := probe(replace(model, protocol=other), seconds()))
            if finding.works:
                return


def probe(model: Model, seconds: float) -> Finding:
    tools = toolset("customer")
    prompt = Prompt(
        tools=[tool for tool in tools.values() if not tool.hidden],
        offers=lambda: [Offer(tools["get_order"], {"order_id": ["123"]})],
        may_reply=False,
        is_small=model.is_small,
        history=['Customer: "Where is order 123?"\nNext: look the order up.'],
    )
    protocol, started = PROTOCOLS[model.protocol], time.monotonic()
    deadline = Deadline(until=started + seconds)
    may_quote = model.wording.quotes_server
    try:
        output = protocol.read(model.post(protocol.PATH, protocol.request(prompt), deadline))
    except ModelError as error:
        return Finding(False, str(error), error.wrong_protocol)
    except UnusableOutput as cause:
        return Finding(False, str(cause) if may_quote else NOT_A_CALL, True)
    if isinstance(output, Answer):
        return Finding(False, "The model answered in words and called no tool.", True)
    if (action := output[0].action).key != EXPECTED.key:
        called = action if may_quote else "something else"
        return Finding(False, f"Expected {EXPECTED}, and the model called {called}.", True)
    return Finding(True, f"Called {EXPECTED} in {time.monotonic() - started:.1f} s.")
