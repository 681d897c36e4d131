"""The inbox, and the Approvals page where staff decide on the changes that customers confirmed."""

from collections.abc import Callable

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.db.models import Case, QuerySet, When
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern, path

from config.lib.admin import ChangeOnlyAdmin, render_page
from orders.models import OrderChange
from orders.statuses import ChangeStatus
from tickets import approvals
from tickets.approvals import FOR_STAFF
from tickets.conversations.services import BadMessage
from tickets.inbox import views
from tickets.inbox.actions import LONGEST_DECISION_NOTE, Refused, conclude
from tickets.models import Conversation

PAGES: list[tuple[str, Callable[..., HttpResponse], str]] = [
    ("", views.inbox, "changelist"),
    ("waiting/", views.waiting_count, "waiting"),
    ("<uuid:pk>/", views.conversation_page, "change"),
    ("<uuid:pk>/updates/", views.updates, "updates"),
    ("<uuid:pk>/act/", views.act, "act"),
    ("approval/<uuid:pk>/", views.decide, "decide"),
]


@admin.register(Conversation)
class ConversationAdmin(ChangeOnlyAdmin):
    """Serves the inbox under the admin's URL names. An admin form would save without the lock."""

    def get_urls(self) -> list[URLPattern]:
        return [
            path(route, self.admin_site.admin_view(view), name=f"tickets_conversation_{name}")
            for route, view, name in PAGES
        ]


@admin.register(OrderChange)
class OrderChangeAdmin(ChangeOnlyAdmin):
    """Lists the changes that wait for staff, and then those that were decided."""

    list_display = ["__str__", "status", "what", "customer", "confirmed_at", "decided_by"]
    list_filter = ["status", "kind"]
    list_select_related = ["order", "customer", "decided_by"]
    search_fields = ["order__number", "customer__email"]
    # Those that wait come first, the longest wait at the top.
    ordering = [
        Case(When(status__in=FOR_STAFF, then="confirmed_at")).asc(nulls_last=True),
        "-confirmed_at",
    ]

    def get_queryset(self, request: HttpRequest) -> QuerySet[OrderChange]:
        return OrderChange.objects.exclude(confirmed_at=None)

    def what(self, change: OrderChange) -> str:
        return approvals.details(change)

    def change_view(self, request: HttpRequest, object_id: str, *_: object) -> HttpResponse:
        if not self.has_view_permission(request):
            raise PermissionDenied
        if (change := self.get_object(request, object_id)) is None:
            raise Http404
        may_decide = self.has_change_permission(request)
        if request.method == "POST":
            if not may_decide:
                raise PermissionDenied
            try:
                messages.info(request, _act(request, change))
                return redirect("admin:orders_orderchange_changelist")
            except (Refused, BadMessage) as refusal:
                messages.warning(request, str(refusal))
        has_task = change.status == ChangeStatus.TO_MAKE or change.trouble
        context = {
            "opts": self.opts,
            "original": change,
            "change": change,
            "details": approvals.details(change),
            "may_decide": may_decide and change.status in FOR_STAFF,
            "task": approvals.task(change) if has_task else "",
            "note": request.POST.get("note", change.note),
            "longest_note": LONGEST_DECISION_NOTE,
        }
        return render_page(request, "staff/approval.html", str(change), context)


def _act(request: HttpRequest, change: OrderChange) -> str:
    """Runs the posted decision. A second click on Approve must not mark the change as made."""
    decision, note = request.POST.get("decision"), request.POST.get("note", "")
    if decision in ("made", "not_made"):
        return conclude(change, views.staff_of(request), made=decision == "made", note=note)
    return views.decide_as_posted(request, change)
