"""The staff pages for the review queue, traces, the dashboard, model prices and router examples."""

from uuid import UUID

from django.contrib import admin, messages
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import URLPattern, reverse
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_POST, require_safe
from unfold.admin import ModelAdmin

from agent.deciders.model.client import model_name
from agent.models import Dashboard, ModelPrice, RouterExample, Run
from agent.models.review_flags import ReviewFlag
from agent.review import queue, verdicts
from agent.review.dashboard import health
from agent.review.dashboard.period import Period, chosen_days
from agent.review.dashboard.summaries import PERIODS
from agent.review.queue import VIEWS, Filters
from agent.review.run_page import RunPage
from agent.review.verdicts import ExampleForm, VerdictForm
from config.lib.admin import Page, ReadOnlyAdmin, page_urls, render_page, require, requires
from tickets.inbox.views import staff_of

PAGE_SIZE = 25


@require_safe
def run_list(request: HttpRequest) -> HttpResponse:
    filters = Filters(request.GET)
    is_valid = filters.is_valid()
    page = filters.cleaned_data.get("page") or 1
    runs = filters.runs(staff_of(request)) if is_valid else Run.objects.none()
    # Loading one extra row shows whether there is a next page, without counting all matches.
    rows = queue.rows(runs, (page - 1) * PAGE_SIZE, page * PAGE_SIZE + 1)
    waiting, counts = queue.counts(queue.waiting())
    context = {
        "filters": filters,
        "views": VIEWS,
        "waiting": waiting,
        "counts": counts,
        "rows": [(run, list(ReviewFlag(run.concerns))) for run in rows[:PAGE_SIZE]],
        "previous_page": page - 1,
        "next_page": page + 1 if rows[PAGE_SIZE:] else None,
    }
    return render_page(request, "review/queue.html", "Review", context, 200 if is_valid else 400)


@require_safe
def trace(request: HttpRequest, pk: UUID) -> HttpResponse:
    return _trace_page(request, _load(request, pk))


@require_safe
def export(request: HttpRequest, pk: UUID) -> HttpResponse:
    return JsonResponse(
        _load(request, pk).export(),
        json_dumps_params={"indent": 2, "ensure_ascii": False},
        headers={"Content-Disposition": content_disposition_header(True, f"run-{pk}.json")},
    )


@require_safe
@requires("agent.view_providermessage")
def provider_messages(request: HttpRequest, pk: UUID) -> HttpResponse:
    return render_page(request, "review/raw.html", "Raw messages", {"run_page": _load(request, pk)})


@require_POST
@requires("agent.add_verdict", "agent.change_verdict")
def give_verdict(request: HttpRequest, pk: UUID) -> HttpResponse:
    run_page = _load(request, pk)
    if not (form := VerdictForm(run_page, request.POST)).is_valid():
        return _trace_page(request, run_page, verdict_form=form)
    verdict = verdicts.give(run_page.run, staff_of(request), **form.cleaned_data)
    if "next" not in request.POST:
        return redirect(f"{reverse('admin:agent_run_change', args=[pk])}#verdict")
    messages.success(request, f"The verdict on {str(run_page.run).lower()} is saved. {verdict}.")
    if following := queue.waiting().first():
        return redirect("admin:agent_run_change", following.pk)
    return redirect("admin:agent_run_changelist")


@require_POST
@requires("agent.add_routerexample", "agent.change_routerexample")
def add_example(request: HttpRequest, pk: UUID) -> HttpResponse:
    run_page = _load(request, pk)
    if not (form := ExampleForm(run_page, request.POST)).is_valid():
        return _trace_page(request, run_page, example_form=form)
    example = verdicts.add_example(run_page.run, staff_of(request), **form.cleaned_data)
    messages.success(request, f"The router now learns from “{example}”.")
    return redirect("admin:agent_run_change", pk)


@require_POST
@requires("tickets.add_article")
def start_article(request: HttpRequest, pk: UUID) -> HttpResponse:
    run_page = _load(request, pk)
    if not (run_page.verdict and run_page.verdict.corrected_answer and run_page.run.asked):
        messages.error(
            request, "An article needs a question, and a verdict that corrects the answer."
        )
        return redirect("admin:agent_run_change", pk)
    article, is_new = verdicts.start_article(run_page.verdict, staff_of(request))
    if is_new:
        messages.success(request, "Remove any personal details, then tick Published and save.")
    else:
        messages.warning(request, "An article with that title already exists. It was not changed.")
    return redirect("admin:tickets_article_change", article.pk)


def _load(request: HttpRequest, pk: UUID) -> RunPage:
    runs = queue.readable_by(staff_of(request)).select_related(*queue.SHOWN, "verdict__staff")
    return RunPage(get_object_or_404(runs, pk=pk))


def _trace_page(request: HttpRequest, run_page: RunPage, **invalid_forms: object) -> HttpResponse:
    context = {
        "run_page": run_page,
        "run": run_page.run,
        "verdict_form": VerdictForm(run_page),
        "example_form": ExampleForm(run_page),
        **invalid_forms,
    }
    return render_page(request, "review/run.html", "Trace", context, 400 if invalid_forms else 200)


@admin.register(Run)
class RunAdmin(ReadOnlyAdmin):
    """The list is the review queue, and a run's page is its trace, which nobody can edit."""

    def get_urls(self) -> list[URLPattern]:
        pages: list[Page] = [
            ("", run_list, "changelist"),
            ("add/", self.add_view, "add"),
            ("<uuid:pk>/change/", trace, "change"),
            ("<uuid:pk>/export/", export, "export"),
            ("<uuid:pk>/raw/", provider_messages, "raw"),
            ("<uuid:pk>/verdict/", give_verdict, "verdict"),
            ("<uuid:pk>/example/", add_example, "example"),
            ("<uuid:pk>/article/", start_article, "article"),
        ]
        return page_urls(self, pages, needs=["agent.view_run"])


@admin.register(Dashboard)
class DashboardAdmin(ReadOnlyAdmin):
    def changelist_view(self, request: HttpRequest, extra_context: object = None) -> HttpResponse:
        require(self.has_view_permission(request))
        period = Period(chosen_days(request))
        context = {
            "periods": PERIODS,
            "period": period,
            "charts": period.charts,
            "health": health.check(),
        }
        return render_page(request, "dashboard/page.html", "Dashboard", context)

    def change_view(self, request: HttpRequest, object_id: str, *_: object) -> HttpResponse:
        return redirect("admin:agent_dashboard_changelist")


@admin.register(ModelPrice)
class ModelPriceAdmin(ModelAdmin):
    list_display = fields = ["model", "input", "output", "currency"]
    ordering = ["model"]

    def get_changeform_initial_data(self, request: HttpRequest) -> dict[str, str]:
        return {"model": request.GET.get("model") or model_name()}


@admin.register(RouterExample)
class RouterExampleAdmin(ModelAdmin):
    list_display = ["text", "intent"]
    list_filter = ["intent"]
    search_fields = ["text"]
