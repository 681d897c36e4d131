"""The panel above a reply box. The page loads it, and reloads it while something is under way."""

from typing import Any
from uuid import UUID

from django.contrib import admin
from django.core.exceptions import BadRequest, PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import path
from django.views.decorators.http import require_http_methods
from django_htmx.http import trigger_client_event

from agent.assist import suggesting, translating
from agent.assist.subjects import Subject
from agent.assist.suggestion import to_show
from agent.deciders.model.client import configured_model
from agent.runtime import budget, tasks, watchdog
from tickets.conversations.services import BadMessage
from tickets.inbox.actions import Refused
from tickets.inbox.views import staff_of
from tickets.models import Conversation, DeskSettings, Message, Ticket, Translation

MESSAGES_SHOWN = 200  # the newest that can have a translation under them
TRANSLATED_AT_ONCE = 50


@require_http_methods(["GET", "POST"])
def panel(request: HttpRequest, pk: UUID | int) -> HttpResponse:
    staff = staff_of(request)
    kinds = ["conversation", *(["ticket"] if isinstance(pk, int) else [])]
    may_act = staff.has_perms([f"tickets.change_{kind}" for kind in kinds])
    may_read = staff.has_perms([f"tickets.view_{kind}" for kind in kinds])
    if not (may_act or (may_read and request.method == "GET")):
        raise PermissionDenied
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
    suggestion = to_show(subject, run, staff) if run else None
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


urlpatterns = [
    path("conversation/<uuid:pk>/", admin.site.admin_view(panel), name="assist_conversation"),
    path("ticket/<int:pk>/", admin.site.admin_view(panel), name="assist_ticket"),
]
