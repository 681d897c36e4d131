"""What a chat page has not shown yet."""

from dataclasses import dataclass

from agent.channels.widget.prose import Prose
from agent.core.goal import Question
from agent.core.steps import DecidedBy, Kind, Outcome
from agent.models import Run, Step
from agent.review.trace import TraceStep
from agent.tools.registry import toolset
from tickets.models import Conversation, Message, WidgetSettings


@dataclass(frozen=True)
class Progress:
    sequence: int
    text: str


@dataclass(frozen=True)
class Said:
    sequence: int
    message: Message
    html: str  # empty if the text is shown as it was typed


@dataclass(frozen=True)
class Feed:
    conversation: Conversation
    entries: list[Said | Progress]
    trace: list[TraceStep]
    working: bool
    wants_code: bool
    wants_rating: bool


def feed(conversation: Conversation, after: int, *, with_trace: bool) -> Feed:
    # Bounded above too: whatever is written while we read belongs to the next poll.
    new = {"sequence__gt": after, "sequence__lte": conversation.sequence}
    run = None if conversation.owner_id else conversation.runs.order_by("sequence").last()
    outcome = run.outcome if run else None
    steps = Step.objects.filter(run__conversation=conversation, **new).order_by("sequence")
    steps = steps.select_related("run", "provider_message")
    messages = conversation.messages.filter(**new).select_related("staff", "written_by")
    if not conversation.customer_id:  # a guest may have typed someone else's address
        messages = messages.filter(mail_in=None)
    prose = Prose(WidgetSettings.current().link_hosts)
    entries: list[Said | Progress] = [
        Said(message.sequence, message, prose.html(message.text) if _is_markdown(message) else "")
        for message in messages.prefetch_related("photos", "written_by__steps")
    ]
    entries += [Progress(step.sequence, text) for step in steps if (text := _progress(step))]
    answered = outcome == Outcome.ANSWERED and not conversation.needs_person
    return Feed(
        conversation=conversation,
        entries=sorted(entries, key=lambda entry: entry.sequence),
        trace=[TraceStep.of(step) for step in steps] if with_trace else [],
        working=outcome == Outcome.RUNNING or _replied_since(run, conversation.sequence),
        wants_code=run is not None and not conversation.resolved_at and _asks_for_code(run),
        wants_rating=answered or conversation.resolved_at is not None,
    )


def _progress(step: Step) -> str:
    """A tool's fixed line. Customers never see reasoning, arguments or raw output."""
    if not step.action or step.observation["kind"] not in (Kind.FOUND, Kind.EMPTY):
        return ""
    tool = toolset(step.run.toolset).get(step.action["tool"])
    return str(tool.progress) if tool else ""


def _is_markdown(message: Message) -> bool:
    """Playbooks quote orders and customers, and a proposal must be read exactly as it stands."""
    run: Run | None = getattr(message, "written_by", None)
    if run is None:
        return message.author != Message.Author.CUSTOMER
    return run.outcome != Outcome.AWAITING_CONFIRMATION and any(
        step.decided_by == DecidedBy.MODEL or (step.action or {}).get("tool") == "search_help"
        for step in run.steps.all()
    )


def _replied_since(run: Run | None, sequence: int) -> bool:
    """Then the reply is not in this feed, and the page must not slow its polling yet."""
    return bool(run and run.reply and run.reply.sequence > sequence)


def _asks_for_code(run: Run) -> bool:
    last = run.steps.last() if run.reply_id else None
    waiting = last.reply.get("waiting") if last and last.reply else None
    return bool(waiting and waiting[0]["asked"] == Question.CODE)
