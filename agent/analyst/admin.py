"""The analyst's pages: asking, an answer as it forms, and its download."""

from collections.abc import Callable
from typing import Any
from uuid import UUID

from django.contrib import admin
from django.contrib.auth.decorators import permission_required
from django.core.exceptions import PermissionDenied
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import URLPattern, path
from django_htmx.http import HTMX_STOP_POLLING

from agent.analyst import asking
from agent.analyst.findings import Findings
from agent.analyst.results import as_csv
from agent.analyst.saved import saved_questions
from agent.analyst.sql.views import VIEWS
from agent.deciders.model.client import configured_model
from agent.models import Analysis
from agent.runtime import tasks, watchdog
from config.lib.admin import ReadOnlyAdmin
from tickets.inbox.views import staff_of

PAGE_SIZE = 15

may_read = permission_required("agent.view_analysis", raise_exception=True)


@admin.register(Analysis)
class AnalysisAdmin(ReadOnlyAdmin):
    def get_urls(self) -> list[URLPattern]:
        pages: list[tuple[str, Callable[..., HttpResponse], str]] = [
            ("", questions, "changelist"),
            ("add/", questions, "add"),
            ("<uuid:pk>/", answer, "change"),
            ("<uuid:pk>/table-<int:number>.csv", download, "download"),
        ]
        return [
            path(route, self.admin_site.admin_view(may_read(view)), name=f"agent_analysis_{name}")
            for route, view, name in pages
        ]


def questions(request: HttpRequest) -> HttpResponse:
    if request.method != "POST":
        return _questions_page(request)
    if not request.user.has_perm("agent.add_analysis"):
        raise PermissionDenied
    typed = request.POST.get("question", "")
    try:
        analysis = asking.ask(staff_of(request), typed)
    except asking.BadQuestion as error:
        return _questions_page(request, typed, str(error))
    tasks.wake(analysis)
    return redirect("admin:agent_analysis_change", analysis.pk)


def answer(request: HttpRequest, pk: UUID) -> HttpResponse:
    analysis = get_object_or_404(Analysis, pk=pk)
    watchdog.rescue_run(pk)
    findings = Findings(analysis)
    context = {"analysis": analysis, "findings": findings, "saved": saved_questions()}
    if "HX-Request" in request.headers:
        status = HTMX_STOP_POLLING if findings.reading else 200
        return render(request, "analyst/findings.html", context, status=status)
    return render(request, "analyst/answer.html", _frame(request) | context)


def download(request: HttpRequest, pk: UUID, number: int) -> HttpResponse:
    tables = Findings(get_object_or_404(Analysis, pk=pk)).tables
    if not 1 <= number <= len(tables):
        raise Http404
    name = f"analyst-{str(pk)[:8]}-{number}.csv"
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return HttpResponse(as_csv(tables[number - 1]), "text/csv; charset=utf-8", headers=headers)


def _questions_page(request: HttpRequest, typed: str = "", error: str = "") -> HttpResponse:
    earlier = Analysis.objects.select_related("asked_by").order_by("-created_at")
    context = {
        "typed": typed,
        "error": error,
        "longest": asking.LONGEST_QUESTION,
        "has_model": configured_model() is not None,
        "saved": saved_questions(),
        "views": VIEWS.values(),
        "earlier": Paginator(earlier, PAGE_SIZE).get_page(request.GET.get("page")),
    }
    status = 422 if error else 200
    return render(request, "analyst/questions.html", _frame(request) | context, status=status)


def _frame(request: HttpRequest) -> dict[str, Any]:
    return {**admin.site.each_context(request), "title": "Analyst"}
