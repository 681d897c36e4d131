"""The reply box on a ticket's page."""

import uuid
from typing import Any

from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import permission_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from tickets import card_numbers
from tickets.automation import notices
from tickets.inbox import ticket_replies
from tickets.inbox.actions import Refused
from tickets.inbox.views import staff_of
from tickets.models import Message, Ticket
from tickets.services import BadMessage
from tickets.ticketing import AlreadyOpen


class ReplyForm(forms.Form):
    status = forms.ChoiceField(choices=Ticket.Status.choices)
    client_id = forms.CharField(max_length=100)
    seen = forms.IntegerField()


def reply_box(request: HttpRequest, ticket: Ticket) -> dict[str, Any]:
    newest = ticket.messages.last()
    return {
        "reply_goes_to": _destination(ticket),
        "last_message": ticket.messages.exclude(author=Message.Author.AGENT).last(),
        "seen": newest.pk if newest else 0,
        "client_id": uuid.uuid4(),
        "unsent": request.session.pop(f"unsent-{ticket.pk}", ""),
    }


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


@require_POST
@permission_required(["tickets.change_ticket", "tickets.change_conversation"], raise_exception=True)
def reply(request: HttpRequest, pk: int) -> HttpResponse:
    ticket, form = get_object_or_404(Ticket, pk=pk), ReplyForm(request.POST)
    text = request.POST.get("text", "")
    try:
        if not form.is_valid():
            raise Refused("The page was out of date. Send it again.")
        ticket_replies.reply(ticket, staff_of(request), text, **form.cleaned_data)
    except (Refused, BadMessage, AlreadyOpen) as refusal:
        messages.error(request, f"Not sent. {refusal}")
        request.session[f"unsent-{pk}"] = card_numbers.mask(text, ticket.customer_id)
    else:
        messages.success(
            request, "Your reply is on its way. If its email fails, the ticket opens again."
        )
    return redirect("admin:tickets_ticket_change", pk)
