"""What a chat page has not shown yet."""

from dataclasses import dataclass

from agent.core.steps import Kind, Outcome
from agent.models import Step
from agent.review.trace import TraceStep
from agent.tools.registry import toolset
from tickets.models import Conversation, Message


@dataclass(frozen=True)
class Progress:
    sequence: int
    text: str


@dataclass(frozen=True)
class Feed:
    cursor: int
    entries: list[Message | Progress]
    trace: list[TraceStep]
    working: bool


def feed(conversation: Conversation, after: int, *, with_trace: bool) -> Feed:
    # Bounded above too: whatever is written while we read belongs to the next poll.
    new = {"sequence__gt": after, "sequence__lte": conversation.sequence}
    working = conversation.runs.filter(outcome=Outcome.RUNNING).exists()
    steps = Step.objects.filter(run__conversation=conversation, **new).order_by("sequence")
    steps = steps.select_related("run", "provider_message")
    entries: list[Message | Progress] = [*conversation.messages.filter(**new)]
    entries += [Progress(step.sequence, text) for step in steps if (text := _progress(step))]
    return Feed(
        cursor=conversation.sequence,
        entries=sorted(entries, key=lambda entry: entry.sequence),
        trace=[TraceStep.of(step) for step in steps] if with_trace else [],
        working=working,
    )


def _progress(step: Step) -> str:
    """A tool's fixed line. Customers never see reasoning, arguments or raw output."""
    if not step.action or step.observation["kind"] not in (Kind.FOUND, Kind.EMPTY):
        return ""
    tool = toolset(step.run.toolset).get(step.action["tool"])
    return str(tool.progress) if tool else ""
