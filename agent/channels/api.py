"""The JSON API, for programs that hold the shop's key."""

from secrets import compare_digest
from typing import Any
from uuid import UUID

from django.conf import settings
from django.core.exceptions import RequestDataTooBig
from django.http import Http404, HttpRequest, HttpResponse
from ninja import NinjaAPI, Schema, Status
from ninja.errors import AuthenticationError
from ninja.security import HttpBearer

from agent import runs, tasks, watchdog
from agent.review.report import as_json
from tickets.models import Conversation, Message
from tickets.services import BadMessage, start_conversation


class ShopKey(HttpBearer):
    def authenticate(self, request: HttpRequest, token: str) -> bool:
        key = settings.DESKHAND_API_KEY
        return bool(key) and compare_digest(token.encode(), key.encode())


api = NinjaAPI(title="Deskhand", version="1", auth=ShopKey(), docs_url=None)


class NewConversation(Schema):
    customer_email: str | None = None


class NewMessage(Schema):
    text: str
    client_id: str | None = None


@api.post("/conversations", response={201: dict[str, UUID]})
def create_conversation(request: HttpRequest, body: NewConversation | None = None) -> Status[Any]:
    email = body.customer_email if body else None
    return Status(201, {"id": start_conversation("api", email or "").pk})


@api.post("/conversations/{conversation_id}/messages", response={202: dict[str, bool]})
def send_message(request: HttpRequest, conversation_id: str, body: NewMessage) -> Status[Any]:
    if run := runs.receive(_conversation(conversation_id).pk, body.text, body.client_id or ""):
        tasks.wake(run)
    return Status(202, {"accepted": True})


@api.get("/conversations/{conversation_id}")
def read_conversation(request: HttpRequest, conversation_id: str) -> dict[str, Any]:
    conversation = _conversation(conversation_id)
    watchdog.rescue(conversation.pk)
    # Runs are read first, so whoever sees a finished run also sees its reply and its ticket.
    reports = [as_json(run) for run in conversation.runs.select_related("reply")]
    return {
        "id": conversation.pk,
        "messages": [_message(message) for message in conversation.messages.all()],
        "runs": reports,
        "tickets": [
            {"number": ticket.number, "status": ticket.status}
            for ticket in conversation.tickets.order_by("pk")
        ],
    }


def _message(message: Message) -> dict[str, Any]:
    return {
        "author": message.author,
        "text": message.plain_text,
        "cards": message.cards,
        "buttons": message.buttons,
    }


def _conversation(conversation_id: str) -> Conversation:
    try:
        return Conversation.objects.get(pk=UUID(conversation_id))
    except (ValueError, Conversation.DoesNotExist) as error:
        raise Http404 from error


@api.exception_handler(BadMessage)
def bad_message(request: HttpRequest, error: Any) -> HttpResponse:
    return api.create_response(request, {"detail": str(error)}, status=422)


@api.exception_handler(RequestDataTooBig)
def too_big(request: HttpRequest, error: Any) -> HttpResponse:
    detail = f"The body is over {settings.DATA_UPLOAD_MAX_MEMORY_SIZE:,} bytes."
    return api.create_response(request, {"detail": detail}, status=413)


@api.exception_handler(AuthenticationError)
def no_key(request: HttpRequest, error: Any) -> HttpResponse:
    detail = "Send the shop's DESKHAND_API_KEY as a bearer token. With none set, the API is closed."
    return api.create_response(request, {"detail": detail}, status=401)
