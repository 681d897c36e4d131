"""The endpoints that an open chat page posts to and polls."""

from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import asdict

from django.conf import settings
from django.http import HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.shortcuts import get_object_or_404
from django.template.loader import render_to_string
from django.utils import translation
from django.utils.translation import gettext as _
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST, require_safe

from agent.channels.widget.feed import feed
from agent.channels.widget.limits import LimitReached
from agent.channels.widget.pages import chosen_language, in_visitors_language
from agent.channels.widget.receiving import Sender, StaleButton
from agent.channels.widget.sessions import Visitor, open_session
from agent.runtime import watchdog
from config.lib.client_address import client_address
from config.lib.shop_time import shop_time, shop_time_exempt
from tickets.conversations.services import BadMessage
from tickets.mail.outgoing import cancel_seen
from tickets.models import Conversation

REFUSALS: dict[type[BadMessage], int] = {StaleButton: 409, LimitReached: 429}
NO_STORE = {"Cache-Control": "no-store"}


def from_visitor(accept: Callable[[HttpRequest, Sender], None]) -> Callable[..., HttpResponseBase]:
    """Wrap a view so that it answers 204, or a refusal in plain text that the page shows."""

    @csrf_exempt  # the token comes in a header, which another site cannot make a browser send
    @require_POST
    @in_visitors_language
    def view(request: HttpRequest) -> HttpResponse:
        try:
            accept(request, Sender(Visitor.of(request), client_address(request)))
        except BadMessage as error:
            status = REFUSALS.get(type(error), 422)
            return HttpResponse(str(error), "text/plain; charset=utf-8", status)
        return HttpResponse(status=204)

    return view


@shop_time_exempt
@csrf_exempt  # it reads no cookie
@require_POST
@in_visitors_language
def session(request: HttpRequest) -> HttpResponse:
    login, resumes = request.POST.get("login", ""), "resume" in request.POST
    return JsonResponse(asdict(open_session(Visitor.known(request), login, resumes=resumes)))


@from_visitor
def send(request: HttpRequest, sender: Sender) -> None:
    sender.send_message(
        request.POST.get("text", ""),
        request.POST.get("client_id", ""),
        answers=sequence_in(request.POST["answers"]) if "answers" in request.POST else None,
        playbooks=not (settings.DESKHAND_DEMO and "model_decides" in request.POST),
    )


@from_visitor
def upload(request: HttpRequest, sender: Sender) -> None:
    if (file := request.FILES.get("photo")) is None:
        raise BadMessage(_("Please choose a photo."))
    sender.send_photo(file, request.POST.get("client_id", ""))


@from_visitor
def rate(request: HttpRequest, sender: Sender) -> None:
    sender.rate(request.POST.get("rating", ""), request.POST.get("comment", ""))


@shop_time_exempt
@require_safe
def poll(request: HttpRequest) -> HttpResponse:
    visitor, after = Visitor.of(request), sequence_in(request.GET.get("after", ""))
    if not _has_news(visitor, after):
        return HttpResponse(status=204, headers=NO_STORE)
    conversation = get_object_or_404(Conversation, pk=visitor.conversation_id)
    cancel_seen(conversation)
    with_trace = settings.DESKHAND_DEMO and "trace" in request.GET
    with (
        shop_time() if with_trace else nullcontext(),  # a message's dates are text already
        translation.override(chosen_language(request, conversation.language)),
    ):
        news = feed(conversation, after, with_trace=with_trace)
        return HttpResponse(render_to_string("chat/feed.html", {"feed": news}), headers=NO_STORE)


def _has_news(visitor: Visitor, after: int) -> bool:
    """Most polls end after this one query. A customer who has waited long gets the watchdog too."""
    status = visitor.chat_status()
    if status.has_lapsed:
        return False
    if status.unanswered_since and status.unanswered_since < watchdog.cutoff():
        with shop_time():
            if watchdog.rescue(conversation=visitor.conversation_id):
                return True
    return status.sequence > after


def sequence_in(text: str) -> int:
    return int(text) if text.isdecimal() and len(text) < 10 else 0
