from __future__ import annotations

from django.contrib import admin, messages
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db.models import Case, QuerySet, When
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from unfold.admin import ModelAdmin

from orders.models import OrderChange
from orders.statuses import ChangeStatus
from tickets import approvals
from tickets.services import UNSTORABLE

LONGEST_NOTE = 1000
RESULTS = {
    ChangeStatus.DONE: (messages.SUCCESS, "Approved and made. The customer is being told."),
    ChangeStatus.DECLINED: (messages.SUCCESS, "Declined. The customer is being told."),
    ChangeStatus.STOPPED: (
        messages.WARNING,
        "Not made: the order has shipped or changed since. The customer is being told.",
    ),
}


@admin.register(OrderChange)
class OrderChangeAdmin(ModelAdmin):
    """The approval queue, followed by the record of who decided what."""

    list_display = ["__str__", "status", "what", "customer", "confirmed_at", "decided_by"]
    list_filter = ["status", "kind"]
    list_select_related = ["order", "customer", "decided_by"]
    search_fields = ["order__number", "customer__email"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[OrderChange]:
        waiting_first = Case(When(status=ChangeStatus.REQUESTED, then=0), default=1)
        return OrderChange.objects.exclude(confirmed_at=None).order_by(
            waiting_first, "-confirmed_at"
        )

    def what(self, change: OrderChange) -> str:
        return approvals.details(change)

    def change_view(self, request: HttpRequest, object_id: str, *_: object) -> HttpResponse:
        if not self.has_view_permission(request):
            raise PermissionDenied
        if (change := self.get_object(request, object_id)) is None:
            raise Http404
        may_decide = self.has_change_permission(request)
        if request.method == "POST":
            if not may_decide or request.POST.get("decision") not in ("approve", "decline"):
                raise PermissionDenied
            self.decide(request, change)
            return redirect("admin:orders_orderchange_changelist")
        context = {
            **self.admin_site.each_context(request),
            "title": str(change),
            "opts": self.opts,
            "original": change,
            "change": change,
            "details": approvals.details(change),
            "may_decide": may_decide and change.status == ChangeStatus.REQUESTED,
            "longest_note": LONGEST_NOTE,
        }
        return render(request, "staff/approval.html", context)

    def decide(self, request: HttpRequest, change: OrderChange) -> None:
        assert isinstance(request.user, User)
        note = UNSTORABLE.sub("", request.POST.get("note", "")).strip()[:LONGEST_NOTE]
        approved = request.POST["decision"] == "approve"
        decided = approvals.decide(change, request.user, approved=approved, note=note)
        if change.status != ChangeStatus.REQUESTED or decided.decided_by != request.user:
            messages.warning(request, f"This was already decided: {decided.get_status_display()}.")
        else:
            messages.add_message(request, *RESULTS[ChangeStatus(decided.status)])

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: object = None) -> bool:
        return False
