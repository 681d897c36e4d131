"""The page where a customer confirms a change that was proposed by mail.

Mail scanners open links, so a GET changes nothing.
"""

from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone, translation
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods

from agent.models import Run, Step
from agent.replies.changes import about_change, proposal
from agent.runtime import runs, tasks
from agent.tools.changes import change_fact
from orders.models import OrderChange
from orders.statuses import ChangeStatus
from tickets import approvals
from tickets.conversations import services
from tickets.mail import incoming, outgoing
from tickets.models import Conversation, DeskSettings, Message

ANSWERS = {"yes": True, "no": False}


@csrf_exempt  # it reads no cookie: the link is the proof
@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
def confirm(request: HttpRequest, token: str) -> HttpResponse:
    change = outgoing.change_for(token)
    origin = change.origin if change else None
    conversation = Conversation.objects.filter(pk=origin).first() if origin else None
    if change is None or conversation is None:
        text = _("This link isn't valid. Please open the whole link from our email.")
        return render(request, "email/confirm.html", {"text": text}, status=404)
    with translation.override(conversation.language or "en"):
        if request.POST.get("answer") in ANSWERS:
            if run := _answer(change, agreed=ANSWERS[request.POST["answer"]]):
                tasks.wake(run)
            return redirect(request.path)
        return render(request, "email/confirm.html", _page_context(change, conversation))


@transaction.atomic
def _answer(change: OrderChange, *, agreed: bool) -> Run | None:
    """Store the answer, and start a run that mails the result and handles any other requests."""
    assert change.origin
    locked = services.lock(change.origin)
    change.refresh_from_db()
    if change.status != ChangeStatus.PROPOSED or _is_answered(change, locked):
        return None
    said = _("Confirmed with the link") if agreed else _("Declined with the link")
    services.add_message(
        locked, Message.Author.CUSTOMER, said, is_aside=True, client_id=str(change.pk)
    )
    if DeskSettings.current().agent != DeskSettings.Mode.ON:
        why = f"{change}: the customer has answered. The agent is not on, so nothing was changed."
        incoming.leave_unanswered(locked, why)
        return None
    approvals.answer(locked, change.pk, agreed=agreed, now=timezone.now())
    return runs.start(locked, "link", change=change)


def _page_context(change: OrderChange, conversation: Conversation) -> dict[str, object]:
    if change.status == ChangeStatus.WITHDRAWN and _ended_by_a_message(change, conversation):
        text = _(
            "This link ended with your next message, and it changed nothing. Please see our latest "
            "email."
        )
        return {"text": text}
    if change.status == ChangeStatus.PROPOSED:
        if _is_answered(change, conversation):
            return {
                "text": _("I've passed this to a person on our team, who will get back to you.")
            }
        if timezone.now() <= change.expires_at:
            return {"text": proposal(change_fact(change)), "is_open": True}
        change.status = ChangeStatus.EXPIRED
    return {"text": about_change(change_fact(change))}


def _is_answered(change: OrderChange, conversation: Conversation) -> bool:
    return conversation.messages.filter(client_id=str(change.pk)).exists()


def _ended_by_a_message(change: OrderChange, conversation: Conversation) -> bool:
    """Tell whether a later message withdrew the proposal, and not a takeover or the link's no."""
    steps = Step.objects.filter(run__conversation=conversation).order_by("pk")
    proposed = steps.filter(observation__fact__key=str(change.pk)).first()
    if proposed is None or _is_answered(change, conversation):
        return False
    later = conversation.messages.filter(sequence__gt=proposed.sequence)
    return later.filter(author=Message.Author.CUSTOMER).exists()
