"""Collects the messages, progress lines and status that a chat page has not shown yet."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple
from uuid import UUID

from django.db.models import Q, prefetch_related_objects
from django.utils.html import escape
from django.utils.safestring import SafeString

from agent.channels.widget.markdown import SafeMarkdown
from agent.core.goal import Question
from agent.core.steps import LOOK_AHEAD, Kind, Outcome
from agent.models import Run, Step
from agent.replies.formats import country_names
from agent.review.trace import TraceStep
from agent.tools.registry import toolset
from tickets.models import Conversation, Message, Photo, WidgetSettings

FETCHED_JUST_IN_CASE = ("list_orders", "search_help")  # showing these would puzzle the customer
STEP_ROWS = Step.objects.order_by("sequence", "index").values_list(
    "sequence", "run__toolset", "decider", "action", "observation", named=True
)
RUN_ROWS = Run.objects.order_by("-sequence", "-created_at").values_list(
    "pk", "outcome", "reply__sequence", "model", "article", "change"
)


@dataclass(frozen=True)
class ProgressEntry:
    sequence: int
    text: str


@dataclass(frozen=True)
class MessageEntry:
    sequence: int
    message: Message
    html: str
    is_markdown: bool
    photos: list[Photo]
    receipts: list[SafeString]


@dataclass(frozen=True)
class Feed:
    conversation: Conversation
    entries: list[MessageEntry | ProgressEntry]
    trace: list[TraceStep]
    working: bool
    awaits_model: bool  # which takes seconds, so the page need not poll quickly
    wants_code: bool = False
    wants_rating: bool = False

    @property
    def countries(self) -> list[str]:
        return country_names()

    @property
    def awaits_reply_here(self) -> bool:
        """True for a guest with a ticket and no email address, who can be answered only here."""
        is_reachable = self.conversation.customer_id or self.conversation.contact_email
        if self.working or is_reachable:
            return False
        return self.conversation.tickets.unresolved().exists()


class RecentRun(NamedTuple):
    pk: UUID
    outcome: str
    replied_at: int | None  # the reply's sequence number
    model: str
    article: int | None
    change: UUID | None

    @property
    def wrote_markdown(self) -> bool:
        """Only a model's reply and an article are Markdown. Other replies may hold typed text."""
        is_about_change = self.change or self.outcome == Outcome.AWAITING_CONFIRMATION
        return bool(self.model or self.article) and not is_about_change


def feed(conversation: Conversation, after: int, *, with_trace: bool) -> Feed:
    # The upper bound leaves anything that is written during this read to the next poll.
    new = Q(sequence__gt=after, sequence__lte=conversation.sequence)
    new_steps = new & Q(run__conversation=conversation.pk)
    trace = _trace(new_steps) if with_trace else []
    rows = [*STEP_ROWS.filter(new_steps)]
    entries: list[MessageEntry | ProgressEntry] = [*_progress(rows)]
    awaits_model = bool(rows) and rows[-1].decider == LOOK_AHEAD
    commits, updates = {row.sequence for row in rows}, conversation.sequence - after
    if rows and len(commits) == updates and all(row.action for row in rows):
        # Every update is a look-up or an action, so no message is new.
        return Feed(conversation, entries, trace, working=True, awaits_model=awaits_model)

    runs = _recent_runs(conversation, after)
    run = runs[0] if runs and not conversation.owner_id else None
    visible = Message.objects.filter(new, conversation=conversation)
    # A guest may have typed someone else's address.
    messages = list(visible if conversation.customer_id else visible.filter(mail_in=None))
    entries += _message_entries(messages, {r.replied_at for r in runs if r.wrote_markdown})
    answered = run is not None and run.outcome == Outcome.ANSWERED and not conversation.needs_person
    return Feed(
        conversation,
        sorted(entries, key=lambda entry: entry.sequence),
        trace,
        working=run is not None and _is_working(run, conversation.sequence),
        awaits_model=awaits_model,
        wants_code=run is not None and not conversation.resolved_at and _asks_for_code(run),
        wants_rating=answered
        or conversation.resolved_at is not None
        or _staff_spoke_last(conversation, messages),
    )


def _message_entries(
    messages: list[Message], in_markdown: set[int | None]
) -> Iterator[MessageEntry]:
    prefetch_related_objects([message for message in messages if message.is_aside], "photos")
    prefetch_related_objects(
        [message for message in messages if message.staff_id], "staff", "attachments"
    )
    replies = (each for each in messages if each.author != Message.Author.CUSTOMER)
    may_link = any("http" in each.plain_text.lower() for each in replies)
    markdown = _markdown(frozenset(WidgetSettings.current().link_hosts if may_link else ()))
    for message in messages:
        html, is_markdown = escape(message.text), message.sequence in in_markdown
        if is_markdown or message.author == Message.Author.STAFF or _is_notice(message):
            html = markdown.html(message.text) if is_markdown else markdown.plain(message.text)
        elif message.author == Message.Author.AGENT and "\nhttp" in message.text:
            html = markdown.lone_links(message.text)
        photos = list(message.photos.all()) if message.is_aside else []
        receipts = [markdown.plain(each) for each in message.receipts]
        yield MessageEntry(message.sequence, message, html, is_markdown, photos, receipts)


_markdown = lru_cache(maxsize=2)(SafeMarkdown)


def _recent_runs(conversation: Conversation, after: int) -> list[RecentRun]:
    """Return the runs that may have a new reply, and the latest in any case, newest first."""
    most = max(conversation.sequence - after, 0) + 1
    return [*map(RecentRun._make, RUN_ROWS.filter(conversation=conversation.pk)[:most])]


def _trace(which: Q) -> list[TraceStep]:
    steps = Step.objects.filter(which).select_related("run").order_by("sequence", "index")
    return [*map(TraceStep, steps)]


def _progress(rows: Iterable[tuple[int, str, str, Any, Any]]) -> Iterator[ProgressEntry]:
    """Yield each tool's fixed line. Customers never see reasoning, arguments or raw output."""
    for sequence, tools, decider, action, observation in rows:
        if not action or observation["kind"] not in (Kind.FOUND, Kind.EMPTY):
            continue
        if decider == LOOK_AHEAD and action["tool"] in FETCHED_JUST_IN_CASE:
            continue
        if (tool := toolset(tools).get(action["tool"])) and (text := str(tool.progress)):
            yield ProgressEntry(sequence, text)


def _is_notice(message: Message) -> bool:
    return message.author == Message.Author.AGENT and message.is_aside


def _staff_spoke_last(conversation: Conversation, new: list[Message]) -> bool:
    last = new[-1] if new else conversation.messages.last()
    return bool(last and last.staff_id) and not conversation.needs_person


def _is_working(run: RecentRun, shown_up_to: int) -> bool:
    """A run that replied after this feed was cut off counts as working, so the page polls again."""
    return run.outcome == Outcome.RUNNING or (run.replied_at or 0) > shown_up_to


def _asks_for_code(run: RecentRun) -> bool:
    if not run.replied_at or run.outcome == Outcome.ANSWERED:
        return False
    waiting = (Step.objects.filter(run=run.pk).latest("index").reply or {}).get("waiting")
    return bool(waiting and waiting[0]["asked"] == Question.CODE)
