"""The actions on the tickets that are ticked in the list: assign, resolve and merge."""

from functools import partial
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from unfold.forms import ActionForm

from tickets.automation import batches
from tickets.inbox import ticket_replies
from tickets.inbox.bulk import MOST_AT_ONCE
from tickets.inbox.staff import colleagues, record
from tickets.inbox.views import staff_of
from tickets.models import Message, Ticket


def _newest_message() -> int:
    return Message.objects.order_by("pk").values_list("pk", flat=True).last() or 0


class TicketActionForm(ActionForm):
    seen = forms.IntegerField(
        label="",
        required=False,
        min_value=0,
        max_value=2**62,
        initial=_newest_message,
        widget=forms.HiddenInput,
    )


@admin.action(description="Assign to me", permissions=["change"])
def take(_: object, request: HttpRequest, tickets: QuerySet[Ticket]) -> None:
    _change_all(request, tickets, "Took the ticket.", owner=staff_of(request))


@admin.action(description="Resolve", permissions=["change"])
def resolve(_: object, request: HttpRequest, tickets: QuerySet[Ticket]) -> None:
    seen = TicketActionForm.base_fields["seen"].clean(request.POST.get("seen"))
    _change_all(request, tickets, "Resolved.", seen=seen, status=Ticket.Status.RESOLVED)


@admin.action(description="Merge two tickets…", permissions=["change"])
def merge(_: object, request: HttpRequest, tickets: QuerySet[Ticket]) -> HttpResponse:
    chosen = [each.number for each in tickets[:3]]
    return redirect(reverse("admin:tickets_ticket_merge", query={"ticket": chosen}))


def assignments(staff: User) -> dict[str, Any]:
    """Return an action for each colleague, in the form that the admin's `get_actions` has."""
    actions = {}
    for each in colleagues("tickets.change_ticket").exclude(pk=staff.pk):
        name, label = f"assign_{each.pk}", f"Assign to {each}".replace("%", "%%")
        actions[name] = (partial(_assign, to=each), name, label)
    return actions


def _assign(_: object, request: HttpRequest, tickets: QuerySet[Ticket], *, to: User) -> None:
    _change_all(request, tickets, f"Assigned to {to}.", owner=to)


def _change_all(
    request: HttpRequest,
    tickets: QuerySet[Ticket],
    action: str,
    seen: int | None = None,
    **fields: object,
) -> None:
    """Change the ticked tickets. `seen` is the newest message's id when the list was shown."""
    chosen, updated = list(tickets[: MOST_AT_ONCE + 1]), []
    if len(chosen) > MOST_AT_ONCE:
        messages.warning(request, f"Nothing was changed. Tick at most {MOST_AT_ONCE} tickets.")
        return
    for ticket in chosen:
        with transaction.atomic():
            locked = batches.lock(ticket.pk)
            if why := _reason_to_skip(locked, seen):
                messages.warning(request, f"{locked} was left as it is: {why}.")
                continue
            if any(getattr(locked, name) != value for name, value in fields.items()):
                ticket_replies.change(locked, staff_of(request), **fields)
                record(staff_of(request), locked, action)
            updated.append(locked.number)
    if updated:
        messages.success(request, f"Updated {', '.join(updated)}.")


def _reason_to_skip(locked: Ticket, seen: int | None) -> str:
    if locked.merged_into:
        return f"it was merged into {locked.merged_into}"
    written = locked.messages.filter(author=Message.Author.CUSTOMER)
    if seen is not None and written.filter(pk__gt=seen).exists():
        return "the customer has written since the list was shown"
    return ""
