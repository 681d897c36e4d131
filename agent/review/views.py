"""The review queue and the trace page."""

from collections.abc import Callable
from typing import Any
from uuid import UUID

from django.contrib import admin, messages
from django.contrib.auth.decorators import permission_required
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_POST, require_safe

from agent.models import Run
from agent.models.review_flags import Concern
from agent.review import queue, verdicts
from agent.review.filters import VIEWS, Filters
from agent.review.story import Story
from agent.review.verdicts import ExampleForm, VerdictForm
from tickets.inbox.views import staff_of

PAGE_SIZE = 25

View = Callable[..., HttpResponse]


def may(*permissions: str) -> Callable[[View], View]:
    return permission_required(["agent.view_run", *permissions], raise_exception=True)


@require_safe
@may()
def run_list(request: HttpRequest) -> HttpResponse:
    filters = Filters(request.GET)
    is_valid = filters.is_valid()
    page = filters.cleaned_data.get("page") or 1
    runs = filters.runs(staff_of(request)) if is_valid else Run.objects.none()
    # One more than a page tells whether there is another, with no count of all the matches.
    rows = queue.rows(runs, (page - 1) * PAGE_SIZE, page * PAGE_SIZE + 1)
    waiting, counts = queue.counts(queue.waiting())
    context = {
        "filters": filters,
        "views": VIEWS,
        "waiting": waiting,
        "counts": counts,
        "rows": [(run, list(Concern(run.concerns))) for run in rows[:PAGE_SIZE]],
        "previous_page": page - 1,
        "next_page": page + 1 if rows[PAGE_SIZE:] else None,
    }
    return _page(request, "review/queue.html", "Review", context, 200 if is_valid else 400)


@require_safe
@may()
def trace(request: HttpRequest, pk: UUID) -> HttpResponse:
    return _trace_page(request, _story(request, pk))


@require_safe
@may()
def export(request: HttpRequest, pk: UUID) -> HttpResponse:
    return JsonResponse(
        _story(request, pk).export(),
        json_dumps_params={"indent": 2, "ensure_ascii": False},
        headers={"Content-Disposition": content_disposition_header(True, f"run-{pk}.json")},
    )


@require_safe
@may("agent.view_providermessage")
def provider_messages(request: HttpRequest, pk: UUID) -> HttpResponse:
    return _page(request, "review/raw.html", "Raw messages", {"story": _story(request, pk)})


@require_POST
@may("agent.add_verdict", "agent.change_verdict")
def give_verdict(request: HttpRequest, pk: UUID) -> HttpResponse:
    story = _story(request, pk)
    if not (form := VerdictForm(story, request.POST)).is_valid():
        return _trace_page(request, story, verdict_form=form)
    verdict = verdicts.give(story.run, staff_of(request), **form.cleaned_data)
    if "next" not in request.POST:
        return redirect(f"{reverse('admin:agent_run_change', args=[pk])}#verdict")
    messages.success(request, f"The verdict on {str(story.run).lower()} is saved. {verdict}.")
    if following := queue.waiting().first():
        return redirect("admin:agent_run_change", following.pk)
    return redirect("admin:agent_run_changelist")


@require_POST
@may("agent.add_routerexample", "agent.change_routerexample")
def add_example(request: HttpRequest, pk: UUID) -> HttpResponse:
    story = _story(request, pk)
    if not (form := ExampleForm(story, request.POST)).is_valid():
        return _trace_page(request, story, example_form=form)
    example = verdicts.add_example(story.run, staff_of(request), **form.cleaned_data)
    messages.success(request, f"The router now learns from “{example}”.")
    return redirect("admin:agent_run_change", pk)


@require_POST
@may("tickets.add_article")
def start_article(request: HttpRequest, pk: UUID) -> HttpResponse:
    story = _story(request, pk)
    if not (story.verdict and story.verdict.corrected_answer and story.run.asked):
        messages.error(
            request, "An article needs a question, and a verdict that corrects the answer."
        )
        return redirect("admin:agent_run_change", pk)
    article, is_new = verdicts.start_article(story.verdict, staff_of(request))
    if is_new:
        messages.success(request, "Take out anything personal, then tick Published and save.")
    else:
        messages.warning(request, "This article has that title already. It has not been changed.")
    return redirect("admin:tickets_article_change", article.pk)


def _story(request: HttpRequest, pk: UUID) -> Story:
    runs = queue.readable_by(staff_of(request)).select_related(*queue.SHOWN, "verdict__staff")
    return Story(get_object_or_404(runs, pk=pk))


def _trace_page(request: HttpRequest, story: Story, **refused: object) -> HttpResponse:
    context = {
        "story": story,
        "run": story.run,
        "verdict_form": VerdictForm(story),
        "example_form": ExampleForm(story),
        **refused,
    }
    return _page(request, "review/run.html", "Trace", context, 400 if refused else 200)


def _page(
    request: HttpRequest, template: str, title: str, context: dict[str, Any], status: int = 200
) -> HttpResponse:
    frame = {**admin.site.each_context(request), "title": title}
    return render(request, template, frame | context, status=status)
