from __future__ import annotations

import json

from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.html import format_html
from django.utils.timesince import timeuntil

from orders.admin.bases import ReadOnlyAdmin
from orders.models import Webhook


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
            webhook.resend()
            self.log_change(request, webhook, "Sent it again.")
        messages.success(request, f"{len(chosen)} will be sent again in a few seconds.")
