"""The inbox, and the Approvals page where staff decide on the changes that customers confirmed."""

from django.contrib import admin, messages
from django.db.models import Case, QuerySet, When
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern, reverse

from config.lib.admin import ChangeOnlyAdmin, Page, page_urls, render_page, require, viewed_object
from orders.models import OrderChange
from tickets import approvals
from tickets.approvals import FOR_STAFF
from tickets.conversations.services import BadMessage
from tickets.customer_panel import views as customer_panel
from tickets.inbox import bulk, change_panel, saved_replies, search, views
from tickets.inbox.actions import Refused
from tickets.models import Conversation

PAGES: list[Page] = [
    ("", views.inbox, "changelist"),
    ("waiting/", views.waiting_count, "waiting"),
    ("bulk/", bulk.act, "bulk"),
    ("search/", search.results, "search"),
    ("<uuid:pk>/", views.conversation_page, "change"),
    ("<uuid:pk>/updates/", views.updates, "updates"),
    ("<uuid:pk>/act/", views.act, "act"),
    ("<uuid:pk>/saved-reply/", saved_replies.for_conversation, "saved_reply"),
    ("approval/<uuid:pk>/", views.decide, "decide"),
    ("customer/", customer_panel.panel, "customer"),
    ("find-order/", customer_panel.find_order, "find_order"),
    ("order/<int:pk>/<slug:kind>/", customer_panel.change_order, "change_order"),
]


@admin.register(Conversation)
class ConversationAdmin(ChangeOnlyAdmin):
    """Serves the inbox under the admin's URL names. An admin form would save without the lock."""

    def get_urls(self) -> list[URLPattern]:
        return page_urls(self, PAGES)


@admin.register(OrderChange)
class OrderChangeAdmin(ChangeOnlyAdmin):
    """Lists the changes that wait for staff, and then those that were decided."""

    list_display = [
        "__str__",
        "stage",
        "what",
        "customer",
        "confirmed_at",
        "decided_by",
    ]
    list_filter = ["status", "kind", "progress"]
    list_select_related = ["order", "customer", "decided_by"]
    search_fields = ["order__number", "customer__email"]
    # Those that wait come first, the longest wait at the top.
    ordering = [
        Case(When(status__in=FOR_STAFF, then="confirmed_at")).asc(nulls_last=True),
        "-confirmed_at",
    ]

    def get_queryset(self, request: HttpRequest) -> QuerySet[OrderChange]:
        return OrderChange.objects.exclude(confirmed_at=None)

    def stage(self, change: OrderChange) -> str:
        """Shows how far it has come. The status "Done" only means that it is agreed."""
        return change.get_progress_display() or change.get_status_display()

    def what(self, change: OrderChange) -> str:
        return approvals.details(change)

    def change_view(self, request: HttpRequest, object_id: str, *_: object) -> HttpResponse:
        change = viewed_object(self, request, object_id)
        if request.method == "POST":
            require(self.has_change_permission(request))
            try:
                messages.info(request, change_panel.act(request, change))
                return redirect(_page_after(request, change))
            except (Refused, BadMessage) as refusal:
                messages.warning(request, str(refusal))
                change.refresh_from_db()
        context = {
            "opts": self.opts,
            "original": change,
            "change": change,
            "panel": change_panel.Panel(change, request.POST.get("note", change.note)),
            "ticket": approvals.ticket_of(change),
        }
        return render_page(request, "staff/approval.html", str(change), context)


def _page_after(request: HttpRequest, change: OrderChange) -> str:
    """Leads back to the ticket if the button was pressed there, and else to what still waits."""
    if "from_ticket" in request.POST and (ticket := approvals.ticket_of(change)):
        return reverse("admin:tickets_ticket_change", args=[ticket.pk])
    return reverse("admin:orders_orderchange_changelist")
