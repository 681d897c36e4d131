from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from agent.models import Dashboard
from agent.review.dashboard import gaps, health
from agent.review.dashboard.period import Period
from agent.review.dashboard.summaries import PERIODS
from config.lib.admin import ReadOnlyAdmin

USUAL_PERIOD = 30


@admin.register(Dashboard)
class DashboardAdmin(ReadOnlyAdmin):
    def changelist_view(self, request: HttpRequest, extra_context: object = None) -> HttpResponse:
        if not self.has_view_permission(request):
            raise PermissionDenied
        chosen = (days for days in PERIODS if str(days) == request.GET.get("days"))
        period = Period(next(chosen, USUAL_PERIOD))
        may_read_runs = request.user.has_perm("agent.view_run")
        context = {
            **self.admin_site.each_context(request),
            "title": "Dashboard",
            "periods": PERIODS,
            "period": period,
            "charts": period.charts,
            "health": health.check(),
            "gaps": gaps.commonest(period.since) if may_read_runs else None,
        }
        return render(request, "dashboard/page.html", context)

    def change_view(self, request: HttpRequest, object_id: str, *_: object) -> HttpResponse:
        return redirect("admin:agent_dashboard_changelist")
