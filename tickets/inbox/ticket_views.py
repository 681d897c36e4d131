"""The reply box on a ticket's page. It is part of the ticket's form, so neither loses the other."""

import uuid
from typing import Any

from django import forms
from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest

from tickets.automation import notices
from tickets.conversations import card_numbers
from tickets.inbox import ticket_replies
from tickets.inbox.actions import Refused
from tickets.inbox.views import staff_of
from tickets.models import Message, Ticket


class ReplyForm(forms.Form):
    send = forms.ChoiceField(choices=Ticket.Status.choices)
    client_id = forms.CharField(max_length=100)
    seen = forms.IntegerField(min_value=0, max_value=2**62)


def reply_box(request: HttpRequest, ticket: Ticket) -> dict[str, Any]:
    newest = ticket.messages.last()
    return {
        "reply_goes_to": _destination(ticket),
        "last_message": ticket.messages.exclude(author=Message.Author.AGENT).last(),
        "seen": newest.pk if newest else 0,
        "client_id": uuid.uuid4(),
        "unsent": request.POST.get("text") or request.session.get(_key(ticket), ""),
    }


def send(request: HttpRequest, ticket: Ticket, chosen_status: str) -> None:
    """A plain "Send" opens the ticket, unless staff chose another status on the same page."""
    if not request.user.has_perm("tickets.change_conversation"):
        raise PermissionDenied
    if not (form := ReplyForm(request.POST)).is_valid():
        raise Refused("The page was out of date. Send it again.")
    status = form.cleaned_data.pop("send")
    if status == Ticket.Status.OPEN:
        status = chosen_status or status
    text = request.POST.get("text", "")
    ticket_replies.reply(ticket, staff_of(request), text, status=status, **form.cleaned_data)
    request.session.pop(_key(ticket), None)
    messages.success(
        request, "Your reply is on its way. If its email fails, the ticket opens again."
    )


def keep_unsent(request: HttpRequest, ticket: Ticket) -> None:
    """What they typed comes back in the box. An unedited draft is not kept: it may be replaced."""
    text = request.POST.get("text", "").strip()
    if text and text != request.POST.get("draft", "").strip():
        request.session[_key(ticket)] = card_numbers.mask(text, ticket.customer_id)
        messages.warning(request, f"Your reply on {ticket} is kept, but has not been sent.")
    else:
        request.session.pop(_key(ticket), None)


def _key(ticket: Ticket) -> str:
    return f"unsent-{ticket.pk}"


def _destination(ticket: Ticket) -> str:
    conversation = notices.requester(ticket)
    if conversation is None:
        return ticket.customer.email if ticket.customer else ""
    if conversation.channel == "email":
        return conversation.email
    if conversation.channel != "chat":
        return f"the conversation with {conversation}"
    if conversation.email:
        return f"their chat, or to {conversation.email} if they have left it"
    return "their chat alone: they left no email address"
