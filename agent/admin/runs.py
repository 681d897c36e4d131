from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.text import Truncator

from agent.models import Run
from agent.review.trace import TraceStep
from orders.admin.bases import ReadOnlyAdmin


@admin.register(Run)
class RunAdmin(ReadOnlyAdmin):
    """A run's page is its trace, which nobody can edit."""

    list_display = ["asked", "customer", "route", "outcome", "created_at"]
    list_filter = ["outcome", "route"]
    list_select_related = ["message", "conversation__customer"]
    search_fields = ["message__text", "reply__text", "conversation__customer__email"]
    ordering = ["-created_at"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Run]:
        """An analyst's trace holds its results, which are for managers."""
        runs: QuerySet[Run] = super().get_queryset(request)
        may_see_all = request.user.has_perm("agent.view_analysis")
        return runs if may_see_all else runs.exclude(toolset="analyst")

    def asked(self, run: Run) -> str:
        return Truncator(run.message.text if run.message else run.trigger).chars(70)

    def customer(self, run: Run) -> str:
        return str(run.conversation.customer or "Visitor") if run.conversation else ""

    def change_view(self, request: HttpRequest, object_id: str, *_: object) -> HttpResponse:
        if not self.has_view_permission(request):
            raise PermissionDenied
        if (run := self.get_object(request, object_id)) is None:
            raise Http404
        context = {
            **self.admin_site.each_context(request),
            "title": "Trace",
            "opts": self.opts,
            "original": run,
            "run": run,
            "steps": [TraceStep.of(row) for row in run.steps.select_related("provider_message")],
        }
        return render(request, "review/run.html", context)
