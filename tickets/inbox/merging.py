"""Merges two tickets about one customer's matter into one."""

from operator import attrgetter
from typing import Any

from django.contrib import messages
from django.contrib.auth.models import User
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from config.lib.admin import render_page, requires
from tickets import ticketing
from tickets.automation import batches, notices
from tickets.inbox.actions import Refused
from tickets.inbox.staff import record
from tickets.inbox.views import staff_of
from tickets.models import Conversation, IncomingMail, Ticket, TicketEvent

MOST_PRESSING_FIRST = (Ticket.Status.OPEN, Ticket.Status.WAITING, Ticket.Status.RESOLVED)


@requires("tickets.change_ticket")
def confirm(request: HttpRequest) -> HttpResponse:
    """Show two tickets side by side, and merge them when staff confirm."""
    named = request.GET.getlist("ticket")[:3]
    found = [Ticket.objects.filter(Ticket.numbered(each)).first() for each in named]
    tickets = sorted(filter(None, found), key=lambda ticket: ticket.pk)
    if len(tickets) != 2:
        why = "Choose exactly two tickets to merge."
        if None in found:
            why = f"There is no ticket “{named[found.index(None)][:20]}”. Type one such as T-1042."
        messages.warning(request, why)
        if len(tickets) == 1:
            return redirect("admin:tickets_ticket_change", tickets[0].pk)
        return redirect("admin:tickets_ticket_changelist")

    refusal = ""
    if request.POST.get("keep") in [each.number for each in tickets]:
        keep, other = tickets if request.POST["keep"] == tickets[0].number else tickets[::-1]
        try:
            merge(keep, other, staff_of(request))
        except Refused as why_not:
            refusal = str(why_not)
        else:
            messages.success(request, f"Merged {other} into {keep}.")
            return redirect("admin:tickets_ticket_change", keep.pk)
    context = {"tickets": tickets, "refusal": refusal or objection(*tickets)}
    return render_page(request, "staff/ticket/merge.html", "Merge tickets", context)


def objection(one: Ticket, two: Ticket) -> str:
    """Say why these tickets cannot be merged, in either direction, or return nothing."""
    if one == two:
        return "A ticket cannot be merged with itself."
    for ticket in (one, two):
        if ticket.merged_into:
            return f"{ticket} is already merged into {ticket.merged_into}. Use that one."
        if ticket.is_task or ticket.task_for_id:
            return f"{ticket} is a task for staff, which keeps its own ticket until it is done."
    if one.order_id and two.order_id and one.order_id != two.order_id:
        return "They are about different orders, and a ticket follows only one order."
    return _privacy_objection(one, two)


@transaction.atomic
def merge(keep: Ticket, other: Ticket, staff: User) -> None:
    """Move all that `other` holds to `keep`, and resolve it. Doing so twice changes nothing."""
    locked = batches.lock_all([keep.pk, other.pk])
    keep, other = locked[keep.pk], locked[other.pk]
    if other.merged_into_id == keep.pk:
        return
    if why := objection(keep, other):
        raise Refused(why)
    fields, clock = _combined(keep, other), _earlier_clock(keep, other)
    other.history.filter(moved_from="").update(moved_from=other.number)
    other.history.update(ticket=keep)
    numbers = {"old": other.number, "new": keep.number}
    ticketing.note(keep, staff, TicketEvent.Kind.MERGED, text=other.issue, **numbers)
    ticketing.note(other, staff, TicketEvent.Kind.MERGED, **numbers)
    _move_links(keep, other, staff)
    # The other goes first, which frees its order and category for the one that stays.
    ticketing.change(other, staff, status=Ticket.Status.RESOLVED, closed_for="", merged_into=keep)
    try:
        ticketing.change(keep, staff, **fields)
    except ticketing.AlreadyOpen as clash:
        raise Refused(f"{clash} Merge with that one first.") from clash
    if keep.status != Ticket.Status.RESOLVED:
        if keep.due_at and clock.due_at:  # a higher priority may have brought it further forward
            clock.due_at = min(keep.due_at, clock.due_at)
        kept = {name: getattr(clock, name) for name in ("due_at", "time_left", "is_escalated")}
        ticketing.change(keep, staff, None, **kept)
    record(staff, other, f"Merged into {keep}.")
    record(staff, keep, f"Merged {other} into it.")


def _privacy_objection(one: Ticket, two: Ticket) -> str:
    """Say why merging would show someone a matter that is not theirs, or return nothing."""
    ones, twos = set(one.conversations.all()), set(two.conversations.all())
    order = one.order or two.order
    customers = {each.customer_id for each in (one, two, order, *ones, *twos) if each} - {None}
    if len(customers) > 1:
        return "They belong to different customers."
    for newcomers, ticket, readers in ((ones - twos, two, twos), (twos - ones, one, ones)):
        if not all(each.customer_id or _is_open_to(each, ticket, readers) for each in newcomers):
            return "One is from a guest who has not proved that the other is theirs too."
    return ""


def _is_open_to(guest: Conversation, ticket: Ticket, readers: set[Conversation]) -> bool:
    """Tell whether a guest may read the ticket. A look-up opens only that order's tickets."""
    if ticket.order:
        return guest.looked_up.contains(ticket.order)
    is_alone = set(map(notices.reader_of, readers)) <= {notices.reader_of(guest)}
    return is_alone and ticket.customer_id is None


def _combined(keep: Ticket, other: Ticket) -> dict[str, Any]:
    fields = {
        name: getattr(keep, name) or getattr(other, name)
        for name in ("owner", "order", "customer", "parcel", "trouble", "language")
    }
    if not (keep.customer_id or other.customer_id):  # a guest can be answered only where they wrote
        fields["origin"] = keep.origin or other.origin
    is_unfiled = keep.category == Ticket.Category.OTHER
    return fields | {
        "category": other.category if is_unfiled else keep.category,
        "status": min(keep.status, other.status, key=MOST_PRESSING_FIRST.index),
        "priority": max(keep.priority, other.priority),
        "is_refiled": keep.is_refiled and other.is_refiled,
    }


def _earlier_clock(keep: Ticket, other: Ticket) -> Ticket:
    """Return a copy of the clock that runs out first. A running one comes before a paused one."""
    if running := [each for each in (keep, other) if each.due_at]:
        first = min(running, key=attrgetter("due_at"))
        return Ticket(due_at=first.due_at, is_escalated=first.is_escalated)
    paused = [each.time_left for each in (keep, other) if each.time_left]
    return Ticket(time_left=min(paused, default=None))


def _move_links(keep: Ticket, other: Ticket, staff: User) -> None:
    ticketing.set_tags(keep, staff, {*keep.tags.all(), *other.tags.all()})
    other.tags.clear()
    for name in ("conversations", "handoffs", "claims"):
        getattr(keep, name).add(*getattr(other, name).all())
        getattr(other, name).clear()
    other.merged.update(merged_into=keep)
    # Neither stands for one mail thread any more, so the agent may not resolve or reuse it.
    IncomingMail.objects.filter(opened_ticket__in=[keep, other]).update(opened_ticket=None)
    for conversation in keep.conversations.order_by("pk").select_for_update(of=["self"]):
        conversation.advance()
