"""The panel above a reply box. The page loads it, and reloads it while something is under way."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.contrib import admin
from django.contrib.auth.models import User
from django.core.exceptions import BadRequest
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import path, reverse
from django.views.decorators.http import require_http_methods
from django_htmx.http import trigger_client_event

from agent.assist import suggesting, translating
from agent.assist.subjects import Subject
from agent.core.facts import OrderFact, ParcelFact
from agent.core.state import State
from agent.core.steps import Outcome
from agent.deciders.model.client import configured_model
from agent.models import Run
from agent.replies.products import products_discussed
from agent.review.trace import TITLES
from agent.runtime import budget, tasks, watchdog
from agent.runtime.goals import stored_state
from config.lib.admin import require
from orders.models import Order
from orders.numbers import order_key
from tickets.conversations.services import BadMessage
from tickets.inbox.actions import Refused
from tickets.inbox.views import staff_of
from tickets.models import Conversation, DeskSettings, Message, Ticket, Translation

MESSAGES_SHOWN = 200  # the newest that can have a translation under them
TRANSLATED_AT_ONCE = 50


@dataclass(frozen=True)
class Source:
    label: str
    url: str = ""


@dataclass(frozen=True)
class Suggestion:
    run: Run
    is_outdated: bool
    is_running: bool
    has_no_worker: bool
    progress: str = ""
    text: str = ""
    why_nothing: str = ""
    is_by_model: bool = False
    sources: tuple[Source, ...] = ()


@require_http_methods(["GET", "POST"])
def panel(request: HttpRequest, pk: UUID | int) -> HttpResponse:
    staff = staff_of(request)
    kinds = ["conversation", *(["ticket"] if isinstance(pk, int) else [])]
    may_act = staff.has_perms([f"tickets.change_{kind}" for kind in kinds])
    may_read = staff.has_perms([f"tickets.view_{kind}" for kind in kinds])
    require(may_act or (may_read and request.method == "GET"))
    if isinstance(pk, int):
        subject = Subject.of_ticket(get_object_or_404(Ticket, pk=pk))
    else:
        subject = Subject(get_object_or_404(Conversation, pk=pk))
    if request.method == "GET":
        return render(request, "assist/panel.html", _context(request, subject, may_act))
    refusal = ""
    try:
        _perform(request, subject)
    except (Refused, BadMessage) as why:
        refusal = str(why)
    context = {"text": refusal, "refused": True}
    response = render(request, "staff/notice.html", context, status=422 if refusal else 200)
    return trigger_client_event(response, "assisted")


def _perform(request: HttpRequest, subject: Subject) -> None:
    staff, form = staff_of(request), request.POST
    match form.get("action"):
        case "suggest":
            if not (subject.ticket or subject.customer_messages.exists()):
                raise Refused("The customer has written nothing to answer yet.")
            if run := suggesting.start(subject, staff, form.get("shown", "")):
                tasks.wake(run)
        case "translate":
            _need_model()
            messages = [each for each in _shown(subject) if _is_translatable(each)]
            if chosen := form.get("message"):
                if not (messages := [each for each in messages if str(each.pk) == chosen]):
                    raise Http404
            else:
                done = _translations(messages)
                messages = [m for m in messages if not (m.pk in done and done[m.pk].text)]
            translating.ask_for_messages(subject, staff, messages[-TRANSLATED_AT_ONCE:])
        case "translate_reply":
            _need_model()
            if not form.get("text", "").strip():
                raise Refused("Write your reply first, and then translate it.")
            translating.ask_for_reply(subject, staff, form["text"])
        case _:
            raise BadRequest("There is no such action.")


def _need_model() -> None:
    if configured_model() is None:
        raise Refused("Translation needs a model. A manager can set one up under Settings.")
    if budget.is_spent():
        raise Refused("Today's token budget is spent. A manager can raise it under Settings.")


def _context(request: HttpRequest, subject: Subject, may_act: bool) -> dict[str, Any]:
    staff, has_model = staff_of(request), configured_model() is not None
    messages = _shown(subject, request.GET.get("seen", ""))
    stored = _translations(messages)
    entries = [(m, stored.get(m.pk)) for m in messages if m.pk in stored or _is_translatable(m)]
    run = subject.suggestions.last() if may_act else None
    suggestion = _suggestion(subject, run, staff) if run else None
    preview = translating.preview(subject, staff) if may_act else None
    waiting = [each.due_at for each in (preview, *stored.values()) if each and each.due_at]
    return {
        "may_act": may_act,
        "may_translate": may_act and has_model,
        "is_budget_spent": has_model and suggestion and budget.is_spent(),
        "on_ticket": subject.ticket is not None,
        "run": run,
        "suggestion": suggestion,
        "preview": preview,
        "entries": entries,
        "untranslated": sum(translation is None for _, translation in entries),
        "is_busy": bool(waiting or (suggestion and suggestion.is_running)),
        "has_no_worker": (suggestion and suggestion.has_no_worker) or _is_stuck(waiting),
    }


def _is_stuck(due: list[Any]) -> bool:
    """A claimed job is due in the future, so one of those shows that a worker is at it."""
    return bool(due) and max(due) < watchdog.cutoff()


def _shown(subject: Subject, seen: str = "") -> list[Message]:
    """Returns the messages on the page, oldest first. A ticket's shows only a person's last."""
    if subject.ticket:
        return list(subject.ticket.messages.exclude(author=Message.Author.AGENT).reverse()[:1])
    messages = subject.messages
    if seen.isdecimal() and len(seen) < 10:
        messages = messages.filter(sequence__lte=int(seen))
    return list(messages.reverse()[:MESSAGES_SHOWN])[::-1]


def _is_translatable(message: Message) -> bool:
    return message.author != Message.Author.STAFF and any(map(str.isalpha, message.text))


def _translations(messages: list[Message]) -> dict[int | None, Translation]:
    language = DeskSettings.current().language_of_staff
    stored = Translation.objects.filter(message__in=messages)
    return {
        each.message_id: each for each in stored if each.original or each.staff_language == language
    }


def _suggestion(subject: Subject, run: Run, staff: User) -> Suggestion | None:
    """Describes the run, or returns None once staff have replied or chosen another customer."""
    writers = suggesting.written_since(subject, run)
    reader = (subject.conversation or subject.record).customer_id
    if Message.Author.STAFF in writers or run.principal["customer_id"] not in (None, reader):
        return None
    state, is_running = stored_state(run), run.outcome == Outcome.RUNNING
    is_waiting = is_running and (run.lease_until or run.created_at) < watchdog.cutoff()
    if state is None or state.reply is None:
        done = [action.tool for action, _ in state.results] if state else []
        progress = " · ".join(dict.fromkeys(TITLES.get(tool, tool) for tool in done))
        return Suggestion(run, bool(writers), is_running, is_waiting, progress)
    return Suggestion(
        run,
        bool(writers),
        is_running=False,
        has_no_worker=False,
        text=state.reply.text,
        why_nothing=state.steps[-1].decision.reasoning,
        is_by_model=state.is_worded_by_model,
        sources=tuple(dict.fromkeys(_sources(state, staff))),
    )


def _sources(state: State, staff: User) -> Iterator[Source]:
    """Yields the records that the run read, and those from earlier turns that its text names."""
    assert state.reply
    text, recalled = state.reply.text, [each.fact for each in state.goal.memory]
    named = [*state.listed_orders, *(each for each in recalled if isinstance(each, OrderFact))]
    numbers = [order.number for order in state.facts(OrderFact)]
    numbers += [order.number for order in named if order.number.lstrip("#") in text]
    parcels = state.facts(ParcelFact)
    parcels += [p for p in recalled if isinstance(p, ParcelFact) and p.tracking_number in text]

    keys = [order_key(each) for each in (*numbers, *(parcel.order for parcel in parcels))]
    found = Order.objects.filter(key__in=keys if staff.has_perm("orders.view_order") else [])
    urls = {
        key: reverse("admin:orders_order_change", args=[pk])
        for key, pk in found.values_list("key", "pk")
    }
    for number in numbers:
        yield Source(f"Order {number}", urls.get(order_key(number), ""))
    for parcel in parcels:
        yield Source(f"Parcel {parcel.tracking_number}", urls.get(order_key(parcel.order), ""))
    for chosen in products_discussed(state):
        yield Source(f"Product: {chosen.label}", _web_link(chosen.product.url))
    if passage := state.reply.source:
        url = _web_link(passage.url)
        if passage.article and not url and staff.has_perm("tickets.view_article"):
            url = reverse("admin:tickets_article_change", args=[passage.article])
        yield Source(f"Article: {passage.title}", url)


def _web_link(url: str) -> str:
    return url if url.startswith(("https://", "http://")) else ""


urlpatterns = [
    path("conversation/<uuid:pk>/", admin.site.admin_view(panel), name="assist_conversation"),
    path("ticket/<int:pk>/", admin.site.admin_view(panel), name="assist_ticket"),
]
