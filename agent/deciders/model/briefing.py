"""Which of the shop's instructions a run's model gets, and the name of the whole prompt."""

import hashlib
from functools import cache

from agent.core.state import State
from agent.deciders.model.prompt import prompt_file
from agent.models import Instructions
from tickets.models import DeskSettings

OUR_FILES = (
    *("instructions.md", "small.md", "shop.md", "proposed.md", "handed_off.md"),
    *("closed.md", "claim_check.md", "schema.md", "text.md", "example.json"),
)
JOINT = " + shop v"


def briefing(state: State) -> tuple[str, str]:
    """The prompt's version, such as `3fa9c1 + shop v4`, and the text to put after ours."""
    shops = _shops_instructions(state)
    if shops is None or not shops.text:
        return our_revision(), ""
    return f"{our_revision()}{JOINT}{shops.pk}", f"{prompt_file('shop.md')}\n\n{shops.text}"


def about_the_shop(state: State) -> str:
    policy = [each.summary for each in state.goal.memory if each.is_policy]
    return "\n".join(["The shop", *policy, f"Your tone: {DeskSettings.current().tone}."])


@cache
def our_revision() -> str:
    return hashlib.sha256("\n".join(map(prompt_file, OUR_FILES)).encode()).hexdigest()[:6]


def _shops_instructions(state: State) -> Instructions | None:
    """A run keeps to those that it began with, so that the provider's cache holds."""
    begun = next(filter(None, (step.decision.prompt_version for step in state.steps)), None)
    if begun is None:
        return Instructions.in_use()
    version = begun.partition(JOINT)[2]
    return Instructions.objects.filter(pk=version).first() if version else None
