"""The chat page: it posts messages, and polls with a cursor for what is new."""

import uuid

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path
from django.utils import translation
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST, require_safe
from django_htmx.http import trigger_client_event

from agent import tasks
from agent.channels.feed import feed
from agent.channels.visitor import Visitor, demo_customers
from agent.deciders.model.client import configured_model
from tickets.models import Conversation
from tickets.services import BadMessage, check_message


@require_safe
@never_cache
def page(request: HttpRequest) -> HttpResponse:
    customers = list(demo_customers().prefetch_related("orders"))
    customer = next((each for each in customers if each.email == request.GET.get("as")), None)
    context = {
        "token": Visitor(uuid.uuid4(), customer.pk if customer else None).token,
        "customer": customer,
        "demo": settings.DESKHAND_DEMO,
        "demo_customers": customers,
        "model": configured_model(),
    }
    return render(request, "chat/page.html", context)


@require_POST
@csrf_exempt  # the token comes in a header, which another site cannot make a browser send
def send(request: HttpRequest) -> HttpResponse:
    visitor, client_id = Visitor.of(request), request.POST.get("client_id", "")
    try:
        text = check_message(request.POST.get("text", ""), client_id)
    except BadMessage as error:
        return HttpResponse(str(error), status=422, content_type="text/plain; charset=utf-8")
    Conversation.objects.get_or_create(
        pk=visitor.conversation_id,
        defaults={"channel": "chat", "customer_id": visitor.demo_customer_id},
    )
    model_decides = settings.DESKHAND_DEMO and "model_decides" in request.POST
    tasks.submit(visitor.conversation_id, text, client_id, playbooks=not model_decides)
    return trigger_client_event(HttpResponse(status=204), "message-sent")


@require_safe
@never_cache
def poll(request: HttpRequest) -> HttpResponse:
    cursor = request.GET.get("after", "")
    after = int(cursor) if cursor.isdecimal() and len(cursor) < 10 else 0
    changed = Conversation.objects.filter(
        pk=Visitor.of(request).conversation_id, sequence__gt=after
    )
    if (conversation := changed.first()) is None:
        return HttpResponse(status=204)
    with translation.override(conversation.language or settings.LANGUAGE_CODE):
        news = feed(conversation, after, with_trace=settings.DESKHAND_DEMO)
        return render(request, "chat/feed.html", {"feed": news})


app_name = "chat"
urlpatterns = [
    path("", page, name="page"),
    path("send", send, name="send"),
    path("poll", poll, name="poll"),
]
