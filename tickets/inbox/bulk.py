"""Assigns or resolves the conversations that are ticked in the inbox."""

from uuid import UUID

from django.contrib.auth.models import User
from django.core.exceptions import BadRequest
from django.http import HttpRequest, HttpResponse
from django.template.defaultfilters import pluralize
from django.views.decorators.http import require_POST

from tickets.inbox import actions
from tickets.inbox.staff import colleagues
from tickets.inbox.views import may_act, notice, staff_of, whole_number
from tickets.models import Conversation

MOST_AT_ONCE = 100


@require_POST
@may_act
def act(request: HttpRequest) -> HttpResponse:
    """Act on each ticked conversation in its own transaction, so that a refusal stops no other."""
    staff, ticked = staff_of(request), dict(map(_tick, request.POST.getlist("ticked")))
    if not 0 < len(ticked) <= MOST_AT_ONCE:
        return notice(request, f"Tick from 1 to {MOST_AT_ONCE} conversations.", refused=True)
    chosen = list(Conversation.objects.filter(pk__in=ticked).select_related("customer"))
    match request.POST.get("action"):
        case "resolve":
            return _resolve(request, staff, {each: ticked[each.pk] for each in chosen})
        case "assign":
            to = colleagues().filter(pk=whole_number(request.POST.get("to") or "0")).first()
            if to is None:
                return notice(request, "Choose a colleague to assign them to.", refused=True)
            for conversation in chosen:
                actions.assign(conversation, staff, to=to)
            return notice(request, f"Assigned {_counted(len(chosen))} to {to}.")
    raise BadRequest("There is no such action.")


def _resolve(request: HttpRequest, staff: User, seen: dict[Conversation, int]) -> HttpResponse:
    held = []
    for conversation, sequence in seen.items():
        try:
            actions.resolve(conversation, staff, seen=sequence)
        except actions.Refused as refusal:
            held.append((conversation, str(refusal)))
    done = len(seen) - len(held)
    return notice(request, f"Resolved {_counted(done)}." if done else "", held=held)


def _tick(value: str) -> tuple[UUID, int]:
    """Read a conversation's key, and its sequence number when the list showed it."""
    key, _, seen = value.partition(":")
    try:
        return UUID(key), whole_number(seen)
    except ValueError as error:
        raise BadRequest("That is not a conversation.") from error


def _counted(count: int) -> str:
    return f"{count} conversation{pluralize(count)}"
