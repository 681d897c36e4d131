"""The reply box on a ticket's page: what it shows, and sending or keeping its text."""

import uuid
from hashlib import sha256
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest
from django.urls import reverse

from config.lib.admin import require
from tickets.automation import notices
from tickets.conversations import card_numbers
from tickets.inbox import reply_box, ticket_replies
from tickets.inbox.actions import Refused
from tickets.inbox.views import staff_of
from tickets.models import Attachment, Message, Ticket


class ReplyForm(forms.Form):
    send = forms.ChoiceField(choices=Ticket.Status.choices)
    recipient = forms.CharField()
    seen = forms.IntegerField(min_value=0, max_value=2**62)


def context(request: HttpRequest, ticket: Ticket) -> dict[str, Any]:
    newest, conversation = ticket.messages.last(), notices.requester(ticket)
    destination = ticket.customer.email if ticket.customer else ""
    if conversation:
        destination = conversation.origin_channel.destination(conversation)
    return {
        "reply_goes_to": destination,
        "recipient": notices.recipient(ticket),
        "unreached": notices.unreached(ticket),
        "last_message": ticket.messages.exclude(author=Message.Author.AGENT).last(),
        "seen": newest.pk if newest else 0,
        "client_id": uuid.uuid4(),
        "reply_tools": reply_box.tools(
            reverse("admin:tickets_ticket_saved_reply", args=[ticket.pk])
        ),
        "unsent_files": _file_names(request),
        "unsent": request.POST.get("text") or request.session.get(_session_key(ticket), ""),
    }


def send(request: HttpRequest, ticket: Ticket, chosen_status: str) -> None:
    """Send the reply. A plain "Send" opens the ticket, unless staff chose another status."""
    require(request.user.has_perm("tickets.change_conversation"))
    if not (form := ReplyForm(request.POST)).is_valid():
        raise Refused("The page was out of date. Send it again.")
    status = form.cleaned_data.pop("send")
    if status == Ticket.Status.OPEN:
        status = chosen_status or status
    text = request.POST.get("text", "")
    files: list[Attachment] = getattr(request, "files_to_send", [])
    checks = {"client_id": _client_id(request), **form.cleaned_data}
    ticket_replies.reply(ticket, staff_of(request), text, status=status, files=files, **checks)
    request.session.pop(_session_key(ticket), None)
    messages.success(
        request, "Your reply is on its way. If its email fails, the ticket opens again."
    )


def is_double_click(request: HttpRequest, ticket: Ticket) -> bool:
    return "send" in request.POST and ticket_replies.was_sent(ticket, _client_id(request))


def keep_unsent(request: HttpRequest, ticket: Ticket) -> None:
    """Keep typed text for the reply box. An unedited draft is not kept, as it may be replaced."""
    text = request.POST.get("text", "").strip()
    if text and text != request.POST.get("draft", "").strip():
        request.session[_session_key(ticket)] = card_numbers.mask(text, ticket.customer_id)
        messages.warning(request, f"Your reply on {ticket} is kept, but has not been sent.")
    else:
        request.session.pop(_session_key(ticket), None)
    if names := _file_names(request):
        messages.warning(request, f"Files are not kept. Attach them again to send them: {names}.")


def _client_id(request: HttpRequest) -> str:
    """Return the reply's id, which is the same for a double click and differs after an edit."""
    parts = (request.POST.get("client_id"), request.POST.get("text"), _file_names(request))
    return sha256(repr(parts).encode()).hexdigest()


def _file_names(request: HttpRequest) -> str:
    return ", ".join(str(file.name) for file in request.FILES.getlist("files"))


def _session_key(ticket: Ticket) -> str:
    return f"unsent-{ticket.pk}"
