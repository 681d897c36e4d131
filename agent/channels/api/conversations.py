"""The API's conversation routes. The caller holds the shop's key and names the customer."""

from typing import Any
from uuid import UUID

from django.db.models import prefetch_related_objects
from django.http import FileResponse, HttpRequest
from django.urls import reverse
from django.utils import translation
from ninja import Router, Schema, Status
from ninja.errors import HttpError
from pydantic import BaseModel, ConfigDict, Field

from agent.channels.api.errors import BadFields, Refusal
from agent.core.steps import Outcome
from agent.review.report import all_as_json
from agent.runtime import runs, tasks, watchdog
from tickets.conversations import attachments
from tickets.conversations.services import start_conversation
from tickets.models import Attachment, Conversation, Message

router = Router()


class NewConversation(Schema):
    customer_email: str | None = Field(
        None, description="Without it, the customer is a guest.", examples=["buyer@example.com"]
    )


class Started(Schema):
    id: UUID


class NewMessage(Schema):
    text: str = Field(description="1 to 4,000 characters.", examples=["Where is my order?"])
    client_id: str | None = Field(
        None, description="Up to 100 characters. A repeated one is one message.", examples=["m1"]
    )


class Accepted(Schema):
    accepted: bool = True


class Attached(Schema):
    name: str = Field(examples=["Return label.pdf"])
    content_type: str = Field(description="`application/pdf` or `image/jpeg`.")
    size: int = Field(description="In bytes.")
    url: str = Field(description="The path at which to download it, with the key.")


class Said(Schema):
    author: str = Field(description="`customer`, `agent` or `staff`.", examples=["agent"])
    text: str
    cards: list[dict[str, Any]] = Field(description="Orders and parcels, drawn from the records.")
    buttons: list[dict[str, Any]] = Field(description="To press one, send its `text`.")
    form: dict[str, Any] | None = Field(
        description="To submit it, send one `label: value` line for each of its `fields`."
    )
    choices: str = Field(
        description="The buttons and the form as plain text, to show after `text`. A proposal has "
        "none, since its `text` asks for a yes or a no."
    )
    attachments: list[Attached] = Field(description="The files that staff sent with it.")


class RunReport(BaseModel):
    """One turn of the agent. It holds reasoning and raw observations: keep it from customers."""

    model_config = ConfigDict(extra="allow")

    id: UUID
    route: str = Field(description="What was asked for.", examples=["order_status"])
    outcome: Outcome
    reply: str = Field(description="The prose and then its receipts, as plain text.")
    language: str = Field(examples=["en"])
    steps: list[dict[str, Any]] = Field(
        description="Each has `decided_by`, `reasoning`, `action`, `observation`, `state_update` "
        "and `next_step`."
    )


class TicketBrief(Schema):
    number: str = Field(examples=["T-1042"])
    status: str = Field(examples=["open"])


class Transcript(Schema):
    id: UUID
    messages: list[Said]
    runs: list[RunReport]
    tickets: list[TicketBrief]


@router.post(
    "/conversations", summary="Start a conversation", response={201: Started, 422: BadFields}
)
def create_conversation(request: HttpRequest, body: NewConversation | None = None) -> Status[Any]:
    """The key vouches for `customer_email`, which opens all of that customer's orders."""
    email = body.customer_email if body else None
    return Status(201, Started(id=start_conversation("api", email or "").pk))


@router.post(
    "/conversations/{conversation_id}/messages",
    summary="Send the customer's message",
    response={202: Accepted, 404: Refusal, 422: BadFields},
)
def send_message(request: HttpRequest, conversation_id: str, body: NewMessage) -> Status[Any]:
    """The reply comes later. No run starts while staff own the conversation or the agent is off."""
    if run := runs.receive(_conversation(conversation_id).pk, body.text, body.client_id or ""):
        tasks.wake(run)
    return Status(202, Accepted())


@router.get(
    "/conversations/{conversation_id}",
    summary="Read a conversation",
    response={200: Transcript, 404: Refusal},
)
def read_conversation(request: HttpRequest, conversation_id: str) -> dict[str, Any]:
    """Poll it until its last run is no longer `running`. Show customers only `messages`."""
    conversation = _conversation(conversation_id)
    watchdog.rescue(conversation=conversation.pk)
    # Runs are read first, so whoever sees a finished run also sees its reply and its ticket.
    reports = [RunReport(**report) for report in all_as_json(conversation)]
    with translation.override(conversation.language or "en"):
        written = list(conversation.messages.all())
        prefetch_related_objects([each for each in written if each.staff_id], "attachments")
        asking = conversation.runs.filter(outcome=Outcome.AWAITING_CONFIRMATION)
        proposals = set(asking.values_list("reply", flat=True))
        messages = [_said(each, is_proposal=each.pk in proposals) for each in written]
    return {
        "id": conversation.pk,
        "messages": messages,
        "runs": reports,
        "tickets": conversation.tickets.order_by("pk"),
    }


@router.get(
    "/conversations/{conversation_id}/attachments/{attachment_id}",
    summary="Download a file that staff sent",
    response={200: None, 404: Refusal},
)
def download_attachment(
    request: HttpRequest, conversation_id: str, attachment_id: str
) -> FileResponse:
    """The body is the file itself. Pass it on to the customer, and keep the key from them."""
    own = Attachment.objects.filter(message__conversation=_conversation(conversation_id))
    try:
        return attachments.download(own.get(pk=UUID(attachment_id)))
    except (ValueError, Attachment.DoesNotExist) as error:
        raise HttpError(404, "There is no such attachment.") from error


def _attached(message: Message) -> list[Attached]:
    return [
        Attached(
            name=file.name,
            content_type=file.content_type,
            size=file.size,
            url=reverse("api-1:download_attachment", args=[message.conversation_id, file.pk]),
        )
        for file in (message.attachments.all() if message.staff_id else [])
    ]


def _said(message: Message, *, is_proposal: bool) -> Said:
    return Said(
        author=message.author,
        text=message.plain_text,
        cards=message.cards,
        buttons=message.buttons,
        form=message.form,
        choices="" if is_proposal else message.choices_as_text,  # a number is never a yes
        attachments=_attached(message),
    )


def _conversation(conversation_id: str) -> Conversation:
    try:
        return Conversation.objects.get(pk=UUID(conversation_id))
    except (ValueError, Conversation.DoesNotExist) as error:
        raise HttpError(404, "There is no such conversation.") from error
