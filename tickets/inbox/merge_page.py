"""The page that shows two tickets side by side, and merges them when staff confirm."""

from django.contrib import messages
from django.contrib.auth.decorators import permission_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from config.lib.admin import render_page
from tickets.inbox import merging
from tickets.inbox.actions import Refused
from tickets.inbox.views import staff_of
from tickets.models import Ticket


@permission_required("tickets.change_ticket", raise_exception=True)
def confirm(request: HttpRequest) -> HttpResponse:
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
            merging.merge(keep, other, staff_of(request))
        except Refused as why_not:
            refusal = str(why_not)
        else:
            messages.success(request, f"Merged {other} into {keep}.")
            return redirect("admin:tickets_ticket_change", keep.pk)
    context = {"tickets": tickets, "refusal": refusal or merging.objection(*tickets)}
    return render_page(request, "staff/ticket/merge.html", "Merge tickets", context)
