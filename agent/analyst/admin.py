"""The analyst's staff pages: the question form, the answer as it is worked out, and its CSV."""

from uuid import UUID

from django.contrib import admin
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import URLPattern
from django_htmx.http import HTMX_STOP_POLLING

from agent.analyst.questions import LONGEST_QUESTION, BadQuestion, ask, saved_questions
from agent.analyst.results import as_csv, charts, column_of, format_column, heading, is_numeric
from agent.analyst.sql.views import VIEWS
from agent.analyst.tools import TOOLS
from agent.core.facts import Export, Plot, Principal, Table
from agent.core.goal import Goal
from agent.core.state import State
from agent.core.steps import Step
from agent.deciders.model.client import configured_model
from agent.models import Analysis, Run
from agent.runtime import tasks, watchdog
from config.lib.admin import Page, ReadOnlyAdmin, page_urls, render_page, require
from config.lib.charts import Chart
from tickets.inbox.views import staff_of

ROWS_ON_THE_PAGE = 100
PAGE_SIZE = 15


class ResultTable:
    """A table as the page shows it. Each heading and cell comes with whether it is numeric."""

    def __init__(self, number: int, table: Table) -> None:
        self.number, self.table = number, table
        numeric = [is_numeric(column_of(table, name)) for name in table.columns]
        self.headings = list(zip(map(heading, table.columns), numeric, strict=True))
        columns = map(format_column, zip(*table.rows[:ROWS_ON_THE_PAGE], strict=True))
        self.rows = [list(zip(row, numeric, strict=True)) for row in zip(*columns, strict=True)]


class Findings:
    """Collects what the answer page shows from a run's steps."""

    def __init__(self, run: Run) -> None:
        self.state = State(Goal(run.question), Principal(), run.stored_steps())
        self.tables = self.state.facts(Table)
        self.reply_step = self.state.steps[-1] if self.state.reply else None

    @property
    def progress(self) -> list[tuple[str, Step]]:
        return [(_step_title(step), step) for step in self.state.steps if not step.reply]

    @property
    def charts(self) -> list[Chart]:
        plots = self.state.facts(Plot)
        return [chart for plot in plots for chart in charts(self.tables[plot.table - 1], plot)]

    @property
    def results(self) -> list[ResultTable]:
        """The tables that were plotted or exported. The last table is always included."""
        wanted = {plot.table for plot in self.state.facts(Plot)} | {len(self.tables)}
        wanted |= {export.table for export in self.state.facts(Export)}
        return [
            ResultTable(n, table) for n, table in enumerate(self.tables, start=1) if n in wanted
        ]


def _step_title(step: Step) -> str:
    if step.action and not step.failed:
        return str(TOOLS[step.action.tool].progress)
    return "This step failed"


@admin.register(Analysis)
class AnalysisAdmin(ReadOnlyAdmin):
    def get_urls(self) -> list[URLPattern]:
        pages: list[Page] = [
            ("", question_list, "changelist"),
            ("add/", question_list, "add"),
            ("<uuid:pk>/", answer, "change"),
            ("<uuid:pk>/table-<int:number>.csv", download, "download"),
        ]
        return page_urls(self, pages, needs=["agent.view_analysis"])


def question_list(request: HttpRequest) -> HttpResponse:
    if request.method != "POST":
        return _questions_page(request)
    require(request.user.has_perm("agent.add_analysis"))
    typed = request.POST.get("question", "")
    try:
        analysis = ask(staff_of(request), typed)
    except BadQuestion as error:
        return _questions_page(request, typed, str(error))
    tasks.wake(analysis)
    return redirect("admin:agent_analysis_change", analysis.pk)


def answer(request: HttpRequest, pk: UUID) -> HttpResponse:
    analysis = get_object_or_404(Analysis, pk=pk)
    watchdog.rescue(pk=pk)
    findings = Findings(analysis)
    context = {"analysis": analysis, "findings": findings, "saved": saved_questions()}
    if "HX-Request" in request.headers:
        status = HTMX_STOP_POLLING if findings.reply_step else 200
        return render(request, "analyst/findings.html", context, status=status)
    return render_page(request, "analyst/answer.html", "Analyst", context)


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
        "longest": LONGEST_QUESTION,
        "has_model": configured_model() is not None,
        "saved": saved_questions(),
        "views": VIEWS.values(),
        "earlier": Paginator(earlier, PAGE_SIZE).get_page(request.GET.get("page")),
    }
    status = 422 if error else 200
    return render_page(request, "analyst/questions.html", "Analyst", context, status=status)
