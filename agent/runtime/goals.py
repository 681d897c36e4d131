"""Builds a chat run's goal: the requests in the unanswered messages, and their context."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from agent.core.codec import load
from agent.core.facts import ChangeFact, Effect, OrderFact, ParcelFact, Principal
from agent.core.goal import Goal, Intent, Question, Request, traits_of
from agent.core.state import State
from agent.core.steps import Reply
from agent.deciders.language import choose_language, detect_language, is_foreign
from agent.deciders.model.client import Model
from agent.deciders.parsing.conversation import ConversationParser, ParsedTurn
from agent.deciders.parsing.mentions import OwnRecords, find_mentions
from agent.deciders.parsing.requests import Fallback, RequestParser, raises_topic, with_subject
from agent.deciders.router import Example
from agent.models import RouterExample, Run
from agent.runtime import memory
from agent.runtime.skills import with_skills
from agent.tools.references import orders_of
from orders.models import Item, OrderChange, ShopPolicy
from tickets.models import Conversation, Message

UNANSWERED_MESSAGES = 20
ITEMS_KNOWN = 200  # the names of the items in a customer's newest orders


def read_goal(run: Run, principal: Principal, model: Model | None) -> Goal:
    """Parse every message since the last reply, including those of runs that this one replaced."""
    conversation = run.conversation
    assert conversation
    so_far = conversation.messages.filter(sequence__lte=run.sequence, is_aside=False)
    newest = so_far.select_related("mail_in").reverse()[: UNANSWERED_MESSAGES + 1]
    recent = list(newest)[::-1]
    last_reply = next((m for m in recent[::-1] if m.author != Message.Author.CUSTOMER), None)
    new = recent[recent.index(last_reply) + 1 :] if last_reply else recent
    since = last_reply.sequence if last_reply else 0
    unanswered = [run]
    if run.sequence > since + 1:
        between = conversation.runs.filter(sequence__gt=since, sequence__lt=run.sequence)
        unanswered[:0] = between.order_by("sequence")
    before = getattr(last_reply, "written_by", None)
    previous = stored_state(before) if before else None

    subject = conversation.subject if conversation.origin_channel.is_threaded else ""
    heading, texts = "" if last_reply else subject, [message.text_for_agent for message in new]
    text = "\n".join(filter(None, [heading, *texts]))
    fallback, language = fallback_for(run, model), choose_language(text, conversation.language)
    parser = parser_for(principal, language, fallback)
    decisions = _decisions_to_report(unanswered)
    inherited = _unreported_effects(unanswered)  # a yes may have been acted on already
    # An action's result can come before the reply to its yes, which must still be read as a yes.
    answered = {each.key for each in inherited if isinstance(each, ChangeFact) and texts}
    closed = [request for request in decisions if request.change not in answered]
    # A mail with only an attachment has no words.
    if (new and not text) or raises_topic(text, ShopPolicy.current().handoff_topics, language):
        parsed = ParsedTurn([Request(Intent.HUMAN, text, find_mentions(text, parser.own).labelled)])
    else:
        parsed = _conversation_parser(conversation, parser, previous, closed).read(texts)
        if heading:
            parsed = ParsedTurn(with_subject(parsed.requests, heading, parser))
    by_mail = not conversation.reply_channel.trusts_sender
    requests = parsed.requests
    if by_mail or any(message.came_by_mail for message in new):
        # Anyone can forge a yes, so the change is proposed again, with a new link.
        requests = [replace(r, consent=None, change="") if r.consent else r for r in requests]

    recalled = _orders_discussed(previous) if previous else ()
    if subject and last_reply and not recalled:  # as when the thread began with our own notice
        recalled = find_mentions(subject, parser.own).orders
    if last_reply and last_reply.staff_id and not recalled:  # staff wrote about a ticket
        told = conversation.tickets.filter(history__kind="told").exclude(order=None)
        recalled = tuple(told.order_by("-history__pk").values_list("order__number", flat=True)[:1])
    if last_reply and last_reply.staff_id and not recalled:  # staff changed an order
        made = OrderChange.objects.filter(origin=conversation.pk).exclude(made_by=None)
        own = made.filter(order__in=orders_of(principal)).order_by("-confirmed_at")
        recalled = tuple(own.values_list("order__number", flat=True)[:1])
    source = previous.reply.source if previous and previous.reply else None
    goal = Goal(
        text=text,
        requests=(*decisions, *requests),
        language=(conversation.language if parsed.is_answer else "") or language,
        draft=run.toolset == "draft",
        by_mail=by_mail,
        awaits_person=conversation.needs_person,
        recalled_orders=recalled,
        recalled_article=source.title if source else "",
        paused=()
        if any(isinstance(each, ChangeFact) for each in inherited)
        else tuple(parsed.paused),
        is_foreign=fallback is Fallback.MODEL and _writes_foreign(text, parsed, previous),
        inherited=inherited,
    )
    goal = with_skills(goal, previous, fallback, parsed.is_answer)
    requests = goal.requests[len(decisions) :]
    if goal.is_foreign or not run.playbooks or any(map(_needs_context, requests)):
        goal = memory.with_products(goal, previous)
        return memory.with_context(goal, run, principal, since, fallback)
    return goal


def fallback_for(run: Run, model: Model | None) -> Fallback:
    if model:
        return Fallback.SMALL_MODEL if model.is_small else Fallback.MODEL
    return Fallback.SUGGESTIONS if run.toolset == "customer" else Fallback.STAFF


def parser_for(
    principal: Principal, language: str, fallback: Fallback = Fallback.STAFF
) -> RequestParser:
    orders = orders_of(principal)
    rows = orders.values_list("key", "number", "shipments__key", "shipments__tracking_number")
    own = OwnRecords(
        orders={key: number for key, number, *_ in rows},
        parcels={key: number for *_, key, number in rows if key},
        item_names=cache(lambda: _item_names(principal)),
        is_guest=not principal.verified,
    )
    return RequestParser(own, language, fallback, shop_examples())


def stored_state(run: Run) -> State | None:
    """Load a run's state from its rows. Return None if it has stored no step yet."""
    if run.goal is None:
        return None
    return State(load(Goal, run.goal), load(Principal, run.principal), run.stored_steps())


def shop_examples() -> tuple[Example, ...]:
    rows = RouterExample.objects.order_by("pk").values_list("text", "intent")
    return tuple(Example(text, Intent(intent)) for text, intent in rows)


def _item_names(principal: Principal) -> list[str]:
    items = Item.objects.filter(order__in=orders_of(principal)).order_by("-order_id")
    return list(items.values_list("name", flat=True)[:ITEMS_KNOWN])


def _conversation_parser(
    conversation: Conversation,
    parser: RequestParser,
    previous: State | None,
    decisions: list[Request],
) -> ConversationParser:
    last = (previous and previous.reply) or Reply("")
    decided = {request.change for request in decisions}
    waiting = tuple(request for request in last.waiting if request.change not in decided)
    is_second_showing = False
    if waiting and waiting[0].asked is Question.CONFIRMATION:
        unconfirmed = OrderChange.objects.filter(origin=conversation.pk, confirmed_at=None)
        is_second_showing = unconfirmed.count() > 1
    offered = [number for b in last.buttons for request in b.requests for number in request.orders]
    listed = offered if len(set(offered)) == len(last.buttons) else []  # one button for each
    return ConversationParser(
        replace(parser, listed_orders=listed or (_orders_discussed(previous) if previous else ())),
        replace(last, waiting=waiting),
        has_history=bool(
            previous
            and (previous.goal.route != Intent.ASIDE.route or previous.goal.recalled_orders)
        ),
        by_model=bool(previous and previous.is_worded_by_model),
        is_second_showing=is_second_showing,
        wants_email=conversation.needs_person and not conversation.email,
    )


def _needs_context(request: Request) -> bool:
    return request.intent in (Intent.OPEN, Intent.HELP) or request.is_guess


def _writes_foreign(text: str, parsed: ParsedTurn, previous: State | None) -> bool:
    """A button, a number or a word or two does not show that they have changed language."""
    if previous and previous.goal.is_foreign:
        return parsed.is_answer or len(text.split()) < 4 or not detect_language(text)
    return not parsed.is_answer and is_foreign(text)


def _orders_discussed(state: State) -> tuple[str, ...]:
    """List the orders that a reply was about, without those that were fetched and not used."""
    assert state.reply
    numbers = [order.number for order in state.facts(OrderFact)]
    numbers += [parcel.order for parcel in state.facts(ParcelFact)]
    if state.is_worded_by_model:
        seen = [*numbers, *(order.number for order in state.listed_orders)]
        numbers = [n for n in seen if n.lstrip("#") in state.reply.text] or numbers
    numbers += [change.order for change in state.changes if change.order]
    return tuple(dict.fromkeys(numbers)) or state.goal.recalled_orders


def _decisions_to_report(unanswered: Sequence[Run]) -> list[Request]:
    decided = dict.fromkeys(run.change for run in unanswered if run.change)
    return [Request(traits_of(change.kind).intent, "", change=str(change.pk)) for change in decided]


def _unreported_effects(unanswered: Sequence[Run]) -> tuple[Effect, ...]:
    # A run passes on what it inherited, so the last one that stored a step has it all.
    states = (stored_state(run) for run in reversed(unanswered))
    return next((tuple(state.effects) for state in states if state), ())
