"""Reads what a run is for from its conversation."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any
from uuid import UUID

from django.db.models import QuerySet

from agent.core.codec import load
from agent.core.facts import Effect, OrderFact, ParcelFact, Principal
from agent.core.goal import Goal, Intent, Line, Request, intent_of
from agent.core.state import State
from agent.deciders.language import choose_language
from agent.deciders.reading.dialogue import Dialogue
from agent.deciders.reading.mentions import OwnNumbers, find_mentions
from agent.deciders.reading.requests import Reader
from agent.deciders.reading.subjects import with_subject
from agent.deciders.reading.topics import raises_topic
from agent.deciders.router import Example, route
from agent.models import RouterExample, Run
from agent.tools.references import orders_of
from orders.models import Order, ShopPolicy
from orders.statements import statement
from tickets.mail.relay import is_by_mail
from tickets.models import Message

EARLIER_MESSAGES = 6
EARLIER_CHARACTERS = 600  # of each
UNANSWERED_MESSAGES = 20


def read_goal(run: Run, principal: Principal) -> Goal:
    """A run answers all that came since the last reply, so it inherits the requests of any run
    that it superseded."""
    assert run.conversation
    recent = _latest_messages(run.conversation.pk, run.sequence).all()[::-1]
    last_reply = next((m for m in recent[::-1] if m.author != Message.Author.CUSTOMER), None)
    answered = recent[: recent.index(last_reply) + 1] if last_reply else []
    new = recent[len(answered) :]
    texts = [said(message) for message in new]
    by_mail = is_by_mail(run.conversation)
    subject = run.conversation.subject if run.conversation.channel == "email" else ""
    since = last_reply.sequence if last_reply else 0
    unanswered = [run]
    if run.sequence > since + 1:
        unanswered[:0] = _runs_between(run.conversation.pk, since, run.sequence).all()

    before = _writer_of(last_reply.pk).first() if last_reply else None
    previous = stored_state(before) if before else None
    own = own_numbers(principal)
    recalled = _orders_discussed(previous) if previous else ()
    if subject and last_reply and not recalled:  # as when the thread began with our own notice
        recalled = find_mentions(subject, own).orders
    reader = Reader(partial(route, extra=shop_examples()), own, recalled)
    decisions = _decisions_to_report(unanswered)
    decided = {request.change for request in decisions}
    left_open = previous.reply.waiting if previous and previous.reply else ()
    waiting = [request for request in left_open if request.change not in decided]
    wants_email = run.conversation.needs_person and not run.conversation.email
    heading = "" if last_reply else subject
    text = "\n".join(filter(None, [heading, *texts]))
    is_wordless = bool(new) and not text  # a mail with only an attachment
    if is_wordless or raises_topic(text, ShopPolicy.current().handoff_topics):
        requests: tuple[Request, ...] = (Request(Intent.HUMAN, text),)
    else:
        requests = Dialogue(reader, waiting, wants_email).read(texts)
        if heading:
            requests = with_subject(requests, heading, reader)
    if by_mail or any(hasattr(message, "mail_in") for message in new):
        # Anyone can forge a yes. The proposal stays open, and its link is sent again.
        requests = tuple(replace(r, consent=None) if r.consent else r for r in requests)
    is_answer = any(request.answers for request in requests) and bool(waiting)
    return Goal(
        text=text,
        requests=(*decisions, *requests),
        language=choose_language("" if is_answer else text, run.conversation.language),
        draft=run.toolset == "draft",
        by_mail=by_mail,
        awaits_person=run.conversation.needs_person,
        earlier=tuple(
            Line(message.author, message.plain_text[:EARLIER_CHARACTERS])
            for message in answered[-EARLIER_MESSAGES:]
        ),
        recalled_orders=recalled,
        inherited=_unreported_effects(unanswered),
    )


def stored_state(run: Run) -> State | None:
    """None until the run has stored its first step."""
    if run.goal is None:
        return None
    return State(load(Goal, run.goal), load(Principal, run.principal), run.stored_steps())


def shop_examples() -> tuple[Example, ...]:
    return tuple(Example(text, Intent(intent)) for text, intent in _examples().rows())


def said(message: Message) -> str:
    return message.mail_in.gist if hasattr(message, "mail_in") else message.text


def own_numbers(principal: Principal) -> OwnNumbers:
    rows = _numbers(principal.customer_id, principal.looked_up).rows()
    return OwnNumbers(
        {key: number for key, number, *_ in rows}, {key: number for *_, key, number in rows if key}
    )


def _orders_discussed(state: State) -> tuple[str, ...]:
    numbers = [order.number for order in state.facts(OrderFact)]
    numbers += [parcel.order for parcel in state.facts(ParcelFact)]
    numbers += [change.order for change in state.changes]
    return tuple(dict.fromkeys(numbers)) or state.goal.recalled_orders


def _decisions_to_report(unanswered: Sequence[Run]) -> list[Request]:
    decided = dict.fromkeys(run.change for run in unanswered if run.change)
    return [Request(intent_of(change.kind), "", change=str(change.pk)) for change in decided]


def _unreported_effects(unanswered: Sequence[Run]) -> tuple[Effect, ...]:
    # A run passes on what it inherited, so the last one that stored a step has it all.
    states = (stored_state(run) for run in reversed(unanswered))
    return next((tuple(state.effects) for state in states if state), ())


@statement
def _latest_messages(conversation_id: UUID, up_to: int) -> QuerySet[Message]:
    so_far = Message.objects.filter(
        conversation=conversation_id, sequence__lte=up_to, is_aside=False
    )
    newest_first = so_far.select_related("mail_in").order_by("-sequence")
    return newest_first[: EARLIER_MESSAGES + UNANSWERED_MESSAGES]


@statement
def _runs_between(conversation_id: UUID, after: int, before: int) -> QuerySet[Run]:
    runs = Run.objects.filter(conversation=conversation_id).order_by("sequence")
    return runs.filter(sequence__gt=after, sequence__lt=before)


@statement
def _writer_of(message_id: int) -> QuerySet[Run]:
    return Run.objects.filter(reply=message_id).order_by()


@statement
def _examples() -> QuerySet[RouterExample, Any]:
    return RouterExample.objects.order_by("pk").values_list("text", "intent")


@statement
def _numbers(customer_id: int | None, looked_up: tuple[str, ...]) -> QuerySet[Order, Any]:
    own = orders_of(Principal(customer_id=customer_id, looked_up=looked_up))
    return own.values_list("key", "number", "shipments__key", "shipments__tracking_number")
