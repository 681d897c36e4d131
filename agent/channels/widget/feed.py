"""What a chat page has not shown yet."""

from dataclasses import dataclass
from uuid import UUID

from django.db.models import QuerySet

from agent.channels.widget.prose import Prose
from agent.core.goal import Question
from agent.core.steps import DecidedBy, Kind, Outcome
from agent.models import Run, Step
from agent.review.trace import TraceStep
from agent.tools.registry import toolset
from orders.statements import statement
from tickets.models import Conversation, Message, Photo, WidgetSettings


@dataclass(frozen=True)
class Progress:
    sequence: int
    text: str


@dataclass(frozen=True)
class Said:
    sequence: int
    message: Message
    html: str  # empty if the text is shown as it was typed
    photos: list[Photo]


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
    new = (conversation.pk, after, conversation.sequence)
    run = None if conversation.owner_id else _last_run(conversation.pk).first()
    outcome = run.outcome if run else None
    steps, messages = _steps(*new).all(), _messages(*new).all()
    if not conversation.customer_id:  # a guest may have typed someone else's address
        messages = [message for message in messages if not hasattr(message, "mail_in")]
    entries: list[Said | Progress] = [_said(message) for message in messages]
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


@statement
def _last_run(conversation_id: UUID) -> QuerySet[Run]:
    runs = Run.objects.filter(conversation=conversation_id).select_related("reply")
    return runs.order_by("-sequence")[:1]


@statement
def _steps(conversation_id: UUID, after: int, up_to: int) -> QuerySet[Step]:
    new = Step.objects.filter(sequence__gt=after, sequence__lte=up_to).order_by("sequence")
    return new.filter(run__conversation=conversation_id).select_related("run")


@statement
def _messages(conversation_id: UUID, after: int, up_to: int) -> QuerySet[Message]:
    new = Message.objects.filter(sequence__gt=after, sequence__lte=up_to)
    return new.filter(conversation=conversation_id).select_related("staff", "written_by", "mail_in")


@statement
def _steps_of(run_id: UUID) -> QuerySet[Step]:
    return Step.objects.filter(run=run_id)


def _said(message: Message) -> Said:
    html = ""
    if _is_markdown(message):
        html = Prose(WidgetSettings.current().link_hosts).html(message.text)
    photos = list(message.photos.all()) if message.is_aside else []
    return Said(message.sequence, message, html, photos)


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
        for step in _steps_of(run.pk).all()
    )


def _replied_since(run: Run | None, sequence: int) -> bool:
    """Then the reply is not in this feed, and the page must not slow its polling yet."""
    return bool(run and run.reply and run.reply.sequence > sequence)


def _asks_for_code(run: Run) -> bool:
    last = _steps_of(run.pk).all()[-1] if run.reply_id else None
    waiting = last.reply.get("waiting") if last and last.reply else None
    return bool(waiting and waiting[0]["asked"] == Question.CODE)
