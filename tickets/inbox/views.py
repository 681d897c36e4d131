"""The inbox and the conversation page. An action triggers a poll, which updates the page."""

from collections.abc import Sequence
from operator import attrgetter
from typing import Any
from uuid import UUID

from django.contrib.auth.models import User
from django.core.exceptions import BadRequest, PermissionDenied
from django.core.paginator import Paginator
from django.db.models import Model, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.utils import timezone
from django.views.decorators.http import require_POST
from django_htmx.http import trigger_client_event

from config.lib.admin import render_page, requires
from orders.models import OrderChange
from tickets import approvals
from tickets.conversations import attachments
from tickets.conversations.services import BadMessage
from tickets.customer_panel.contact import Contact
from tickets.customer_panel.panel import CustomerPanel
from tickets.inbox import actions, presence, queues, reply_box
from tickets.inbox.staff import colleagues
from tickets.models import Conversation, DeskSettings, Ticket

RECENT_MAILS = 5
PAGE_SIZE = 25

may_read = requires("tickets.view_conversation")
may_act = requires("tickets.change_conversation")


@may_read
def inbox(request: HttpRequest) -> HttpResponse:
    all_queues = queues.queues(staff_of(request))
    chosen = name if (name := request.GET.get("view", "")) in all_queues else "waiting"
    counts = queues.counts(all_queues)
    pages = Paginator(queues.keys_in_order(all_queues[chosen]), PAGE_SIZE)
    pages.count = counts[chosen]
    page = pages.get_page(request.GET.get("page"))
    context = {
        "tabs": [(name, queue.title, counts[name]) for name, queue in all_queues.items()],
        "chosen": chosen,
        "queue": all_queues[chosen],
        "page": page,
        "colleagues": colleagues(),
        "rows": queues.rows(list(page)),
        **_banners(),
    }
    if "HX-Request" in request.headers:
        return render(request, "staff/inbox/list.html", context)
    return render_page(request, "staff/inbox/page.html", "Inbox", context)


@may_read
def waiting_count(request: HttpRequest) -> HttpResponse:
    return HttpResponse(str(queues.begun().filter(queues.waiting()).count() or ""))


@may_read
def conversation_page(request: HttpRequest, pk: UUID) -> HttpResponse:
    context = {
        **_conversation_context(get_object_or_404(Conversation, pk=pk)),
        "reply_tools": reply_box.tools(
            reverse("admin:tickets_conversation_saved_reply", args=[pk])
        ),
        **_banners(),
    }
    return render_page(request, "staff/conversation/page.html", "Conversation", context)


@may_read
def updates(request: HttpRequest, pk: UUID) -> HttpResponse:
    conversation = get_object_or_404(Conversation, pk=pk)
    seen = whole_number(request.GET.get("seen", ""))
    response = HttpResponse(status=204)
    if seen < conversation.sequence:
        context = _conversation_context(conversation, seen)
        response = render(request, "staff/conversation/updates.html", context)
    return presence.announce(response, conversation, staff_of(request))


@requires("tickets.view_ticket")
def ticket_presence(request: HttpRequest, pk: int) -> HttpResponse:
    ticket = get_object_or_404(Ticket, pk=pk)
    return presence.announce(HttpResponse(status=204), ticket, staff_of(request))


@require_POST
@may_act
def act(request: HttpRequest, pk: UUID) -> HttpResponse:
    conversation = get_object_or_404(Conversation, pk=pk)
    try:
        _perform(request, conversation)
    except (actions.Refused, BadMessage) as refusal:
        return notice(request, str(refusal), refused=True)
    return notice(request, "")


@require_POST
@requires("orders.change_orderchange")
def decide(request: HttpRequest, pk: UUID) -> HttpResponse:
    change = get_object_or_404(OrderChange, pk=pk)
    try:
        return notice(request, decide_as_posted(request, change))
    except (actions.Refused, BadMessage) as refusal:
        return notice(request, str(refusal), refused=True)


def decide_as_posted(request: HttpRequest, change: OrderChange) -> str:
    decision, note = request.POST.get("decision", ""), request.POST.get("note", "")
    remedy = decision if decision in change.its_kind.remedies else ""
    if not remedy and decision not in ("approve", "decline"):
        raise BadRequest("The decision must be approve or decline.")
    approved = decision != "decline"
    return actions.decide(change, staff_of(request), approved=approved, note=note, remedy=remedy)


def staff_of(request: HttpRequest) -> User:
    if not isinstance(request.user, User):
        raise PermissionDenied
    return request.user


def _perform(request: HttpRequest, conversation: Conversation) -> None:
    staff, form = staff_of(request), request.POST
    text, client_id = form.get("text", ""), form.get("client_id", "")
    seen = whole_number(form.get("seen", ""))
    match form.get("action"):
        case "reply":
            tickets = [whole_number(each) for each in form.getlist("tickets")]
            files = attachments.check(request.FILES.getlist("files"))
            actions.reply(
                conversation,
                staff,
                text,
                client_id=client_id,
                seen=seen,
                tickets=tickets,
                files=files,
            )
        case "note":
            if request.FILES:
                raise actions.Refused("A note cannot hold files. Remove them, or send a reply.")
            actions.add_note(conversation, staff, text, client_id=client_id)
        case "take_over":
            actions.take_over(conversation, staff)
        case "assign":
            to = get_object_or_404(User, pk=whole_number(form.get("to", "")))
            actions.assign(conversation, staff, to=to)
        case "resolve":
            actions.resolve(conversation, staff, seen=seen)
        case "hand_back":
            actions.hand_back(conversation, staff)
        case _:
            raise BadRequest("There is no such action.")


def _conversation_context(conversation: Conversation, after: int = 0) -> dict[str, Any]:
    """Return what the conversation page shows, from sequence number `after` on."""
    waiting = OrderChange.objects.filter(origin=conversation.pk, status__in=approvals.FOR_STAFF)
    tickets = conversation.tickets.unresolved().without_tasks()
    mails = conversation.mails.filter(message__sequence__lte=after)
    return {
        "conversation": conversation,
        "entries": _entries(conversation, after),
        "identity": _identity(conversation),
        "in_queue": Conversation.objects.filter(queues.needs_person(), pk=conversation.pk).exists(),
        "approvals": [(each, approvals.details(each)) for each in waiting.select_related("order")],
        "open_tickets": tickets.select_related("order").order_by("pk"),
        "customer_panel": CustomerPanel(Contact(conversation)),
        # These are on the page already, and may have been sent or refused since.
        "mails_shown": mails.order_by("-created_at")[:RECENT_MAILS],
        "colleagues": colleagues(),
        "longest_note": actions.LONGEST_DECISION_NOTE,
    }


def _entries(conversation: Conversation, after: int) -> list[Model]:
    # The upper bound leaves anything that is written during this read to the next poll.
    new = Q(sequence__gt=after, sequence__lte=conversation.sequence)
    messages = conversation.messages.select_related("staff", "written_by", "mail_in", "mail_out")
    notes = conversation.notes.select_related("staff")
    entries = [*messages.filter(new).prefetch_related("photos", "attachments"), *notes.filter(new)]
    return sorted(entries, key=attrgetter("sequence"))


def _identity(conversation: Conversation) -> str:
    if conversation.customer_id:
        return conversation.origin_channel.identity_label
    return "lookup" if conversation.looked_up.exists() else "anonymous"


def whole_number(text: str) -> int:
    if not text.isdecimal() or len(text) > 9:
        raise BadRequest(f"{text[:20]!r} is not a number.")
    return int(text)


def notice(
    request: HttpRequest,
    text: str,
    *,
    refused: bool = False,
    held: Sequence[tuple[Conversation, str]] = (),
) -> HttpResponse:
    context = {"text": text, "refused": refused, "held": held}
    response = render(request, "staff/notice.html", context, status=422 if refused else 200)
    return trigger_client_event(response, "acted")


def _banners() -> dict[str, object]:
    overdue = Ticket.objects.filter(due_at__lt=timezone.now())
    return {"desk": DeskSettings.current(), "overdue": overdue.count}
