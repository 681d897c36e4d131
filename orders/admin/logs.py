"""The admin pages that list followed parcels and outgoing webhooks."""

from __future__ import annotations

import json

from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.html import format_html
from django.utils.timesince import timeuntil

from config.lib.admin import ReadOnlyAdmin
from orders.models import Watch, Webhook


@admin.register(Watch)
class WatchAdmin(ReadOnlyAdmin):
    """Lists the followed tracking numbers, and why EasyPost refused any."""

    list_display = fields = ["key", "follow_state", "tracker_id", "created_at", "error"]
    search_fields = ["key", "tracker_id", "error"]
    ordering = ["-pk"]

    @admin.display(description="State")
    def follow_state(self, watch: Watch) -> str:
        return "Following" if watch.due_at and watch.tracker_id else watch.state


class StateFilter(admin.SimpleListFilter):
    title = parameter_name = "state"
    STATES = {
        "Waiting": {"due_at__isnull": False},
        "Done": {"done_at__isnull": False},
        "Given up": {"due_at__isnull": True, "done_at__isnull": True},
    }

    def lookups(self, request: HttpRequest, model_admin: object) -> list[tuple[str, str]]:
        return [(state, state) for state in self.STATES]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Webhook]) -> QuerySet[Webhook]:
        return queryset.filter(**self.STATES.get(self.value() or "", {}))


@admin.register(Webhook)
class WebhookAdmin(ReadOnlyAdmin):
    list_display = ["event", "about", "created_at", "state", "attempts", "error"]
    fields = ["id", "event", "state", "created_at", "next_attempt", "attempts", "error", "payload"]
    list_filter = [StateFilter, "event"]
    search_fields = ["body"]
    ordering = ["-created_at"]
    actions = ["resend"]

    def about(self, webhook: Webhook) -> str:
        data = json.loads(webhook.body)["data"]
        order = data.get("order") and f"Order {data['order']}"
        return str(data.get("number") or order or "")

    @admin.display(description="Next attempt")
    def next_attempt(self, webhook: Webhook) -> str:
        return f"In {timeuntil(webhook.due_at)}" if webhook.due_at else "None"

    def payload(self, webhook: Webhook) -> str:
        text = json.dumps(json.loads(webhook.body), indent=2, ensure_ascii=False)
        return format_html('<pre style="white-space: pre-wrap">{}</pre>', text)

    def has_resend_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("orders.change_webhook")

    @admin.action(description="Send again", permissions=["resend"])
    def resend(self, request: HttpRequest, webhooks: QuerySet[Webhook]) -> None:
        chosen = list(webhooks)
        for webhook in chosen:
            webhook.restart()
            self.log_change(request, webhook, "Sent it again.")
        messages.success(request, f"{len(chosen)} will be sent again in a few seconds.")
